package plan

import (
	"slices"
	"strings"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	ops "github.com/sluice-gitops/sluice/api/ops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/state"
	"github.com/sluice-gitops/sluice/internal/topicconfig"
)

// Approvable reports whether the step waits at its own gate, and would run once that opens.
func (s *Step) Approvable() bool {
	return s.Verdict == Blocked && !s.doomed && s.Change.Gate() != state.Ungated
}

// consents reports whether the owner lets a change through its gate: by standing consent, or by approving just this one.
func consents(owner *state.Owner, change Change) bool {
	gate := change.Gate()
	// Pruning an ACL and deleting it with its resource have one fingerprint.
	counts := len(owner.Approved) > 0 && (gate != state.Delete || owner.Approved.Has(state.ApprovedDeletion))
	return owner.Consent.Opens(gate) || counts && owner.Approved.Has(Fingerprint(change))
}

// Breaking reports whether only a person may approve the step, and why.
func (s *Step) Breaking() (string, bool) {
	if impact := s.Harm(); impact != nil && impact.Breaking {
		return impact.Summary[0], true
	}
	return "", false
}

// Harm returns the step's impact: as read, or else the worst that its values allow. It is nil for a harmless step.
func (s *Step) Harm() *ops.Impact {
	if s.Impact != nil {
		return s.Impact
	}
	if reason := breaksAtWorst(s.Change); reason != "" {
		return &ops.Impact{Breaking: true, Summary: []string{reason}}
	}
	return nil
}

// SetImpact records what was read for the step. The warnings are among the impact's sentences.
func (s *Step) SetImpact(impact *ops.Impact, warnings []string) {
	s.Impact = impact
	for _, warning := range warnings {
		if !slices.Contains(s.Warnings, warning) {
			s.Warnings = append(s.Warnings, warning)
		}
	}
}

// KeepImpacts gives each step the impact that the same change has in a plan built earlier on the same snapshot.
func (p *Plan) KeepImpacts(earlier *Plan) {
	assessed := map[string]*Step{}
	for _, step := range earlier.Steps {
		if step.Impact != nil {
			assessed[Fingerprint(step.Change)] = step
		}
	}
	for _, step := range p.Steps {
		if len(assessed) == 0 || step.Change.Risk().Level == Low {
			continue
		}
		if old := assessed[Fingerprint(step.Change)]; old != nil {
			if c, ok := old.Change.(UpdateTopicConfig); ok {
				step.Change = c // it may have been found Dormant
			}
			step.SetImpact(old.Impact, slices.DeleteFunc(slices.Clone(old.Warnings), func(w string) bool { return !slices.Contains(old.Impact.Summary, w) }))
		}
	}
}

func breaksAtWorst(change Change) string {
	const access = "it takes away access whose use is not known"
	switch c := change.(type) {
	case DeleteTopic:
		return "it loses data"
	case DeleteACL, RemoveRoleBinding, DeleteCredential:
		return access
	case SetCredential:
		if c.To.Replaces != "" {
			return access
		}
	case CreateACL:
		if c.ACL.Permission == api.Deny {
			return access
		}
	case UpdateTopicConfig:
		if c.Discards() {
			return "it loses data"
		}
	case IncreasePartitions:
		return c.Compaction.Breaks()
	}
	switch change.Action() {
	case ActionLowerSchemaCompatibility:
		return "it lowers compatibility"
	case ActionDeleteSubject:
		return "it deletes schemas"
	default:
		return ""
	}
}

// Compaction says whether a topic is compacted.
type Compaction int

// The states of compaction. The zero value admits to not knowing.
const (
	MaybeCompacted Compaction = iota
	Compacted
	NotCompacted
)

// Breaks says why adding partitions is breaking, or "" if it is not.
func (c Compaction) Breaks() string {
	switch c {
	case NotCompacted:
		return ""
	case Compacted:
		return "the topic is compacted, so old values of a moved key stay in its old partition for good"
	default:
		return "the topic may be compacted: its cleanup.policy could not be read"
	}
}

// compactionOf counts a topic as compacted if it is now, or is declared to be.
func compactionOf(want state.TopicSpec, live state.Topic) Compaction {
	entry, known := live.Config[topicconfig.CleanupPolicy]
	switch {
	case strings.Contains(entry.Value, "compact"), strings.Contains(want.Config[topicconfig.CleanupPolicy], "compact"):
		return Compacted
	case known:
		return NotCompacted
	}
	return MaybeCompacted
}
