package sync

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	configsync "github.com/sluice-gitops/sluice/api/configsync/v1beta1"
	kpt "github.com/sluice-gitops/sluice/api/kpt/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/inventory"
)

// prune removes the inventory's objects that the current commit does not declare.
func (p *pass) prune(ctx context.Context, sourceSound bool) {
	var leftovers []inventory.ID
	for id := range p.group.entries {
		if p.current.objects[id] == nil {
			leftovers = append(leftovers, id)
		}
	}
	if len(leftovers) == 0 {
		return
	}
	hold := p.whyNotPrune(sourceSound)
	// An object that another Sync is waiting for is handed over, so that moving it between sources destroys nothing.
	doomed, known := p.sortOut(ctx, leftovers, func(id inventory.ID) bool { return p.current.disabled[id] || p.rivals[id].Name != "" })
	if !known {
		hold = unreadable
	}
	p.deleteInOrder(ctx, p.withoutNeeded(doomed), hold)
}

const unreadable = "not deleted while other objects, which may depend on it, cannot be read"

// whyNotPrune returns the reason, if any, why nothing is deleted now. What failed to apply may be the replacement.
func (p *pass) whyNotPrune(sourceSound bool) (why string) {
	if !sourceSound {
		return "not pruned while the source has errors"
	}
	for _, o := range p.outcomes {
		if o.actuation == kpt.Failed {
			return "not pruned while other objects of the commit fail to apply"
		}
		if o.actuation == kpt.Pending && o.soon {
			why = "pruned once the commit is applied"
		}
	}
	return why
}

// sortOut drops from the inventory what is gone or not ours, releases what is to stay, and returns
// what is to be deleted. known is false if an object could not be read.
func (p *pass) sortOut(ctx context.Context, ids []inventory.ID, keep func(inventory.ID) bool) (doomed []*outcome, known bool) {
	known = true
	var reachable []*outcome
	for _, id := range ids {
		o := p.newOutcome(place{id: id}, nil)
		var err error
		switch o.mirror, err = p.cluster.mirrorFor(ctx, id, ""); {
		case errors.Is(err, errUnknownKind), errors.Is(err, errWrongScope):
			p.drop(id)
		case err != nil:
			o.fail(o.failed("listing and watching its kind", err))
			known = false
		default:
			o.version = o.mirror.resource.Version
			reachable = append(reachable, o)
		}
	}
	fate := func(o *outcome) inventory.Fate {
		if o.have == nil {
			return inventory.Forget
		}
		if fate := o.have.Fate(p.id); fate != inventory.Delete || !keep(o.id) {
			return fate
		}
		return inventory.Release
	}
	concurrently(reachable, func(o *outcome) {
		// That a mirror lacks an object proves nothing: it may only have lost its label.
		if o.have = o.mirror.get(o.id); o.have == nil && (o.failure == nil || p.due(o)) {
			p.reread(ctx, o)
		}
		if fate(o) == inventory.Release && p.due(o) {
			p.release(ctx, o)
		}
	})
	for _, o := range reachable {
		switch fate := fate(o); {
		case o.have == nil && o.problem != nil:
			known = false
		case fate == inventory.Forget:
			p.drop(o.id)
		case fate == inventory.Delete:
			doomed = append(doomed, o)
		}
	}
	return doomed, known
}

func (p *pass) reread(ctx context.Context, o *outcome) {
	have, err := p.cluster.read(ctx, o.mirror, o.id)
	if err != nil {
		p.failRequest(o, "reading", err)
		return
	}
	if o.have = have; have != nil {
		o.mirror.refresh(o.id, have)
	}
}

// raceTries is how often a request is repeated at once when the object has changed since it was read.
const raceTries = 3

