package kafka

import (
	"context"
	"reflect"
	"time"

	"github.com/sluice-gitops/sluice/internal/engine"
	"github.com/sluice-gitops/sluice/internal/state"
)

// part is the share of a query and of a snapshot that one service answers for.
type part struct {
	// query returns nil if q asks nothing of the service.
	query func(q *state.Query) *state.Query
	take  func(from, into *state.Snapshot)
	fail  func(q *state.Query, into *state.Snapshot, err error)
}

func partOf[K comparable, Q any, M ~map[K]Q, V any](asked func(*state.Query) *M, read func(*state.Snapshot) *state.Readings[K, V]) part {
	return part{
		query: func(q *state.Query) *state.Query {
			if len(*asked(q)) == 0 {
				return nil
			}
			own := state.NewQuery()
			*asked(own) = *asked(q)
			return own
		},
		take: func(from, into *state.Snapshot) { *read(into) = *read(from) },
		fail: func(q *state.Query, into *state.Snapshot, err error) {
			*read(into) = state.AllUnreadable[V](*asked(q), err)
		},
	}
}

var (
	subjectsPart = partOf(
		func(q *state.Query) *map[string]state.SubjectQuery { return &q.Subjects },
		func(s *state.Snapshot) *state.Readings[string, state.Subject] { return &s.Subjects })
	bindingsPart = partOf(
		func(q *state.Query) *state.Set[state.BindingScope] { return &q.Bindings },
		func(s *state.Snapshot) *state.Readings[state.BindingScope, []state.Binding] { return &s.Bindings })
)

// unhurried reads and writes one service in the background. If that takes longer than grace, the
// pass goes on with errPending for its objects, and the pass that the answer wakes gets it.
type unhurried struct {
	ctx      context.Context
	wake     func()
	observer engine.Observer
	part     part

	reading *reading
	// slow is set if the last read missed its pass, so that the next is not waited for.
	slow bool

	writing *writing
	late    []lateFailure
}

type reading struct {
	query *state.Query
	done  chan struct{}
	live  *state.Snapshot
	took  time.Duration
	ended time.Time
	used  bool
}

func (r *reading) finished() bool { return closed(r.done) }

func closed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// Read implements engine.Reader.
func (u *unhurried) Read(ctx context.Context, q *state.Query, into *state.Snapshot) {
	own := u.part.query(q)
	if own == nil {
		return
	}
	if u.busy() {
		u.part.fail(own, into, errPending)
		return
	}
	if r := u.reading; r == nil || r.finished() && !reflect.DeepEqual(r.query, own) {
		u.start(ctx, own)
	}
	if r := u.reading; r.finished() && reflect.DeepEqual(r.query, own) {
		u.part.take(r.live, into)
		r.used, u.slow = true, r.took > grace
	} else {
		u.part.fail(own, into, errPending)
	}
}

func (u *unhurried) start(ctx context.Context, q *state.Query) {
	r := &reading{query: q, done: make(chan struct{})}
	u.reading = r
	go func() {
		began := time.Now()
		r.live = u.observer.Observe(u.ctx, q)
		r.took, r.ended = time.Since(began), time.Now()
		close(r.done)
		u.wake()
	}()
	if !u.slow {
		select {
		case <-r.done:
		case <-ctx.Done():
		case <-time.After(grace):
		}
	}
}

// endPass drops an answer that has served its pass, or that nobody waits for any more.
func (u *unhurried) endPass(passBegan time.Time) {
	if r := u.reading; r != nil && r.finished() && (r.used || r.ended.Before(passBegan)) {
		if u.reading = nil; r.used {
			u.late = nil
		}
	}
}
