package cli

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sluice-gitops/sluice/internal/report"
)

func TestProgressGoesToStderrUntilTheCommandEnds(t *testing.T) {
	for quiet, want := range map[string]string{"": "progress: loading manifests (10s)\nprogress: connecting (30s)\n", "1": ""} {
		t.Setenv("SLUICE_NO_PROGRESS", quiet)
		synctest.Test(t, func(t *testing.T) {
			var stdout, stderr strings.Builder
			a := &app{print: &report.Printer{Out: &stdout, Err: &stderr}}
			end := a.begin("diff")
			a.loadingFrom([]string{"manifests"})
			time.Sleep(11 * time.Second)
			a.loadingFrom([]string{"-"})
			time.Sleep(10 * time.Second)
			a.connecting("prod", connectFlags{})
			time.Sleep(10 * time.Second)
			end()
			time.Sleep(time.Minute)
			if stdout.Len() > 0 || stderr.String() != want {
				t.Errorf("stdout %q and stderr %q, want stderr %q", stdout.String(), stderr.String(), want)
			}
		})
	}
}
