package kafka

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/plan"
	"github.com/sluice-gitops/sluice/internal/wording"
)

// notice is an event to send.
type notice struct {
	kind, reason, message string
	// repeats is set for something that happened, as against a state that lasts.
	repeats bool
}

func (o *outcome) warn(reason, message string) {
	o.notices = append(o.notices, notice{kind: corev1.EventTypeWarning, reason: reason, message: message})
}

func (o *outcome) inform(reason, message string) {
	o.notices = append(o.notices, notice{kind: corev1.EventTypeNormal, reason: reason, message: message})
}

// noteFindings announces what is amiss with a living resource.
func (o *outcome) noteFindings() {
	switch f := o.summary; {
	case f.severity == fine || f.reason == api.ReasonProgressing:
	case f.severity == tolerated:
		o.inform(f.reason, f.message)
	default:
		o.warn(f.reason, f.message)
	}
	warnings := o.warnings
	for _, result := range o.results {
		// A worse finding must not hide that something waits for a person.
		if result.Outcome == plan.Blocked && o.summary.reason != string(plan.Blocked) {
			o.warn(string(plan.Blocked), o.findingOf(result, result.Owner()).message)
		}
		warnings = append(warnings, result.Warnings...)
	}
	if warnings = slices.Compact(warnings); len(warnings) > 0 {
		o.warn(api.ReasonPlanWarning, andMore(warnings, "; "))
	}
}

func (o *outcome) noteApplied() {
	if len(o.applied) > 0 {
		o.notices = append(o.notices, notice{corev1.EventTypeNormal, api.ReasonApplied, andMore(o.applied, "; "), true})
	}
}

// described returns a line for each change with an outcome.
func (o *outcome) described(with plan.Outcome) []string {
	var lines []string
	for _, result := range o.results {
		if result.Outcome == with {
			lines = append(lines, describe(result.Change))
		}
	}
	return lines
}

// andMore names the first three items, and counts the rest.
func andMore(items []string, separator string) string { return wording.First(3, items, separator) }

// announce also logs warnings, since a terminating namespace takes no events.
func (b *batch) announce(e *entry, n notice) {
	b.events.Event(e.object, n.kind, n.reason, brief(n.message))
	if n.kind == corev1.EventTypeWarning {
		b.log.Warn(n.reason, "resource", e.owner.String(), "message", n.message)
	}
}
