package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sluice-gitops/sluice/internal/plan"
	"github.com/sluice-gitops/sluice/internal/state"
)

// The pause between reads is a tenth of the time waited so far, within these bounds:
// a quick broker is seen quickly, and a busy one is left to its work.
const (
	shortestPause = 10 * time.Millisecond
	longestPause  = 500 * time.Millisecond
)

// readBack ends each step: Succeeded once it shows, Failed when nothing more has come to show for too long.
func (r *run) readBack(ctx context.Context, pending []sent) {
	start := time.Now()
	progress, patience := start, r.patience()
	seen := map[*plan.Result]error{}
	advance := r.begin(ReadingBack, len(pending))
	for len(pending) > 0 && ctx.Err() == nil {
		q := state.NewQuery()
		q.ReadBack = true
		for _, s := range pending {
			s.Change.Ask(q)
		}
		live := r.Observe(ctx, q)

		before := len(pending)
		pending = slices.DeleteFunc(pending, func(s sent) bool {
			err := s.Change.Check(live)
			if err != nil {
				seen[s.Result] = err
				return false
			}
			r.end(s.Result, plan.Succeeded, "")
			return true
		})
		if len(pending) < before {
			progress = time.Now()
			advance(before - len(pending))
		}
		if len(pending) == 0 || time.Since(progress) >= patience {
			break
		}
		r.Log.Debug("waiting for writes to show", "changes", len(pending))
		select {
		case <-ctx.Done():
		case <-time.After(min(max(time.Since(start)/10, shortestPause), longestPause)):
		}
	}
	for _, s := range pending {
		r.end(s.Result, plan.Failed, unconfirmed(ctx, s.err, seen[s.Result], patience))
	}
}

// patience grows with the partitions that the run has made and the configs that it has changed:
// a broker shows nothing new until it has opened or set up those logs, however healthy it is.
func (r *run) patience() time.Duration {
	const perHundred = 5 * time.Second
	var logs int64
	for _, result := range r.results {
		if result.Outcome != plan.Run && result.Outcome != plan.Succeeded {
			continue
		}
		switch c := result.Change.(type) {
		case plan.CreateTopic:
			logs += int64(c.Topic.Partitions)
		case plan.IncreasePartitions:
			logs += int64(c.To - c.From)
		case plan.UpdateTopicConfig:
			logs++
		}
	}
	return r.Patience + time.Duration(logs/100)*perHundred
}

func unconfirmed(ctx context.Context, written, seen error, patience time.Duration) string {
	switch {
	case ctx.Err() != nil && written == nil:
		return "accepted, but the run was interrupted before it was read back"
	case ctx.Err() != nil:
		return "the run was interrupted while it was being sent, so it may or may not have been made"
	case written == nil:
		return fmt.Sprintf("accepted, not yet visible after %s: %v", patience, seen)
	}
	return fmt.Sprintf("it may or may not have been made: %v; reading back: %v", written, seen)
}
