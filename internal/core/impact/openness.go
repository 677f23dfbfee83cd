package impact

import (
	"slices"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/core/plan"
	"github.com/sluice-gitops/sluice/internal/domain/authz"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/domain/usage"
)

// plainRisk returns the risk that a change would have on brokers that let nobody in without an ACL.
func plainRisk(change plan.Change) plan.Risk {
	switch c := change.(type) {
	case plan.CreateACL:
		return plan.CreateACL{ACL: c.ACL}.Risk()
	case plan.DeleteACL:
		return plan.DeleteACL{ACL: c.ACL}.Risk()
	}
	return change.Risk()
}

// closing adds to the judge of a new ACL that it may be the first on a resource that is open to all.
type closing struct {
	judge
	change plan.CreateACL
	others *edits

	// everyone is what those without a grant of their own keep.
	everyone *standing
	clients  clients
	// unreadable are the topics that they can no longer read.
	unreadable spans
}

func (c *closing) prepare(g *groundwork) {
	c.judge.prepare(g)
	g.principals = append(g.principals, c.change.ACL.Principal)
}

func (c *closing) ask(e *evidence, q *questions) {
	c.judge.ask(e, q)
	on := c.change.ACL.Resource
	if e.grants.aclsErr != nil || !e.grants.bare(on) {
		return
	}
	c.everyone = e.grants.standingOf(state.AnyPrincipal, edit{[]grant{{ACL: c.change.ACL}}, true}, c.others, false)
	c.clients = clients{
		consumers: on.Type == api.ResourceTopic || on.Type == api.ResourceGroup, producers: on.Type == api.ResourceTopic,
		patterns: []state.Pattern{on}, listed: !single(on), bare: true,
	}
	c.clients.ask(q, c)
}

// shuts reports whether a resource is open until the change, and an operation on it no longer is.
func (c *closing) shuts(e *evidence, op api.Operation, resource state.Pattern) bool {
	return c.change.ACL.Resource.Covers(resource) && e.grants.bare(resource) && !c.everyone.on(resource).keeps(state.AnyHost, op)
}

func (c *closing) stopped(e *evidence, use api.Operation) spans {
	return c.everyone.topicsWhere(e.traffic, func(r rights) bool { return !r.keeps(state.AnyHost, use) }).without(e.traffic.covered)
}

func (*closing) suspects(_ *evidence, groups positions) positions { return groups }

func (c *closing) stopsGroup(e *evidence, g *usage.Group, topics positions) bool {
	return c.shuts(e, api.OpRead, groupPattern(g)) || c.unreadable.meet(topics)
}

func (c *closing) assess(e *evidence, f *finding) {
	switch on := c.change.ACL.Resource; {
	case e.grants.aclsErr != nil:
		f.breaks("it may take away access that is in use: whether it is the first ACL on %s is unknown", on)
		f.unread("the other grants", e.grants.aclsErr)
	case c.everyone == nil:
		f.say("nobody is shut out: other ACLs cover %s already", on)
	default:
		c.assessFirst(e, f)
	}
	if len(f.reasons) == 0 {
		f.risk = new(plainRisk(c.change))
		if f.risk.Level == plan.Low && c.clients.topics(e.traffic).meet(e.traffic.present) {
			f.risk = &plan.Risk{Level: plan.Medium, Reason: "a first ACL shuts all others out of a topic that exists, though none is seen to use it"}
		}
	}
	// A Deny's own judge would list the same clients again, or say that nobody loses a right.
	if len(f.reasons) == 0 || c.change.ACL.Permission == api.Allow {
		c.judge.assess(e, f)
	}
}

func (c *closing) assessFirst(e *evidence, f *finding) {
	on := c.change.ACL.Resource
	l := loss{rights: c.everyone.on(on), host: state.AnyHost}
	l.operations = slices.DeleteFunc(authz.Operations(on.Type, api.OpAll), func(op api.Operation) bool { return !c.shuts(e, op, on) })
	if len(l.operations) == 0 {
		f.say("nobody is shut out: everyone is granted everything on %s", on)
		return
	}
	lost := "this is the first ACL on " + on.String() + ", so everyone without a grant loses access to it"
	if c.change.First == state.MaybeOpen {
		lost += " if " + state.AllowEveryone + " is true"
	}
	var untraced []string
	if !c.clients.consumers {
		untraced = []string{on.String()}
	}
	f.Losses, c.unreadable = append(f.Losses, l.entry()), c.stopped(e, api.OpRead)
	c.clients.judge(e, f, c, lost, untraced)
	if on == state.TheCluster {
		f.say("that includes the brokers and sluice itself, unless they are super users or have grants")
	}
}

// opening adds to the judge of a removed ACL that it may be the last on a resource, which is then open to all.
type opening struct {
	judge
	change plan.DeleteACL
	others *edits
}

func (o opening) assess(e *evidence, f *finding) {
	switch on := o.change.ACL.Resource; {
	case e.grants.aclsErr != nil:
	case o.staysCovered(e):
		f.risk = new(plainRisk(o.change))
	case o.change.Last == state.Open:
		f.say("no ACL is left on %s, which opens it to everyone", on)
	default:
		f.say("no ACL is left on %s, which opens it to everyone if %s is true", on, state.AllowEveryone)
	}
	o.judge.assess(e, f)
}

// staysCovered reports whether any ACL covers the resource after the change, and those beside it.
func (o opening) staysCovered(e *evidence) bool {
	on := o.change.ACL.Resource
	stays := func(x index) bool {
		for g := range x.covering(on) {
			if g.isACL() && !o.others.removed.Has(*g) {
				return true
			}
		}
		return false
	}
	if _, known := o.others.leaveCovered[on]; !known {
		o.others.leaveCovered[on] = stays(o.others.added.all) || stays(e.grants.all)
	}
	return o.others.leaveCovered[on]
}
