package model_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/engine"
	"github.com/sluice-gitops/sluice/internal/plan"
)

var ownCredential = object{kind: credential, name: selfName, key: string(api.SCRAMSHA512)}

// run is all that was seen of one plan and its apply.
type run struct {
	*wire
	plan    *plan.Plan
	results plan.Results
	sent    []sent
	log     strings.Builder
	killed  bool
	// The cluster before the run, as it returned, and after its late writes.
	before, returned, after facts
}

func (h *history) run(c cluster, w weather) *run {
	ctx, kill := context.WithCancel(h.t.Context())
	defer kill()
	r, values := &run{wire: newWire(c, w, kill), before: c.Facts()}, &secrets{}
	e := &engine.Engine{
		Observer: engine.Observer{r.wire}, Kafka: r.wire, Clients: r.wire, Registry: r.wire, MDS: r.wire, Patience: patience,
		Log: slog.New(slog.NewTextHandler(&r.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	}
	if w.otherCluster {
		e.Precondition = func(context.Context) error { return errWire }
	}
	if r.plan = e.Plan(ctx, h.claims(values)); len(r.requests) > 0 {
		h.broken("promise 8", "planning wrote %v", r.requests[0][0].edits)
	} else if values.fetched > 0 {
		h.broken("promise 9", "planning fetched a password")
	}
	r.results = e.Apply(ctx, r.plan)
	r.returned, r.killed, r.sent = c.Facts(), ctx.Err() != nil, slices.Concat(r.requests...)
	time.Sleep(time.Hour)
	r.after = c.Facts()
	return r
}

func (h *history) checkedRun(w weather) *run {
	r := h.run(h.cluster, w)
	h.tell("run: faulty writes %t, unreadable objects %t, then %t, another cluster %t", len(w.faults) > 0, w.blindPlan, w.blindReadBack, w.otherCluster)
	for _, result := range r.results {
		h.tell("    %s %s %v %s", result.Owner().Name, result.Outcome, editsOf(result.Change), result.Message)
		h.seen[string(result.Outcome)]++
	}
	for _, s := range r.sent {
		if fault := w.faultOf(s.edits[0]); fault != "" {
			h.tell("    fault: %s was %s", s.edits[0], fault)
		}
	}
	j := judge{&h.model, r.before, true}
	h.checkUnknowns(r)
	h.checkPermits(r, j)
	h.checkGuards(r)
	h.checkOrder(r, j)
	h.checkResults(r)
	h.checkRequests(r)
	if !w.blindPlan && !r.killed {
		h.checkComplete(r)
	}
	return r
}

func (h *history) checkUnknowns(r *run) {
	if !r.blindPlan {
		return
	}
	for _, s := range r.sent {
		if e := s.edits[0]; r.hides(e.kind, e.name) {
			h.broken("promise 2", "%s was written, though it could not be read", e)
		}
	}
	for _, res := range h.filter(h.present) {
		for _, e := range res.wants {
			if r.hides(e.kind, e.name) && !res.unselected && res.mode != api.ObserveOnly && !r.plan.Incomplete() {
				h.broken("promise 2", "%s could not be read, and the run does not say so", e.object)
			}
		}
	}
}

func (h *history) checkPermits(r *run, j judge) {
	for _, s := range r.sent {
		first := s.edits[0]
		for i, e := range s.edits {
			why := j.permit(e)
			switch {
			case i > 0 && first.kind == credential: // the mechanism that it replaces
			case i > 0 && first.kind == topic:
				if !slices.ContainsFunc(h.filter(h.enforces), func(res *resource) bool { return slices.Contains(res.wants, e) }) {
					h.broken("promise 5", "a topic was created with %s, which nobody declares", e)
				}
			case why == forbidden:
				h.broken("promise 1 or 5", "nothing permits %s; it was %q", e, r.before[e.object])
			case judge{j.model, j.live, false}.permit(e) == forbidden:
				h.seen["approved: "+string(why)]++
			default:
				h.seen[string(e.kind)+": "+string(why)]++
			}
		}
	}
}

func (h *history) checkGuards(r *run) {
	removed := map[object]bool{}
	for _, s := range r.sent {
		if e := s.edits[0]; e.to == "" && (e.grant() || e.kind == topic) {
			removed[e.object] = true
		}
	}
	switch most := h.safety.MaxRemovals; {
	case most != nil && len(removed) > int(*most):
		h.broken("maxRemovals", "%d removals, with a limit of %d", len(removed), *most)
	case r.otherCluster && len(r.sent) > 0:
		h.broken("clusterId", "%v was sent to another cluster", r.sent[0].edits)
	case h.safety.AllowLockout:
	case mayAdminister(r.before) && !mayAdminister(r.after):
		h.broken("lock-out", "sluice took away its own right to alter the cluster")
	case r.before[ownCredential] != "" && r.after[ownCredential] == "":
		h.broken("lock-out", "sluice deleted its own credential")
	}
}

func (h *history) checkOrder(r *run, j judge) {
	removing := false
	for _, s := range r.sent {
		e := s.edits[0]
		if e.to != "" && removing {
			h.broken("promise 6", "%s came after a removal", e)
		}
		if e.to != "" || e.kind == config {
			continue
		}
		removing = true
		for _, res := range h.resources {
			covers := e.grant() && j.permit(e) == pruned && slices.Contains(h.covering(e.object), res)
			for _, other := range res.wants {
				replaces := other.grant() && h.enforces(res) && (covers || sameScope(other.object, e.object))
				if replaces && s.onto[other.object] == "" {
					h.broken("promise 6", "%s was removed while %s was missing", e.object, other.object)
				}
				if e.kind == topic && res.declares(e.object) && other.grant() && s.onto[other.object] != "" && r.wrote(edit{other.object, ""}) {
					h.broken("promise 6", "%s was deleted before its %s", e.object, other.object)
				}
			}
		}
	}
}

func (r *run) wrote(e edit) bool {
	return slices.ContainsFunc(r.sent, func(s sent) bool { return slices.Contains(s.edits, e) })
}

func (h *history) checkResults(r *run) {
	shown := r.log.String()
	for _, result := range r.results {
		described, err := json.Marshal(result.Change.Describe())
		shown += fmt.Sprint(string(described), err, result.Message, result.Warnings)
		for _, e := range editsOf(result.Change) {
			got := r.returned[e.object]
			if result.Outcome == plan.Succeeded && got != e.to && (e.to != exists || got == "") {
				h.broken("promise 3", "%s has Succeeded, and the cluster has %q", e, got)
			}
		}
	}
	if strings.Contains(shown, password) {
		h.broken("promise 9", "the password is shown")
	}
	if len(r.plan.Unknowns) == 0 && r.results.Counts()[plan.Succeeded] == len(r.results) {
		if next := h.run(h.cluster, weather{}); len(next.results) > 0 {
			h.broken("promise 4", "everything succeeded, and the next run finds %v", editsOf(next.results[0].Change))
		}
	}
}

// checkComplete holds that all which standing consent permits is made, or else reported as an error or as over the limit.
func (h *history) checkComplete(r *run) {
	var due []edit
	for o := range r.before {
		due = append(due, edit{o, ""})
	}
	for _, res := range h.resources {
		due = append(due, res.wants...)
	}
	for _, e := range due {
		accounted := func(result plan.Result) bool {
			return (result.Outcome == plan.Succeeded || result.Outcome.IsError() || result.OverLimit) && slices.Contains(editsOf(result.Change), e)
		}
		if why := (judge{&h.model, r.before, false}).permit(e); why != forbidden && !slices.ContainsFunc(r.results, accounted) {
			h.broken("promise 4", "%s is due (%s), and was neither made nor reported as failed", e, why)
		}
	}
	for _, result := range r.results {
		if result.Outcome == plan.Failed && len(r.faults) == 0 && !r.blindReadBack {
			h.broken("promise 7", "%v failed without a fault: %s", editsOf(result.Change), result.Message)
		}
	}
}

func (h *history) checkRequests(r *run) {
	type purpose struct {
		kind    kind
		removes bool
	}
	asked := map[purpose]bool{}
	for _, request := range slices.DeleteFunc(slices.Clone(r.requests), func(request []sent) bool { return len(request) == 0 }) {
		e := request[0].edits[0]
		p := purpose{e.kind, e.to == "" && e.kind != config}
		if asked[p] {
			h.broken("promise 10", "a second request for %+v", p)
		}
		asked[p] = true
	}
	if len(r.queries) != 1 {
		h.broken("promise 10", "%d queries for one plan", len(r.queries))
	}
	q := r.queries[0]
	for k, read := range map[kind]int{topic: len(q.Topics), acl: len(q.ACLs), level: len(q.Subjects), limit: len(q.Quotas), credential: len(q.Users), binding: len(q.Bindings)} {
		concerns := func(res *resource) bool {
			return k == acl && (res.exclusive || res.revokeAll) || slices.ContainsFunc(res.wants, func(e edit) bool { return e.kind == k })
		}
		if read > 0 && !slices.ContainsFunc(h.resources, concerns) {
			h.broken("promise 10", "objects of the kind %s were read, and none is declared", k)
		}
	}
}
