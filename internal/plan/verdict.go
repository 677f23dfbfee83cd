package plan

import (
	"cmp"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/state"
)

// Outcome is what became of a step or, as its verdict, what will.
type Outcome string

// The outcomes. Run is only ever a verdict.
const (
	Run           Outcome = "Planned"
	Succeeded     Outcome = "Succeeded"
	ReportOnly    Outcome = "ReportOnly"
	PruneDisabled Outcome = "PruneDisabled"
	Blocked       Outcome = "Blocked"
	Failed        Outcome = "Failed"
	Skipped       Outcome = "Skipped"
	Rejected      Outcome = "Rejected"
	Unsupported   Outcome = "Unsupported"
)

// IsError reports whether the outcome fails an apply.
func (o Outcome) IsError() bool {
	return o == Failed || o == Skipped || o == Rejected || o == Unsupported
}

// impossible is a change that Kafka cannot make, whatever the consent.
type impossible interface{ whyImpossible() string }

// judge returns Run, or the first reason why not.
func judge(change Change, owner *state.Owner) (Outcome, string) {
	if owner.Mode != api.Enforce {
		return ReportOnly, ""
	}
	if c, ok := change.(impossible); ok {
		return Rejected, c.whyImpossible()
	}
	if !consents(owner, change) {
		if change.Gate() == state.Prune && !owner.ProposesPrune {
			return PruneDisabled, ""
		}
		return Blocked, ""
	}
	return Run, ""
}

// hold stops a step that would otherwise run.
func (s *Step) hold(outcome Outcome, reason string) {
	s.doomed = true
	if s.Verdict == Run {
		s.Verdict, s.Reason = outcome, reason
	}
}

func strictestFirst(a, b *state.Owner) int {
	return cmp.Or(cmp.Compare(laxity(a.Mode), laxity(b.Mode)), a.Compare(b.ResourceID))
}

func laxity(mode api.Mode) int {
	switch mode {
	case api.Enforce:
		return 0
	case api.ObserveOnly:
		return 2
	default:
		return 1
	}
}
