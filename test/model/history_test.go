// Package model_test runs seeded random histories through the compiler, the planner and the
// engine, and holds each run to a model of the promises.
package model_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/engine"
	"github.com/sluice-gitops/sluice/internal/plan"
	"github.com/sluice-gitops/sluice/internal/state"
)

var (
	histories = flag.Int("histories", 300, "how many histories to run")
	firstSeed = flag.Int("seed", 1, "the seed of the first history")
)

const stepsPerHistory = 40

func TestHistoriesKeepThePromises(t *testing.T) {
	seen := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*histories && !t.Failed(); seed++ {
		synctest.Test(t, func(t *testing.T) {
			h := &history{t: t, seed: seed, dice: dice{rand.New(rand.NewPCG(uint64(seed), 0))}, cluster: newMemory(facts{}), seen: seen}
			h.play()
		})
	}
	for _, what := range slices.Sorted(maps.Keys(seen)) {
		t.Logf("%7d  %s", seen[what], what)
	}
	if t.Failed() || *histories < 300 {
		return
	}
	// A model that allows everything, or histories in which nothing happens, would pass too.
	for _, what := range []string{
		"partitions: " + string(destructive), "config: " + string(destructive), "level: " + string(destructive), "limit: " + string(destructive),
		"acl: " + string(pruned), "binding: " + string(pruned), "acl: " + string(revoked),
		"topic: " + string(deleted), "acl: " + string(deleted), "binding: " + string(deleted), "limit: " + string(deleted), "credential: " + string(deleted),
		"approved: " + string(destructive), "approved: " + string(pruned), "approved: " + string(deleted),
		"Succeeded", "Failed", "Skipped", "Rejected", "Blocked", "PruneDisabled", "ReportOnly", "completed after a kill",
	} {
		if seen[what] == 0 {
			t.Errorf("no history reached %q", what)
		}
	}
}

type history struct {
	model
	dice    dice
	t       *testing.T
	seed    int
	cluster cluster
	story   []string
	seen    map[string]int
}

func (h *history) tell(format string, args ...any) {
	h.story = append(h.story, fmt.Sprintf(format, args...))
}

// broken ends the test with all that is needed to see why.
func (h *history) broken(promise, format string, args ...any) {
	h.t.Helper()
	safety := h.safety
	h.tell("safety: gateDataLoss %t, allowLockout %t, maxRemovals set %t", safety.GateDataLoss, safety.AllowLockout, safety.MaxRemovals != nil)
	for _, r := range h.resources {
		h.tell("%s %s of %s, %s: %v\n    absent %t, terminating %t, inert %t, unselected %t, exclusive %t, revokeAll %t; consents: destructive %t, delete %t, prune %t; %d approved",
			r.kind, r.name, r.about, r.mode, r.wants, r.absent, r.terminating, h.inert(r), r.unselected, r.exclusive, r.revokeAll, r.destructive, r.mayDelete(), r.prune, len(r.approved))
	}
	h.t.Fatalf("%s\nBROKEN: %s: %s\nto repeat it: go test ./test/model -run Histories -histories 1 -seed %d",
		strings.Join(h.story, "\n"), promise, fmt.Sprintf(format, args...), h.seed)
}

func (h *history) play() {
	d := h.dice
	h.safety = d.safety()
	h.cluster.Edit(edit{ownRight(api.Allow, api.OpAlter), exists})
	h.cluster.Edit(edit{ownCredential, "4096"})
	for step := range stepsPerHistory {
		switch roll := d.IntN(20); {
		case len(h.resources) < 3 || roll < 2 && len(h.resources) < 8:
			h.resources = append(h.resources, d.resource(step))
		case roll < 8:
			h.editResource(oneOf(d, h.resources...))
		case roll < 11:
			for range 1 + d.IntN(4) {
				e := d.byHand()
				h.tell("by hand: %s", e)
				h.cluster.Edit(e)
			}
		case roll < 13:
			h.review()
		case roll < 16:
			h.reconcile(d.weather())
		case roll < 17:
			h.killAndResume()
		default:
			h.reconcile(weather{})
		}
	}
}

func (h *history) editResource(r *resource) {
	switch d := h.dice; d.IntN(14) {
	case 0, 1:
		d.consent(r)
	case 2:
		r.mode = oneOf(d, api.Enforce, api.DetectOnly, api.ObserveOnly)
	case 3, 4:
		r.absent = !r.absent
	case 5, 6:
		r.terminating, r.orphan = true, d.oneIn(5)
	case 7:
		r.invalid, r.unselected = d.oneIn(2), d.oneIn(3)
	case 8:
		h.drop(r)
	case 9:
		h.safety = d.safety()
	default:
		d.spec(r)
	}
}

func (h *history) drop(r *resource) {
	h.resources = h.filter(func(other *resource) bool { return other != r })
}

// review approves one change that waits, or one whole deletion. Approvals are never
// withdrawn, so that stale ones lie about when the manifest or the cluster has moved.
func (h *history) review() {
	live := h.cluster.Facts()
	steps := engine.Observer{h.cluster}.Plan(h.t.Context(), h.claims(&secrets{})).Steps
	if steps = slices.DeleteFunc(steps, func(s *plan.Step) bool { return !s.Approvable() }); len(steps) == 0 {
		return
	}
	chosen := oneOf(h.dice, steps...)
	owner := oneOf(h.dice, chosen.Owners...)
	r := h.filter(func(r *resource) bool { return r.name == owner.Name })[0]
	deletion := chosen.Change.Gate() == state.Delete
	for _, s := range steps {
		if s == chosen || deletion && s.Change.Gate() == state.Delete && slices.Contains(s.Owners, owner) {
			h.tell("approved for %s, at the %s gate: %v", r.name, s.Change.Gate(), editsOf(s.Change))
			r.fingerprints.Add(plan.Fingerprint(s.Change))
			for _, e := range editsOf(s.Change) {
				r.approved[approvalOf(e, live)] = true
			}
		}
	}
	if deletion {
		r.approvedDeletion = true
		r.fingerprints.Add(state.ApprovedDeletion)
	}
}

// reconcile is one pass, with the statuses and finalizers that follow it.
func (h *history) reconcile(w weather) {
	r := h.checkedRun(w)
	if r.killed {
		return
	}
	for _, res := range slices.Clone(h.resources) {
		o := object{kind: topic, name: res.about}
		if h.present(res) && (res.topicID == "" || r.before[o] == "") {
			res.topicID = r.after[o]
		}
		waits := slices.ContainsFunc(r.results, func(s plan.Result) bool { return s.Owner().Name == res.name && s.Outcome != plan.Succeeded })
		if res.terminating && !waits && len(r.plan.Unknowns) == 0 && h.dice.oneIn(2) {
			h.drop(res)
		}
	}
}

// killAndResume compares a killed run and its successor with an undisturbed run on a copy.
func (h *history) killAndResume() {
	whole := h.run(newMemory(h.cluster.Facts()), weather{})
	first := h.checkedRun(weather{seed: h.dice.Uint64(), faults: []fault{killed}})
	if !first.killed {
		return
	}
	h.seen["completed after a kill"]++
	got := h.checkedRun(weather{}).after
	for _, side := range []facts{got, whole.after} {
		for o := range side {
			if got[o] != whole.after[o] && (o.kind != topic || got[o] == "" || whole.after[o] == "") {
				h.broken("promise 7", "%s is %q, and would be %q without the kill", o, got[o], whole.after[o])
			}
		}
	}
}
