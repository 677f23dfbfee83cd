package kafka

import (
	"slices"
	"time"

	"github.com/sluice-gitops/sluice/internal/plan"
)

// lookEvery is the longest pause between two looks at a move, of whose end Kafka sends no word.
const lookEvery = 5 * time.Second

// underway reports whether Kafka is already carrying out the step.
func underway(s *plan.Step) bool {
	move, ok := s.Change.(plan.UpdateReplicationFactor)
	return ok && move.Underway
}

// watchMove has a resource served again soon while its topic moves, and until its throttle can be cleared.
func (b *batch) watchMove(e *entry, o *outcome) {
	moving := false
	for _, result := range o.results {
		// The throttle of a move that is done may still wait for another.
		done := result.Outcome == plan.Succeeded && result.Change.Action() == plan.ActionUpdateReplicationFactor
		moving = moving || done || result.Outcome == plan.InProgress || underway(result.Step)
		// The pass that no longer finds the change reports it as applied.
		if change := describe(result.Change); result.Outcome == plan.InProgress && !slices.Contains(e.underway, change) {
			e.underway = append(e.underway, change)
		}
	}
	throttled := b.snapshot != nil && (b.snapshot.Throttles.Busy || b.snapshot.Throttles.Err != nil)
	if !moving && (!e.moved || !throttled) {
		e.moved = false
		return
	}
	e.moved = true
	if soon := time.Now().Add(lookEvery); e.retry.failures == 0 || e.retry.at.After(soon) {
		e.retry = backoff{failures: max(e.retry.failures, 1), at: soon}
	}
}
