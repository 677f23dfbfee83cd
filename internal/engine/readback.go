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
	progress := start
	seen := map[*plan.Result]error{}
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
		}
		if len(pending) == 0 || time.Since(progress) >= r.Patience {
			break
		}
		r.Log.Debug("waiting for writes to show", "changes", len(pending))
		select {
		case <-ctx.Done():
		case <-time.After(min(max(time.Since(start)/10, shortestPause), longestPause)):
		}
	}
	for _, s := range pending {
		r.end(s.Result, plan.Failed, r.unconfirmed(ctx, s.err, seen[s.Result]))
	}
}

func (r *run) unconfirmed(ctx context.Context, written, seen error) string {
	switch {
	case ctx.Err() != nil && written == nil:
		return "accepted, but the run was interrupted before it was read back"
	case ctx.Err() != nil:
		return "the run was interrupted while it was being sent, so it may or may not have been made"
	case written == nil:
		return fmt.Sprintf("accepted, not yet visible after %s: %v", r.Patience, seen)
	}
	return fmt.Sprintf("%v; reading back: %v", written, seen)
}
