package sync

import (
	"maps"
	"slices"
	"time"

	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	kpt "github.com/sluice-gitops/sluice/api/kpt/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/inventory"
)

// record is what is remembered of one object between passes.
type record struct {
	// goal is the declared content's hash, or empty for a removal. A new goal starts a new record.
	goal string
	// state and fields are the live object's, when it was last known to match the goal.
	state, fields string

	failure  *problem
	failures int
	// notBefore holds back the next request: after a failure, or in a tug of war with another writer.
	notBefore time.Time

	// waitingSince is when the wait for health, or for the object to go, began, and startedBy the commit that caused it.
	waitingSince time.Time
	startedBy    string
}

// outcome is where a pass has got with one object.
type outcome struct {
	place
	*record
	want   *declared // nil for a removal
	have   *live
	mirror *mirror

	actuation kpt.Progress
	problem   *problem
	// heldBy says why a request is Pending.
	heldBy string
	// soon is set where the wait is expected to end by itself, and timedOut where it has not.
	soon, timedOut bool
}

func (p *pass) newOutcome(at place, want *declared) *outcome {
	goal := ""
	if want != nil {
		goal = want.hash
	}
	r := p.records[at.id]
	if r == nil || r.goal != goal {
		r = &record{goal: goal}
		p.records[at.id] = r
	}
	o := &outcome{place: at, record: r, want: want, actuation: kpt.Pending}
	p.outcomes[at.id] = o
	return o
}

// drop forgets an object that has gone, or is no longer this Sync's.
func (p *pass) drop(id inventory.ID) {
	delete(p.outcomes, id)
	delete(p.records, id)
	p.group.remove(id)
}

func (p *pass) sortedOutcomes() []*outcome {
	return slices.SortedFunc(maps.Values(p.outcomes), func(a, b *outcome) int { return inventory.Compare(a.id, b.id) })
}

func (o *outcome) skip(why *problem) { o.actuation, o.problem = kpt.Skipped, why }

func (o *outcome) fail(why *problem) { o.actuation, o.problem = kpt.Failed, why }

// failRequest also backs off, so that the events of other objects do not have the request repeated.
func (p *pass) failRequest(o *outcome, doing string, err error) {
	o.fail(o.failed(doing, err))
	o.failure = o.problem
	o.failures++
	o.notBefore = time.Now().Add(p.settings.backoff(o.failures))
}

// due reports whether a request may be sent for the object. If not, its last failure stands.
func (p *pass) due(o *outcome) bool {
	if !p.now.Before(o.notBefore) {
		return true
	}
	if o.failure != nil {
		o.fail(o.failure)
	}
	return false
}

// await keeps the time of an object that is not yet healthy, or not yet gone.
func (p *pass) await(o *outcome) {
	if o.waitingSince.IsZero() {
		o.waitingSince = time.Now()
	}
	deadline := o.waitingSince.Add(p.settings.reconcileTimeout)
	if o.timedOut = !p.now.Before(deadline); !o.timedOut {
		p.comeBack(deadline)
	}
	o.soon = !o.timedOut && !o.have.health.NeedsPerson
}

// awaited reports whether the object has been applied and is not healthy, or is to go and is still there.
func (o *outcome) awaited() bool {
	if o.want == nil {
		return o.have != nil && o.problem == nil
	}
	return o.actuation == kpt.Succeeded && !o.have.health.Current()
}

func (o *outcome) resourceStatus() kpt.ResourceStatus {
	s := kpt.ResourceStatus{Resource: kpt.Resource(o.id), Status: string(kstatus.UnknownStatus), Strategy: kpt.Apply, Actuation: o.actuation}
	if o.want == nil {
		s.Strategy = kpt.Delete
	}
	switch {
	case o.have != nil && o.have.health.Status != "":
		s.Status, s.SourceHash = string(o.have.health.Status), o.have.commit[:min(7, len(o.have.commit))]
	case o.have == nil && o.mirror != nil:
		s.Status = string(kstatus.NotFoundStatus)
	}
	switch {
	case o.actuation == kpt.Failed || o.actuation == kpt.Skipped:
		s.Reconcile = kpt.Skipped
	case o.actuation == kpt.Succeeded && !o.awaited():
		s.Reconcile = kpt.Succeeded
	case o.actuation == kpt.Succeeded && o.have.health.Status == kstatus.FailedStatus:
		s.Reconcile = kpt.Failed
	case o.timedOut:
		s.Reconcile = kpt.Timeout
	default:
		s.Reconcile = kpt.Pending
	}
	return s
}
