// Package plan decides, without any I/O, what would change and what may.
//
// Build compares claims with a snapshot and returns a Plan of Steps. Each holds
// a typed Change, whose values decide its gate and risk, and a verdict. Ownership,
// modes and gates are settled here and nowhere else.
package plan

import (
	"slices"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	ops "github.com/sluice-gitops/sluice/api/ops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/diag"
	"github.com/sluice-gitops/sluice/internal/state"
)

// Plan is the difference between claims and a cluster.
type Plan struct {
	// Steps are grouped by resource; within one, additions come before removals.
	Steps []*Step
	// Unknowns could not be read, so nothing was planned for them.
	Unknowns []Unknown
	// Warnings concern a resource, where no step can carry them.
	Warnings diag.Problems
	// Cleanups has an entry for each acting owner that is being deleted.
	Cleanups map[*state.Owner]*Cleanup
}

// Step is a change and what is to become of it.
type Step struct {
	Change Change
	// Owners want the change, strictest mode first. Only shared objects have more than one.
	Owners []*state.Owner
	// Verdict is Run, or the outcome that the step has instead.
	Verdict Outcome
	// Reason explains a verdict where the gate or the mode alone does not.
	Reason   string
	Warnings []string
	// Impact is nil until usage has been read for the step.
	Impact *ops.Impact
	// OverLimit is set where safety.maxRemovals, not a gate, blocks the step.
	OverLimit bool

	// doomed is set on a Blocked step that would not run even with consent.
	doomed bool
}

// Owner returns the resource under which the step is judged and shown.
func (s *Step) Owner() *state.Owner { return s.Owners[0] }

// Removes reports whether the step takes something out of Kafka.
func (s *Step) Removes() bool {
	gate := s.Change.Gate()
	return gate == state.Prune || gate == state.Delete || s.Change.Action() == ActionRemoveQuota
}

// Unknown is an object that could not be read.
type Unknown struct {
	Owner  *state.Owner
	Family Family
	Target string
	Err    error
}

// Fails reports whether not knowing fails the run. For an ObserveOnly resource it only warns.
func (u Unknown) Fails() bool { return u.Owner.Mode != api.ObserveOnly }

// Build plans the claims against the snapshot.
func Build(claims *state.Claims, live *state.Snapshot) *Plan {
	b := &builder{Plan: &Plan{}, live: live, rules: claims.Rules}
	b.openCleanups(claims)
	b.topics(claims.Topics)
	b.acls(claims.ACLs, claims.Exclusives)
	b.bindings(claims.Bindings)
	b.subjects(claims.Subjects)
	b.quotas(claims.Quotas)
	b.users(claims.Users)
	b.revocations(claims)
	b.guardLockout(claims)
	b.holdRemovalsOfUnknowns()
	b.noteIdleGrants(claims)
	b.holdDoomed()
	b.limitRemovals()
	b.warnOfSurvivors()
	slices.SortStableFunc(b.Steps, func(x, y *Step) int { return x.Owner().Compare(y.Owner().ResourceID) })
	slices.SortStableFunc(b.Unknowns, func(x, y Unknown) int { return x.Owner.Compare(y.Owner.ResourceID) })
	b.Warnings.Sort()
	return b.Plan
}

// Drifted reports whether there is drift that fails `verify`.
func (p *Plan) Drifted() bool {
	return slices.ContainsFunc(p.Steps, func(s *Step) bool { return s.Owner().Mode != api.ObserveOnly })
}

// Incomplete reports whether something that matters could not be read.
func (p *Plan) Incomplete() bool { return slices.ContainsFunc(p.Unknowns, Unknown.Fails) }

type builder struct {
	*Plan
	live  *state.Snapshot
	rules state.Rules
	// unread are the grants that would be made if their scope could be read and lacked them, or if their owner were not idle.
	unread []*Step
}

// add records a change with its verdict.
func (b *builder) add(change Change, owners ...*state.Owner) *Step {
	slices.SortFunc(owners, strictestFirst)
	step := &Step{Change: change, Owners: owners}
	step.Verdict, step.Reason = judge(change, step.Owner())
	b.Steps = append(b.Steps, step)
	return step
}

func (b *builder) unknown(owner *state.Owner, family Family, target string, err error) {
	b.Unknowns = append(b.Unknowns, Unknown{owner, family, target, err})
}

func (b *builder) warn(owner *state.Owner, field, message string) {
	b.Warnings = append(b.Warnings, owner.Problem(diag.Warning, field, message))
}

// HoldRemovals skips every removal that would run, for a caller that cannot be sure of its claims.
func (p *Plan) HoldRemovals(reason string) {
	for _, step := range p.Steps {
		if step.Removes() {
			step.hold(Skipped, reason)
		}
	}
}
