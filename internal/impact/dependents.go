package impact

import (
	"cmp"
	"slices"
	"strings"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/impact/usage"
	"github.com/sluice-gitops/sluice/internal/state"
)

// findClients lists the groups and writes that may depend on what is lost. It returns why there may be more.
func (n *narrowing) findClients(e *evidence, f *finding) (unknown error) {
	if !n.consumers && !n.producers {
		return nil
	}
	if len(n.topics) > 0 && !single(n.edit.grants[0].Resource) {
		unknown = e.topicNamesErr
	}
	var logs []*usage.Log
	for _, topic := range n.topics {
		reading := e.logs.Get(topic)
		if unknown = cmp.Or(unknown, reading.Err); reading.Presence == state.Present {
			logs = append(logs, reading.Value)
		}
	}
	for _, log := range logs {
		if n.producers && n.stopsWriting(log) {
			if writes, recent := e.writing(log); recent {
				f.Producers = append(f.Producers, writes)
			}
			unknown = cmp.Or(unknown, log.WritesErr)
		}
	}
	if !n.consumers {
		return unknown
	}
	for _, g := range e.groups.All {
		if g.Live() && n.stopsGroup(e, g, g.Hosts, logs) {
			f.Groups = append(f.Groups, groupImpact(g, 0))
		}
	}
	return cmp.Or(unknown, e.groupsErr(func(g *usage.Group) bool { return n.stopsGroup(e, g, nil, logs) }))
}

// stops reports whether the change ends a use of a resource. Each use also takes Describe.
func (n *narrowing) stops(s *standing, host string, use api.Operation, resource state.Pattern) bool {
	return n.closes && n.covers(resource) ||
		n.takes(s, host, use, resource) || n.takes(s, host, api.OpDescribe, resource) && s.may(host, use, resource)
}

func (n *narrowing) stopsWriting(log *usage.Log) bool {
	for _, s := range n.standings {
		if slices.ContainsFunc(s.hosts(), func(host string) bool { return n.stops(s, host, api.OpWrite, state.TopicPattern(log.Name)) }) {
			return true
		}
	}
	return n.closes
}

// stopsGroup reports whether a principal that may be behind a group loses the group, or a topic that it reads.
// Without hosts, the group could not be read, and may have any host and topic.
func (n *narrowing) stopsGroup(e *evidence, g *usage.Group, hosts []string, logs []*usage.Log) bool {
	group := state.Pattern{Type: api.ResourceGroup, Name: g.Name, PatternType: api.Literal}
	var used []state.Pattern
	if n.covers(group) {
		used = append(used, group)
	}
	for _, log := range logs {
		if hosts == nil || g.Reads(log.TopicRef) {
			used = append(used, state.TopicPattern(log.Name))
		}
	}
	if len(used) == 0 || n.closes {
		return len(used) > 0
	}
	named, principals := e.grants.named(group), []string{n.edit.principal()}
	if n.edit.principal() == state.AnyPrincipal {
		principals = append(principals, named...)
		for _, l := range n.losses {
			principals = append(principals, l.principal)
		}
	}
	// Where something other than ACLs lets the members in, they may be anyone.
	anyone := len(named) == 0 || e.grants.withRoles || !strings.HasPrefix(n.edit.principal(), "User:")
	for _, principal := range principals {
		s, from := n.standing(e, principal), hosts
		if from == nil {
			from = s.hosts()
		}
		for _, host := range from {
			if (anyone || s.may(host, api.OpRead, group)) &&
				slices.ContainsFunc(used, func(resource state.Pattern) bool { return n.stops(s, host, api.OpRead, resource) }) {
				return true
			}
		}
	}
	return false
}
