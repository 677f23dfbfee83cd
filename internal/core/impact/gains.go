package impact

import (
	"cmp"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/core/plan"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/domain/usage"
)

const widens = "it widens access, and takes no grant away"

// widening is a new Allow or role binding. It is never breaking.
type widening struct {
	edit edit
	risk plan.Risk
}

// many returns the pattern of topics that the grant is on, if it is more than one name.
func (w widening) many() (state.Pattern, bool) {
	on := w.edit.grants[0].Resource
	return on, on.Type == api.ResourceTopic && !single(on)
}

func (w widening) prepare(g *groundwork) {
	if _, many := w.many(); many {
		g.principals = append(g.principals, w.edit.principal()) // other ACLs may hide topics
	}
}

func (w widening) ask(_ *evidence, q *questions) {
	if on, many := w.many(); many {
		q.matching[on] = both(q.matching[on], usage.LogQuery{})
	}
}

func (w widening) assess(e *evidence, f *finding) {
	on, many := w.many()
	if !many {
		if w.risk.Level > plan.Low && len(f.reasons) == 0 {
			f.say(widens)
		}
		return
	}
	reached, err := e.topicsIn(on), cmp.Or(e.topicNamesErr, e.unreadIn(spans{spanOf(e.traffic.topics, on)}), e.grants.aclsErr)
	if len(reached) > 0 {
		f.say("it reaches %s: %s", counted(len(reached), "existing topic"), listedUpTo(maxListed, reached, e.shown))
	}
	switch {
	case err != nil:
		f.say("which %stopics it reaches is unknown", agreeing(min(len(reached), 1), "other ", ""))
		f.unread("the topics that it reaches", err)
	case len(reached) == 0:
		f.say("it reaches no existing topic")
		if w.risk == plan.PrefixRisk && len(f.reasons) == 0 {
			f.risk = &plan.Risk{}
		}
	}
}

// unblocking is the removal of a Deny. Who gains by it is who would lose by its return. It is never breaking.
type unblocking struct{ reverse narrowing }

func (u unblocking) prepare(g *groundwork) { u.reverse.prepare(g) }

func (unblocking) ask(*evidence, *questions) {}

func (u unblocking) assess(e *evidence, f *finding) {
	n := &u.reverse
	if err := n.grantsErr(e); err != nil {
		f.say("%s; who gains by it is unknown", widens)
		f.unread("the other grants", err)
		return
	}
	if gains := n.findLosses(e); len(gains) > 0 {
		f.say("it widens access: %s", listed(gains, gainText))
	} else {
		f.say("nobody gains a right by a grant: none gives what it denies, or another Deny stays")
	}
	if e.grants.withRoles {
		f.infer("roles count only for the principal that the Deny names, and not those that it has through a group")
	}
}

// gainText reads like "User:app gains Read and Describe on topic orders".
func gainText(l loss) string {
	who := l.principal
	if who == state.AnyPrincipal {
		who = "everyone"
	}
	return who + " gains " + rightsText(l.entry())
}
