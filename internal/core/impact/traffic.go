package impact

import (
	"cmp"
	"maps"
	"slices"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/domain/usage"
)

// traffic arranges the logs and groups by name, once for all changes.
type traffic struct {
	// topics are those that were asked for, and groups the names of evidence.groups.All.
	topics, groups []string

	// Of the topics: those that exist, that show a recent write, that may have had one, and that have had records.
	present, writing, unproven, readable positions
	// Of the topics: those of which nothing, the writes or the offsets are not known.
	unread, writesUnread, extentUnread positions
	// lastWrite has the second of each topic's newest record.
	lastWrite []int64
	// covered are the topics that some ACL is on.
	covered spans

	// Of the groups: those that could not be read, and that no ACL is on.
	unreadGroups, bareGroups positions
	// readers has the groups of each topic, and read the existing topics of each group.
	readers, read []positions
	readersIn     map[span]positions
}

// arrange takes the topics sorted.
func (e *evidence) arrange(topics []string) {
	t := &traffic{topics: topics, readersIn: map[span]positions{}}
	e.traffic, t.readers, t.lastWrite = t, make([]positions, len(t.topics)), make([]int64, len(t.topics))
	byID := make(map[state.TopicID]int, len(t.topics))
	for i, name := range t.topics {
		note := func(list *positions, holds bool) {
			if holds {
				*list = append(*list, i)
			}
		}
		reading := e.logs.Get(name)
		note(&t.unread, reading.Err != nil)
		if log := reading.Value; reading.Presence == state.Present {
			byID[log.ID], t.lastWrite[i] = i, log.LastWrite.Unix()
			note(&t.present, true)
			note(&t.writing, e.recent(log))
			note(&t.unproven, !e.recent(log) && log.WritesErr == nil && unprovenSilence(log) != "")
			note(&t.readable, log.Written())
			note(&t.writesUnread, log.WritesErr != nil)
			note(&t.extentUnread, log.ExtentErr != nil)
		}
	}
	var covered []span
	for g := range e.grants.all.overlapping(state.TopicPattern(state.AnyName)) {
		if g.isACL() {
			covered = append(covered, spanOf(t.topics, g.Resource))
		}
	}
	t.covered = union(covered)

	e.groups.All = slices.SortedFunc(slices.Values(e.groups.All), func(a, b *usage.Group) int { return cmp.Compare(a.Name, b.Name) })
	for i, g := range e.groups.All {
		refs := slices.Collect(maps.Keys(g.Offsets))
		for _, name := range g.Topics {
			refs = append(refs, state.TopicRef{Name: name})
		}
		var read positions
		for _, ref := range refs {
			topic, wanted := byID[ref.ID]
			if ref.Name != "" {
				topic, wanted = slices.BinarySearch(t.topics, ref.Name)
			}
			if wanted {
				read = append(read, topic)
			}
		}
		read = distinct(read)
		for _, topic := range read {
			t.readers[topic] = append(t.readers[topic], i)
		}
		t.groups = append(t.groups, g.Name)
		t.read = append(t.read, slices.DeleteFunc(read, func(topic int) bool { return !spans{{topic, topic + 1}}.meet(t.present) }))
		if g.Err != nil {
			t.unreadGroups = append(t.unreadGroups, i)
		}
		if e.grants.bare(groupPattern(g)) {
			t.bareGroups = append(t.bareGroups, i)
		}
	}
}

// unreadIn says why nothing is known of one of the topics, or returns nil.
func (e *evidence) unreadIn(topics spans) error {
	if topic, found := topics.first(e.traffic.unread); found {
		return e.logs.Get(e.traffic.topics[topic]).Err
	}
	return nil
}

func distinct(list positions) positions {
	slices.Sort(list)
	return slices.Compact(list)
}

// groupsOn returns the groups that a pattern matches, or that read a topic which it matches.
func (t *traffic) groupsOn(p state.Pattern) (groups positions) {
	if p.Type == api.ResourceGroup {
		for s := spanOf(t.groups, p); s.from < s.to; s.from++ {
			groups = append(groups, s.from)
		}
	} else if s := spanOf(t.topics, p); p.Type == api.ResourceTopic {
		if _, known := t.readersIn[s]; !known {
			t.readersIn[s] = slices.Clip(distinct(slices.Concat(t.readers[s.from:s.to]...)))
		}
		groups = t.readersIn[s]
	}
	return groups
}

// newest counts the topics that show a recent write, and returns as many as an impact lists.
func (t *traffic) newest(among spans) (topics []int, total int) {
	for _, s := range among {
		writing := t.writing.in(s)
		total += len(writing)
		for _, topic := range writing {
			i := len(topics)
			for i > 0 && t.lastWrite[topics[i-1]] < t.lastWrite[topic] {
				i--
			}
			if i < maxListed {
				topics = slices.Insert(topics[:min(len(topics), maxListed-1)], i, topic)
			}
		}
	}
	return topics, total
}
