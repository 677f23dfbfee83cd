package impact

import (
	"slices"

	"github.com/sluice-gitops/sluice/internal/state"
)

const widens = "it widens access, and takes no grant away"

// unblocking is the removal of a Deny. Who gains by it is who would lose by its return. It is never breaking.
type unblocking struct{ reverse narrowing }

func (u unblocking) prepare(g *groundwork) {
	topicNames := g.topicNames
	u.reverse.prepare(g)
	g.topicNames = topicNames // no client is looked for
}

func (unblocking) ask(*evidence, *questions) {}

func (u unblocking) assess(e *evidence, f *finding) {
	n := &u.reverse
	if err := n.grantsErr(e); err != nil {
		f.say("%s; who gains by it is unknown", widens)
		f.unread("the other grants", err)
		return
	}
	n.standings = map[string]*standing{}
	if gains := n.findLosses(e); len(gains) > 0 {
		f.say("it widens access: %s", listed(gains, gainText))
	} else {
		f.say("nobody gains a right by a grant: none gives what it denies, or another Deny stays")
	}
	if on := n.edit.grants[0].Resource; !n.staysCovered(e, on) {
		f.say("no ACL is left on %s, which opens it to all if the brokers set allow.everyone.if.no.acl.found", on)
	}
	if e.grants.withRoles {
		f.infer("roles count only for the principal that the Deny names, and not those that it has through a group")
	}
}

// staysCovered reports whether any ACL covers a resource after the change, and those beside it.
func (n *narrowing) staysCovered(e *evidence, resource state.Pattern) bool {
	stays := func(g grant) bool {
		return g.binding == state.Binding{} && g.Resource.Covers(resource) && !n.others.removed.Has(g) && g != n.edit.grants[0]
	}
	for _, added := range n.others.added {
		if slices.ContainsFunc(added, stays) {
			return true
		}
	}
	return slices.ContainsFunc(e.grants.named(resource), func(principal string) bool {
		return slices.ContainsFunc(e.grants.byPrincipal[principal], stays)
	})
}

// gainText reads like "User:app gains Read and Describe on topic orders".
func gainText(l loss) string {
	who := l.principal
	if who == state.AnyPrincipal {
		who = "everyone"
	}
	return who + " gains " + rightsText(l.entry())
}
