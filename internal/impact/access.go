package impact

import (
	"cmp"
	"slices"
	"strings"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/authz"
	"github.com/sluice-gitops/sluice/internal/impact/usage"
	"github.com/sluice-gitops/sluice/internal/state"
)

// narrowing is the removal of a grant, or a new Deny.
type narrowing struct {
	edit   edit
	others *edits
	// reversed swaps before and after, so that what is found as lost is gained.
	reversed bool

	standings map[string]*standing
	losses    []loss
	// closes is set for the first ACL on a resource, which may be open to all until then.
	closes bool
	// The kinds of client that would notice, and the topics where they might.
	consumers, producers bool
	topics               []string
}

func (n *narrowing) prepare(g *groundwork) {
	g.acls = true
	for _, own := range n.edit.grants {
		g.topicNames = g.topicNames || own.Resource.Type == api.ResourceTopic && !single(own.Resource)
	}
	if b := n.edit.grants[0].binding; b != (state.Binding{}) {
		if g.bindings.Add(b.Scope()); b.ScopeType != api.ScopeKafka {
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
	n.standings = map[string]*standing{}
	n.losses = n.findLosses(e)
	patterns := state.Set[state.Pattern]{}
	for _, l := range n.losses {
		patterns.Add(l.resource)
		for _, op := range l.operations {
			n.consumers = n.consumers || slices.Contains(l.serves(op), api.OpRead)
			n.producers = n.producers || slices.Contains(l.serves(op), api.OpWrite)
		}
	}
	if r := n.edit.grants[0].Resource; n.edit.adds && len(n.losses) == 0 && len(e.grants.named(r)) == 0 {
		patterns.Add(r)
		n.closes, n.producers = true, r.Type == api.ResourceTopic
		n.consumers = n.producers || r.Type == api.ResourceGroup
	}
	for pattern := range patterns {
		n.topics = append(n.topics, e.topicsIn(pattern)...)
	}
	slices.Sort(n.topics)
	n.topics = slices.Compact(n.topics)
	for _, topic := range n.topics {
		q.log(topic, usage.LogQuery{Writes: n.producers})
	}
	q.liveGroups = q.liveGroups || n.consumers
}

// topicsIn returns the topics that a pattern matches. A listing leaves out what sluice may not
// describe, so a made-up name stands for those: asking for it is refused if any could be hidden.
func (e *evidence) topicsIn(p state.Pattern) []string {
	switch {
	case p.Type != api.ResourceTopic:
		return nil
	case single(p):
		return []string{p.Name}
	}
	matching := slices.DeleteFunc(slices.Clone(e.topicNames), func(name string) bool { return !p.Covers(state.TopicPattern(name)) })
	return append(matching, strings.TrimSuffix(p.Name, state.AnyName)+"any-name")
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
	unknown := n.findClients(e, f)
	used := len(f.Groups)+len(f.Producers) > 0
	what, untraced := listed(f.Losses, lossText), n.untraced(e)
	switch {
	case n.closes && (used || unknown != nil):
		f.breaks("it may shut out every client without a grant: this is the first ACL on %s, "+
			"which is open to all until then if the brokers set allow.everyone.if.no.acl.found", n.edit.grants[0].Resource)
	case len(n.losses) == 0:
		f.say("%s", n.whyHarmless(e))
		return
	case used:
		f.breaks("it takes away access that seems to be in use: %s", what)
	case unknown != nil || len(untraced) > 0:
		f.breaks("it takes away access whose use is unknown: %s", what)
	default:
		f.say("%s", what)
	}
	n.tellClients(f, unknown)
	if len(untraced) > 0 {
		f.say("Kafka does not show who uses %s", joined(untraced))
		f.untraceable("who uses " + joined(untraced))
	}
	if e.grants.withRoles {
		f.infer("a role counts for what Confluent predefines for it, and roles that a user has through a group are not seen")
	}
}

// whyHarmless explains a change by which nobody loses a right.
func (n *narrowing) whyHarmless(e *evidence) string {
	own, s := n.edit.grants[0], n.standing(e, n.edit.principal())
	for _, op := range authz.Operations(own.Resource.Type, own.Operation) {
		r := s.request(own.Host, op, own.Resource)
		if i := slices.IndexFunc(s.kept, func(g grant) bool { return authz.Matches(g.ACL, r) }); authz.Matches(own.ACL, r) && authz.Allows(s.after, r) {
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

func (n *narrowing) tellClients(f *finding, unknown error) {
	if count := len(f.Groups); count > 0 {
		f.say("%s may depend on it (inferred from grants and hosts, as Kafka names no principals): %s", counted(count, "live group"), groupNames(f.Groups))
	} else if n.consumers && unknown == nil {
		f.say("no live group depends on it, though a consumer that is stopped or has no group would not show")
	}
	if len(f.Producers) > 0 {
		f.say("writes of the last 24 hours may depend on it (Kafka does not say whose they are): %s", writeNames(f.Producers))
	} else if n.producers && unknown == nil {
		f.say("nothing was written there in the last 24 hours")
	}
	if unknown != nil {
		f.unread("the clients that use it", unknown)
	}
	if n.consumers {
		f.infer("Kafka names no principals: a live group counts if the principal may join it from a member's host")
	}
	if n.producers {
		f.infer("Kafka names no principals: any write of the last 24 hours counts, going by record timestamps and the producers that brokers remember")
	}
}
