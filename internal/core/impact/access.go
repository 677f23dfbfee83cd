package impact

import (
	"cmp"
	"slices"
	"strings"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/core/plan"
	"github.com/sluice-gitops/sluice/internal/domain/authz"
	"github.com/sluice-gitops/sluice/internal/domain/state"
)

// accessJudge returns the judge of a new or removed grant.
func accessJudge(step *plan.Step, e edit, beside *surroundings) judge {
	var own judge
	switch {
	case e.narrows():
		own = &narrowing{edit: e, others: beside.editsWith(step, true)}
	case e.adds:
		own = widening{edit: e, risk: plainRisk(step.Change)}
	default:
		own = unblocking{narrowing{edit: e, others: beside.editsWith(step, false), reversed: true}}
	}
	if c, ok := step.Change.(plan.CreateACL); ok && c.First != state.Closed {
		return &closing{judge: own, change: c, others: beside.editsWith(step, true)}
	}
	if c, ok := step.Change.(plan.DeleteACL); ok && c.Last != state.Closed {
		return opening{judge: own, change: c, others: beside.editsWith(step, e.narrows())}
	}
	return own
}

// narrowing is the removal of a grant, or a new Deny.
type narrowing struct {
	edit   edit
	others *edits
	// reversed swaps before and after, so that what is found as lost is gained.
	reversed bool

	// principals are those who may lose by it.
	principals []string
	standings  map[string]*standing
	losses     []loss
	clients    clients
}

func (n *narrowing) prepare(g *groundwork) {
	g.principals = append(g.principals, n.edit.principal())
	if b := n.edit.grants[0].binding; !n.edit.grants[0].isACL() {
		g.bindings.Add(b.Scope())
		if b.ScopeType != api.ScopeKafka {
			return
		}
	}
	for _, role := range authz.KnownRoles {
		g.bindings.Add(state.BindingScope{Principal: n.edit.principal(), Role: role, ScopeType: api.ScopeKafka})
	}
}

func single(p state.Pattern) bool { return p.PatternType == api.Literal && !p.Wildcard() }

func (n *narrowing) grantsErr(e *evidence) error {
	return cmp.Or(e.grants.aclsErr, e.grants.rolesErr[n.edit.principal()])
}

func (n *narrowing) ask(e *evidence, q *questions) {
	if n.grantsErr(e) != nil {
		return
	}
	n.losses = n.findLosses(e)
	for _, l := range n.losses {
		n.clients.patterns = append(n.clients.patterns, l.resource)
		for _, op := range l.operations {
			n.clients.consumers = n.clients.consumers || slices.Contains(l.serves(op), api.OpRead)
			n.clients.producers = n.clients.producers || slices.Contains(l.serves(op), api.OpWrite)
		}
	}
	slices.SortFunc(n.clients.patterns, widestFirst)
	n.clients.patterns = slices.Compact(n.clients.patterns)
	n.clients.listed = !single(n.edit.grants[0].Resource)
	n.clients.ask(q, n)
}

// topicsIn returns the listed topics that a pattern matches.
func (e *evidence) topicsIn(p state.Pattern) []string {
	s := spanOf(e.topicNames, p)
	return e.topicNames[s.from:s.to]
}

func anyNameIn(p state.Pattern) string {
	return strings.TrimSuffix(p.Name, state.AnyName) + state.AnyTopic
}

func (n *narrowing) assess(e *evidence, f *finding) {
	if err := n.grantsErr(e); err != nil {
		f.breaks("it may take away access that is in use: what %s keeps by other grants is unknown", n.edit.principal())
		f.unread("the other grants", err)
		return
	}
	for _, l := range n.losses {
		f.Losses = append(f.Losses, l.entry())
	}
	if len(n.losses) == 0 {
		f.say("%s", n.whyHarmless(e))
		return
	}
	n.clients.judge(e, f, n, listed(f.Losses, lossText), n.untraced(e))
	if slices.ContainsFunc(n.losses, func(l loss) bool {
		return slices.ContainsFunc(l.hosts, func(host string) bool { return strings.Contains(host, "/") })
	}) {
		f.infer("an address range matches only from Kafka 4.4, so a right that rests on one is not counted as kept")
	}
	if e.grants.withRoles {
		f.infer("a role counts for what Confluent predefines for it, and a user may have any right through a group")
	}
}

// whyHarmless explains a change by which nobody loses a right.
func (n *narrowing) whyHarmless(e *evidence) string {
	own := n.edit.grants[0]
	s := n.standing(e, n.edit.principal()).on(own.Resource)
	slices.SortStableFunc(s.kept, func(a, b *grant) int { return a.Compare(b.ACL) })
	for _, op := range authz.Operations(own.Resource.Type, own.Operation) {
		r := s.request(own.Host, op)
		if i := slices.IndexFunc(s.kept, func(g *grant) bool { return authz.Matches(g.ACL, r) }); authz.Matches(own.ACL, r) && s.keeps(own.Host, op) {
			return "nobody loses a right: " + s.principal + " keeps it through " + s.kept[i].String()
		}
	}
	if n.edit.adds {
		return "nobody loses a right: no grant gives " + s.principal + " what it denies"
	}
	return "nobody loses a right: the grant has no effect now"
}

// untraced returns the lost operations that leave no trace in Kafka, except on a topic that does not exist.
func (n *narrowing) untraced(e *evidence) (names []string) {
	for _, l := range n.losses {
		gone := l.resource.Type == api.ResourceTopic && single(l.resource) && e.logs[l.resource.Name].Presence == state.Absent
		for _, op := range l.operations {
			if len(l.serves(op)) == 0 && (!gone || op == api.OpCreate) {
				names = appendNew(names, string(op))
			}
		}
	}
	return names
}
