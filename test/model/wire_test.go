package model_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sluice-gitops/sluice/internal/state"
)

const patience = 30 * time.Millisecond

type fault string

const (
	refused  fault = "refused"
	ignored  fault = "accepted and ignored"
	late     fault = "late"
	tooLate  fault = "later than sluice waits"
	lostMade fault = "made, and the reply lost"
	lostSent fault = "lost on its way"
	killed   fault = "made, and then the run is killed"
)

// weather is what goes wrong in one run. The zero value is nothing.
type weather struct {
	seed   uint64
	faults []fault
	// blindPlan and blindReadBack make some objects unreadable.
	blindPlan, blindReadBack bool
	otherCluster             bool
}

// roll is fixed for a run and a thing, so that a history does not depend on the order of maps or goroutines.
func (w weather) roll(thing string) int {
	return int(sha256.Sum256(fmt.Append(nil, w.seed, thing))[0])
}

func (w weather) faultOf(e edit) fault {
	if roll := w.roll(e.String()); len(w.faults) > 0 && roll%3 == 0 {
		return w.faults[roll/3%len(w.faults)]
	}
	return ""
}

// hides reports whether the objects of a kind and name are among the unreadable.
func (w weather) hides(k kind, name string) bool {
	if k == partitions || k == config {
		k = topic
	}
	return w.roll(string(k)+name)%5 == 0
}

// sent is a write, with the cluster as it was at that moment.
type sent struct {
	edits []edit
	onto  facts
}

// wire stands between sluice and the cluster for one run. It records, and makes things go wrong.
type wire struct {
	translator
	weather
	cluster cluster
	kill    context.CancelFunc

	queries  []*state.Query // other than read-backs
	requests [][]sent
}

var errWire = errors.New("an injected fault")

func newWire(c cluster, w weather, kill context.CancelFunc) *wire {
	line := &wire{weather: w, cluster: c, kill: kill}
	line.send = line.request
	return line
}

func (w *wire) request(ctx context.Context, writes []write) []error {
	// Requests that run side by side are about different kinds, so this gives them a fixed order.
	order := slices.Index([]kind{topic, partitions, config, level, limit, credential, acl, binding}, writes[0].edits[0].kind)
	time.Sleep(time.Duration(1+order) * time.Microsecond)

	errs, request := make([]error, len(writes)), []sent{}
	for i, item := range writes {
		if ctx.Err() != nil {
			errs[i] = state.UncertainError{Err: ctx.Err()}
			continue
		}
		request = append(request, sent{item.edits, w.cluster.Facts()})
		errs[i] = w.deliver(item)
	}
	w.requests = append(w.requests, request)
	return errs
}

func (w *wire) deliver(item write) error {
	fault := w.faultOf(item.edits[0])
	switch fault {
	case refused:
		return errWire
	case ignored:
		return nil
	case late, tooLate:
		time.AfterFunc(map[bool]time.Duration{true: patience / 2, false: time.Minute}[fault == late], func() { _ = item.pass(w.cluster) })
		return nil
	case killed:
		w.kill()
		fallthrough
	case lostMade:
		_ = item.pass(w.cluster)
		fallthrough
	case lostSent:
		return state.UncertainError{Err: errWire}
	}
	return item.pass(w.cluster)
}

func (w *wire) Read(ctx context.Context, q *state.Query, into *state.Snapshot) {
	w.cluster.Read(ctx, q, into)
	if !q.ReadBack {
		w.queries = append(w.queries, q)
	}
	if q.ReadBack && !w.blindReadBack || !q.ReadBack && !w.blindPlan {
		return
	}
	hide(w, into.Topics, func(name string) bool { return w.hides(topic, name) })
	hide(w, into.Subjects, func(name string) bool { return w.hides(level, name) })
	hide(w, into.Users, func(name string) bool { return w.hides(credential, "User:"+name) })
	hide(w, into.Quotas, func(e state.Entity) bool { return w.hides(limit, e.User) })
	hide(w, into.UserQuotas, func(principal string) bool { return w.hides(limit, principal) })
	hide(w, into.Bindings, func(s state.BindingScope) bool { return w.hides(binding, s.Principal) })
	hide(w, into.ACLs, func(s state.ACLScope) bool {
		return slices.ContainsFunc(principals, func(p string) bool { return (s.Principal == p || s.Principal == "") && w.hides(acl, p) })
	})
}

// hide fails some readings, with an error or without a word.
func hide[K comparable, V any](w *wire, readings state.Readings[K, V], hidden func(K) bool) {
	for key := range readings {
		if hidden(key) && w.seed%2 == 0 {
			readings[key] = state.Unreadable[V](errWire)
		} else if hidden(key) {
			readings[key] = state.Reading[V]{}
		}
	}
}
