package kafka

import (
	"time"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/diag"
	"github.com/sluice-gitops/sluice/internal/operator/resources"
	"github.com/sluice-gitops/sluice/internal/state"
)

// entry is what is remembered of one resource between passes.
type entry struct {
	object api.Resource // the newest version seen
	// dirty entries are served by the next pass. waiting ones by every pass, until a background read ends.
	dirty, waiting bool
	retired        bool
	// removalsWait is set while removals that count towards safety.maxRemovals are blocked.
	removalsWait bool
	retry        backoff
	// terminatingSince is when the operator learned of the deletion.
	terminatingSince time.Time

	owner  *state.Owner
	claims state.Claims
	// invalid and denied come from the resource alone; duplicate and conflict from the others.
	invalid, denied     diag.Problems
	duplicate, conflict string

	// These hold what Kafka was told until the status has it too.
	createdTopic    bool
	topicID         state.TopicID
	appliedPassword *api.AppliedPassword
	proposals       *[]api.Proposal

	// underway describes the writes that a slow service has not answered yet.
	underway []string
	// moved is set from the start of a move until its throttle is gone.
	moved bool

	// said holds the events of the last pass, so that a lasting state is announced once.
	said []notice
}

func (e *entry) setObject(r api.Resource) {
	// The same as in the cache, so that comparing the two finds only edits.
	resources.Slim(r)
	if e.object = r; e.terminating() && e.terminatingSince.IsZero() {
		e.terminatingSince = time.Now()
	}
}

func (e *entry) terminating() bool { return e.object.GetDeletionTimestamp() != nil }

func (e *entry) annotated(key string) bool { return e.object.GetAnnotations()[key] == "true" }

// refusal returns why the resource may touch nothing, if there is a reason.
func (e *entry) refusal() (finding, bool) {
	switch {
	case len(e.denied) > 0:
		return stalled(api.ReasonTenancyDenied, e.denied.Error()), true
	case len(e.invalid) > 0:
		return stalled(api.ReasonInvalidSpec, e.invalid.Error()), true
	case e.duplicate != "":
		return stalled(api.ReasonDuplicateIdentity, e.duplicate), true
	}
	return finding{}, false
}

// policy is what a resource's spec says of removing things.
type policy struct {
	prune    bool
	deletion api.DeletionPolicy
	// gated kinds need an annotation to be deleted. For the others, deleting the resource is the consent.
	gated bool
	// failed is the reason of the event for a failed clean-up, and persists whether that keeps the finalizer.
	failed   string
	persists bool
}

func policyOf(r api.Resource, cluster api.ClusterSpec) policy {
	deletion := api.DeletionOf(r, cluster)
	p := policy{deletion: deletion.Policy, gated: deletion.Gated}
	switch r := r.(type) {
	case *api.KafkaTopic:
		p.prune, p.failed, p.persists = r.Spec.Prune, api.ReasonDeleteFailed, true
	case *api.KafkaAccessPolicy:
		p.prune, p.failed, p.persists = r.Spec.Prune, api.ReasonDeleteFailed, true
	case *api.KafkaRoleBinding:
		p.prune, p.failed, p.persists = r.Spec.Prune, api.ReasonDeletionFailed, true
	case *api.KafkaUser:
		p.failed = api.ReasonCredentialDeletionFailed
	case *api.KafkaQuota:
		p.failed = api.ReasonQuotaDeletionFailed
	}
	return p
}

// stand sets what the resource's claims may cause, and what it consents to.
func (e *entry) stand(cluster api.ClusterSpec) {
	p := policyOf(e.object, cluster)
	e.owner.Standing, e.owner.Consent = state.Protecting, state.Consent{}
	e.owner.Approved, e.owner.ProposesPrune = nil, false
	if _, refused := e.refusal(); refused {
		return
	}
	switch {
	case e.owner.Absent:
		e.owner.Standing, p.gated = state.Deleting, true
	case !e.terminating():
		e.owner.Standing = state.Active
	case p.deletion == api.Delete && e.owner.Mode == api.Enforce:
		e.owner.Standing = state.Deleting
	}
	e.owner.Consent = state.Consent{
		Destructive: e.annotated(api.AnnotationAllowDestructive),
		Delete:      !p.gated || e.annotated(api.AnnotationAllowDelete),
		Prune:       p.prune && e.conflict == "",
	}
	if cluster.Guards().Approvals == api.ApprovalsRequired {
		e.owner.ProposesPrune, e.owner.Consent = e.owner.Consent.Prune, state.Consent{Delete: !p.gated}
	}
}

// knownTopicID returns the ID of the topic that the resource manages, if it has seen one.
func (e *entry) knownTopicID() state.TopicID {
	if t, ok := e.object.(*api.KafkaTopic); ok && e.topicID == (state.TopicID{}) && t.Status.ObservedTopic != nil {
		return state.ParseTopicID(t.Status.ObservedTopic.TopicID)
	}
	return e.topicID
}
