package impact

import (
	"cmp"
	"slices"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/domain/authz"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/domain/usage"
)

// clients are those who would notice a loss of access: their kinds, and the topics where they might.
type clients struct {
	consumers, producers bool
	patterns             []state.Pattern
	// listed is set where the topics come from a listing, and bare where only those without an ACL count.
	listed, bare bool
	// stopped keeps the dependents, once any are found.
	stopped positions
}

// cut says whom a change cuts off.
type cut interface {
	// stopped returns the topics that some principal can no longer read, or write.
	stopped(e *evidence, use api.Operation) spans
	// suspects may return fewer groups than these, as long as all that the change stops are among them.
	suspects(e *evidence, groups positions) positions
	// stopsGroup reports whether a group's members lose the group, or one of the topics that they read.
	stopsGroup(e *evidence, g *usage.Group, topics positions) bool
}

func (c *clients) ask(q *questions, by cut) {
	var wide []state.Pattern
	for _, p := range c.patterns {
		if p.OneTopic() {
			q.log(p.Name, usage.LogQuery{Extent: c.consumers, Writes: c.producers})
		} else if p.Type == api.ResourceTopic {
			wide, q.matching[p] = append(wide, p), both(q.matching[p], usage.LogQuery{Extent: c.producers, Writes: c.producers})
		}
	}
	q.groups = q.groups || c.consumers
	if !c.consumers || c.producers || len(wide) == 0 {
		return
	}
	// A prefix may reach thousands of topics, whose offsets matter only if no group depends on it.
	q.followUps = append(q.followUps, func(e *evidence, q *questions) {
		if len(c.dependents(e, by)) > 0 {
			return
		}
		for _, p := range wide {
			q.matching[p] = usage.LogQuery{Extent: true}
		}
	})
}

// dependents returns the groups that the change stops.
func (c *clients) dependents(e *evidence, by cut) positions {
	if c.stopped != nil {
		return c.stopped
	}
	for _, i := range by.suspects(e, c.groups(e.traffic)) {
		g := e.groups.All[i]
		if known := g.Err == nil || g.Live() || len(g.Offsets) > 0; known && by.stopsGroup(e, g, e.traffic.read[i]) {
			c.stopped = append(c.stopped, i)
		}
	}
	return c.stopped
}

func (c *clients) topics(t *traffic) spans {
	var all []span
	for _, p := range c.patterns {
		if p.Type == api.ResourceTopic {
			all = append(all, spanOf(t.topics, p))
		}
	}
	if c.bare {
		return union(all).without(t.covered)
	}
	return union(all)
}

func (c *clients) groups(t *traffic) (all positions) {
	if len(c.patterns) == 1 {
		return t.groupsOn(c.patterns[0])
	}
	for _, p := range c.patterns {
		all = append(all, t.groupsOn(p)...)
	}
	return distinct(all)
}

// use is what is known of the clients that a change cuts off. Each text lists topics, and is "" for none.
type use struct {
	writes string
	// unproven says why they may be written to, although no write shows.
	unproven string
	// readable have had records, which a consumer can read without leaving a trace.
	readable string
	unknown  error
}

// find lists in f the groups and writes that may depend on what is lost.
func (c *clients) find(e *evidence, f *finding, by cut) (u use) {
	if !c.consumers && !c.producers {
		return u
	}
	t := e.traffic
	log := func(topic int) *usage.Log { return e.logs[t.topics[topic]].Value }
	topics := c.topics(t)
	if len(topics) > 0 && c.listed {
		u.unknown = e.topicNamesErr
	}
	u.unknown = cmp.Or(u.unknown, e.unreadIn(topics))
	if c.producers {
		stopped := by.stopped(e, api.OpWrite)
		newest, total := t.newest(stopped)
		for _, topic := range newest {
			f.Producers = append(f.Producers, e.writes(log(topic)))
		}
		f.Omitted += int32(total - len(newest))
		u.writes = writeNames(f.Producers, total)
		first, total := stopped.sample(t.unproven)
		u.unproven = listedOf(total, first, func(topic int) string { return e.shown(t.topics[topic]) + " (" + unprovenSilence(log(topic)) + ")" })
		if topic, found := stopped.first(t.writesUnread); found {
			u.unknown = cmp.Or(u.unknown, log(topic).WritesErr)
		}
	}
	if !c.consumers {
		return u
	}
	for _, i := range c.dependents(e, by) {
		f.Groups = append(f.Groups, groupImpact(e.groups.All[i], 0))
	}
	if len(f.Groups) == 0 {
		stopped := by.stopped(e, api.OpRead)
		first, total := stopped.sample(t.readable)
		u.readable = listedOf(total, first, func(topic int) string { return e.shown(t.topics[topic]) })
		if topic, found := stopped.first(t.extentUnread); found {
			u.unknown = cmp.Or(u.unknown, log(topic).ExtentErr)
		}
	}
	// A group that could not be read may read any topic.
	u.unknown = cmp.Or(u.unknown, e.groupsErr(func(g *usage.Group) bool { return by.stopsGroup(e, g, t.present) }))
	return u
}

