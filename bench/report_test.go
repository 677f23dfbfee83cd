package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestEachLimitFailsTheRun(t *testing.T) {
	for want, c := range map[string]struct {
		sluice sample
		size   int64
	}{
		"<nil>":           {sample{elapsed: 250e6, peak: maxCLIMemory - 1}, maxBinarySize - 1},
		"too slow":        {sample{elapsed: 251e6}, 1},
		"too much memory": {sample{elapsed: 100e6, peak: maxCLIMemory}, 1},
		"too large":       {sample{elapsed: 100e6}, maxBinarySize},
	} {
		rows := []row{{sluice: c.sluice, floor: sample{elapsed: 100e6}, maxRatio: 2.5, maxMemory: maxCLIMemory}}
		if got := fmt.Sprint(report{rows: rows, binarySize: c.size}.missedLimits()); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSummaryHasMedianTimeAndHighestPeak(t *testing.T) {
	got := summarise([]sample{{elapsed: 9, peak: 1}, {elapsed: 1, peak: 7}, {elapsed: 2, peak: 3, requests: 4}})
	if want := (sample{elapsed: 2, peak: 7, requests: 4}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
