package plan

import (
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
	return owner.Consent.Opens(change.Gate()) || len(owner.Approved) > 0 && owner.Approved.Has(Fingerprint(change))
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

func breaksAtWorst(change Change) string {
	const access = "it takes away access whose use is not known"
	switch c := change.(type) {
	case DeleteTopic:
		return "it loses data"
	case DeleteACL, RemoveRoleBinding, DeleteCredential:
		return access
	case CreateACL:
		if c.ACL.Permission == api.Deny {
			return access
		}
	case UpdateTopicConfig:
		if c.Discards() {
			return "it loses data"
		}
	case IncreasePartitions:
		return c.Compaction.breaks()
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

func (c Compaction) breaks() string {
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