// judge says who uses what is lost. That is breaking unless it is known that nobody does.
// The use of the untraced operations cannot be known.
func (c *clients) judge(e *evidence, f *finding, by cut, lost string, untraced []string) {
	u := c.find(e, f, by)
	switch {
	case len(f.Groups)+len(f.Producers) > 0:
		f.breaks("it takes away access that seems to be in use: %s", lost)
	case u.unknown != nil || u.unproven != "" || u.readable != "" || len(untraced) > 0:
		f.breaks("it takes away access whose use is unknown: %s", lost)
	default:
		f.say("%s", lost)
	}
	switch count := len(f.Groups); {
	case count > 0:
		f.say("%s may depend on it (inferred from grants and hosts, as Kafka names no principals): %s", counted(count, "group"), groupNames(f.Groups))
	case u.readable != "":
		f.say("no group is seen to depend on it, but a consumer without a group may read %s", u.readable)
		f.untraceable("who reads without a group")
	case c.consumers && u.unknown == nil:
		f.say("no group depends on it, live or stopped")
	}
	switch {
	case len(f.Producers) > 0:
		f.say("writes of the last 24 hours may depend on it (Kafka does not say whose they are): %s", u.writes)
	case u.unproven != "":
		f.say("producers may still write to %s", u.unproven)
		f.untraceable("when a record with a producer's timestamp, or one that is gone, was written")
	case c.producers && u.unknown == nil:
		f.say("no write of the last 24 hours depends on it")
	}
	if len(untraced) > 0 {
		f.say("Kafka does not show who uses %s", joined(untraced))
		f.untraceable("who uses " + joined(untraced))
	}
	if u.unknown != nil {
		f.unread("the clients that use it", u.unknown)
	}
	if c.consumers {
		f.infer("Kafka names no principals: a group counts if the principal may join it from a member's host, or from any once it has stopped")
	}
	if c.producers {
		f.infer("Kafka names no principals: any write of the last 24 hours counts, going by record timestamps and the producers that brokers remember")
	}
}

func groupPattern(g *usage.Group) state.Pattern {
	return state.Pattern{Type: api.ResourceGroup, Name: g.Name, PatternType: api.Literal}
}

func (n *narrowing) stopped(e *evidence, use api.Operation) spans {
	var all []span
	for _, principal := range n.principals {
		s := n.standing(e, principal)
		all = append(all, s.topicsWhere(e.traffic, func(r rights) bool {
			return slices.ContainsFunc(s.hosts, func(host string) bool { return r.stops(host, use) })
		})...)
	}
	return union(all)
}

// suspects returns the groups that the principal could join, where those are known and fewer.
func (n *narrowing) suspects(e *evidence, groups positions) positions {
	principal, t := n.edit.principal(), e.traffic
	if principal == state.AnyPrincipal || e.grants.incomplete(principal) || len(t.bareGroups) >= len(groups) {
		return groups
	}
	joinable, left := slices.Clone(t.bareGroups), len(groups)-len(t.bareGroups)
	note := func(p state.Pattern) bool {
		s := spanOf(t.groups, p)
		if left -= 1 + s.to - s.from; left > 0 && p.Type == api.ResourceGroup {
			joinable = append(joinable, t.groupsOn(p)...)
		}
		return left > 0
	}
	anyGroup := state.Pattern{Type: api.ResourceGroup, Name: state.AnyName, PatternType: api.Literal}
	for _, name := range []string{principal, state.AnyPrincipal} {
		for g := range e.grants.byPrincipal[name].overlapping(anyGroup) {
			if !note(g.Resource) {
				return groups
			}
		}
	}
	// A lagging broker may not list what the plan removes.
	if slices.ContainsFunc(n.edit.grants, func(g grant) bool { return g.Resource.Type == api.ResourceGroup && !note(g.Resource) }) {
		return groups
	}
	return distinct(joinable)
}

func (n *narrowing) stopsGroup(e *evidence, g *usage.Group, topics positions) bool {
	group := groupPattern(g)
	// Where something other than ACLs lets the members in, they may be anyone.
	anyone := e.grants.bare(group) || e.grants.incomplete(n.edit.principal())
	stopped := func(principal string) bool {
		s, from := n.standing(e, principal), g.Hosts
		joining := s.on(group)
		if !g.Live() {
			from = slices.Concat(s.hosts, authz.Hosts(slices.Concat(joining.before, joining.after))[1:])
		}
		return slices.ContainsFunc(from, func(host string) bool {
			return (anyone || joining.may(host, api.OpRead)) && (joining.stops(host, api.OpRead) || s.unreadableFrom(e.traffic, host).meet(topics))
		})
	}
	if n.edit.principal() == state.AnyPrincipal && slices.ContainsFunc(principalsOf(e.grants.all.covering(group)), stopped) {
		return true
	}
	return slices.ContainsFunc(n.principals, stopped)
}

// unreadableFrom returns the topics that the principal can no longer read from an address.
func (s *standing) unreadableFrom(t *traffic, address string) spans {
	host := s.hostFor(address)
	if s.unreadable == nil {
		s.unreadable = map[string]spans{}
	}
	if _, known := s.unreadable[host]; !known {
		s.unreadable[host] = s.topicsWhere(t, func(r rights) bool { return r.stops(host, api.OpRead) })
	}
	return s.unreadable[host]
}