func (p *pass) release(ctx context.Context, o *outcome) {
	marks := newMarks(p.id, &declared{}, "", "")
	for try := 1; o.have != nil && o.have.Manager == p.id && o.problem == nil; try++ {
		switch released, err := p.cluster.patch(ctx, o.mirror, o.id, types.MergePatchType, marks.patch(o.have, true)); {
		case err == nil:
			o.have = released
			p.log.Info("released", "object", o.id.String())
			return
		case try < raceTries && (apierrors.IsConflict(err) || apierrors.IsNotFound(err)):
			p.reread(ctx, o)
		default:
			p.failRequest(o, "releasing", err)
		}
	}
}

// withoutNeeded keeps the objects that a declared one needs, as it is declared or as it still is.
func (p *pass) withoutNeeded(doomed []*outcome) []*outcome {
	if len(doomed) == 0 {
		return nil
	}
	nodes, staying := nodesOf(doomed), slices.SortedFunc(maps.Keys(p.current.objects), inventory.Compare)
	for _, id := range staying {
		nodes = append(nodes, p.current.objects[id].node)
	}
	asDeclared, users := inventory.NewGraph(nodes), map[inventory.ID]inventory.ID{}
	for _, id := range staying {
		for _, need := range asDeclared.Needs(id) {
			users[need] = id
		}
		if have := p.outcomes[id].have; have != nil && have.Manager == p.id {
			nodes = append(nodes, have.node)
		}
	}
	needed := inventory.NewGraph(nodes).Closure(staying...)
	return slices.DeleteFunc(doomed, func(o *outcome) bool {
		if !needed[o.id] || o.have.terminating() {
			return false
		}
		if user, direct := users[o.id]; direct {
			o.skip(o.problemf(configsync.CodeApply, "not pruned: %s still depends on it; declare it again, or remove that too", user))
		}
		o.heldBy = "not pruned while an object that stays depends on it"
		return true
	})
}

func nodesOf(outcomes []*outcome) []inventory.Node {
	nodes := make([]inventory.Node, len(outcomes))
	for i, o := range outcomes {
		nodes[i] = o.have.node
	}
	return nodes
}

// deleteInOrder deletes each object whose dependents are gone, unless there is a reason to hold them all.
func (p *pass) deleteInOrder(ctx context.Context, doomed []*outcome, hold string) {
	for progress := true; progress; {
		_, held := inventory.NextDeletions(nodesOf(doomed))
		var due []*outcome
		for _, o := range doomed {
			switch first, isHeld := held[o.id]; {
			case o.have.terminating() || o.actuation != kpt.Pending || o.soon:
			case hold != "":
				o.heldBy = hold
			case isHeld:
				o.heldBy = fmt.Sprintf("deleted once %s is gone", first)
			case p.due(o):
				due = append(due, o)
			}
		}
		concurrently(due, func(o *outcome) { p.delete(ctx, o) })
		before := len(doomed)
		doomed = slices.DeleteFunc(doomed, func(o *outcome) bool {
			gone := o.have == nil || o.have.Manager != p.id
			if gone {
				p.drop(o.id)
			}
			return gone
		})
		progress = len(doomed) < before
	}
	for _, o := range doomed {
		if o.have.terminating() {
			o.actuation, o.heldBy = kpt.Succeeded, ""
			p.await(o)
		}
	}
}

func (p *pass) delete(ctx context.Context, o *outcome) {
	switch err := p.cluster.delete(ctx, o.mirror, o.id, o.have); {
	case err == nil:
		p.log.Info("deleted", "object", o.id.String())
		if p.current != nil {
			o.startedBy = p.current.commit
		}
	case !apierrors.IsConflict(err) && !apierrors.IsNotFound(err):
		p.failRequest(o, "deleting", err)
		return
	}
	// If it is still there and not terminating, it has changed, and the next pass judges it afresh.
	if p.reread(ctx, o); o.problem == nil && !o.have.terminating() {
		o.soon, o.heldBy, o.notBefore = true, "deleted in a moment", time.Now().Add(debounce)
	}
}
