package model

import (
	"slices"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
)

// checkStatuses holds that a resource is Synced only if it is, and not Ready while it is unreadable.
func (t trial) checkStatuses(statuses Statuses, live Facts) {
	for _, r := range t.filter(t.present) {
		status := statuses[r.Name]
		if o, hidden := t.unreadable(r); hidden && status.Ready {
			t.h.broken("promise 2", "%s could not be read, and %s is Ready", o, r.Name)
		}
		shown := *r
		shown.unwritten = false
		for _, e := range r.wants {
			if status.Reason == "Synced" && !(judge{t.model, live, false}).settled(&shown, e) {
				t.h.broken("promise 3", "%s is Synced with %s, and the cluster has %q", r.Name, e, live[e.Object])
			}
		}
	}
}

// checkTopicIDs holds that a resource learns its topic's ID, and takes another only for a topic that sluice made.
func (t trial) checkTopicIDs(before Statuses) {
	for _, r := range t.filter(func(r *resource) bool { return r.Kind == api.KindTopic }) {
		o, was := Object{Kind: Topic, Name: r.about}, before[r.Name].TopicID
		if was != "" && r.topicID != was && !t.wrote(Edit{o, Exists}) {
			t.h.broken("promise 5", "%s has changed its topic ID, and sluice made no topic", r.Name)
		}
		if was == "" && t.present(r) && r.topicID != t.After[o] {
			t.h.broken("promise 5", "%s has the topic ID %q, and the topic %q", r.Name, r.topicID, t.After[o])
		}
	}
}

// checkFinalizers holds that a resource goes only with consent, and after its clean-up.
func (t trial) checkFinalizers(left Statuses) {
	for _, r := range t.resources {
		if _, stays := left[r.Name]; stays || r.terminating && t.inert(r) {
			continue
		}
		if !r.terminating || !r.mayDelete() && !r.approvedDeletion {
			t.h.broken("promise 1", "%s is gone without consent", r.Name)
		}
		// Quotas and users also go after a clean-up that failed.
		givesUp := (r.Kind == api.KindQuota || r.Kind == api.KindUser) && !t.weather.Clear()
		for _, e := range r.wants {
			removal := Edit{e.Object, ""}
			if e.Kind != Config && !givesUp && t.After[e.Object] != "" && (judge{t.model, t.Before, false}).permit(removal) == deleted {
				t.h.broken("promise 7", "%s is gone, and has left %s", r.Name, e.Object)
			}
		}
	}
}

// obstacles are the reasons by which a resource says that a change cannot be made.
var obstacles = []string{"Rejected", "Skipped", "ACLConflict", "DeleteFailed", "QuotaDeletionFailed", "CredentialDeletionFailed"}

// checkRest holds that all which standing consent permits is made, unless a resource that it concerns says why not.
func (t trial) checkRest(statuses Statuses) {
	hindered := func(r *resource) bool {
		reason := statuses[r.Name].Reason
		return slices.Contains(obstacles, reason) || reason == "Blocked" && t.safety.MaxRemovals != nil
	}
	for e, why := range t.due(t.After) {
		concerned := func(r *resource) bool {
			return r.about == e.Name || r.declares(e.Object) || e.grant() && slices.Contains(t.covering(e.Object), r)
		}
		if !slices.ContainsFunc(t.filter(concerned), hindered) {
			t.h.broken("promise 4 or 7", "%s is due (%s), and the operator is at rest", e, why)
		}
	}
	for _, r := range t.resources {
		if r.terminating && (t.inert(r) || r.mayDelete() && !hindered(r)) {
			t.h.broken("promise 7", "%s keeps its finalizer", r.Name)
		}
	}
}
