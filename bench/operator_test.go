package main

import (
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestEachRequestLimitFailsTheOperator(t *testing.T) {
	for want, edit := range map[string]func(*operatorRound){
		"<nil>":                func(*operatorRound) {},
		"until all are Ready":  func(r *operatorRound) { r.converged.requests++ },
		"To Kafka, per resync": func(r *operatorRound) { r.full.kafka++ },
		"Writes":               func(r *operatorRound) { r.full.writes++ },
		"To the API server":    func(r *operatorRound) { r.full.apiServer++ },
	} {
		r := operatorRound{converged: sample{requests: 500}, full: resyncCost{kafka: 20, apiServer: 11}, few: resyncCost{apiServer: 11}}
		edit(&r)
		if got := fmt.Sprint(judgeCounts(io.Discard, r.counts())); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTopicsMustBeReadyAtOnce(t *testing.T) {
	event := func(name, ready string) string {
		return fmt.Sprintf(`{"object": {"metadata": {"name": %q}, "status": {"conditions": [{"type": "Ready", "status": %q}]}}}`, name, ready)
	}
	events := event("a", "True") + event("a", "True") + event("a", "False") + event("b", "True")
	if awaitReady(strings.NewReader(events), 2) == nil {
		t.Error("one Ready topic passed for two")
	}
	if err := awaitReady(strings.NewReader(events+event("a", "True")), 2); err != nil {
		t.Error(err)
	}
}
