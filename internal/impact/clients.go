package impact

import (
	"cmp"
	"slices"
	"strings"
	"time"

	ops "github.com/sluice-gitops/sluice/api/ops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/impact/usage"
)

// recently is how long a write counts as use. Brokers remember a producer for as long, by default.
const recently = 24 * time.Hour

func groupImpact(g *usage.Group, unread int64) ops.GroupImpact {
	name := clip(g.Name, maxName)
	if g.Hidden {
		name = hiddenName
	}
	return ops.GroupImpact{Name: name, Type: g.Type, Members: int32(len(g.Hosts)), Unread: unread}
}

// groupNames reads like "billing (2 members, 40 unread) and audit (no members)".
func groupNames(groups []ops.GroupImpact) string {
	slices.SortFunc(groups, worstFirst)
	return listed(groups, func(g ops.GroupImpact) string {
		notes := []string{counted(g.Members, "member")}
		if g.Members == 0 {
			notes[0] = "no members"
		}
		if g.Type != usage.Classic && g.Type != usage.Consumer {
			notes = slices.Insert(notes, 0, g.Type+" group")
		}
		if g.Unread > 0 {
			notes = append(notes, grouped(g.Unread)+" unread")
		}
		return g.Name + " (" + strings.Join(notes, ", ") + ")"
	})
}

// readers returns the groups that read a topic, or have offsets in it.
func (e *evidence) readers(log *usage.Log) []*usage.Group {
	var readers []*usage.Group
	for _, g := range e.groups.All {
		if g.Position(log.TopicRef) != nil || g.Reads(log.TopicRef) {
			readers = append(readers, g)
		}
	}
	return readers
}

// groupsErr says why some group, of those that matter, is not known.
func (e *evidence) groupsErr(matters func(*usage.Group) bool) error {
	err := e.groups.Err
	for _, g := range e.groups.All {
		if err == nil && g.Err != nil && (matters == nil || matters(g)) {
			err = g.Err
		}
	}
	return err
}

// writing returns the recent writes to a topic, if there are any.
func (e *evidence) writing(log *usage.Log) (ops.ProducerImpact, bool) {
	p := ops.ProducerImpact{Topic: log.Name, Count: int32(len(log.Producers))}
	if !log.LastWrite.IsZero() {
		p.LastWrite = log.LastWrite.UTC().Format(time.RFC3339)
	}
	return p, p.Count > 0 || log.LastWrite.After(e.now.Add(-recently))
}

// writeNames reads like "orders (2 producers, newest record 2026-01-02T15:04:05Z)".
func writeNames(writes []ops.ProducerImpact) string {
	slices.SortFunc(writes, func(a, b ops.ProducerImpact) int {
		return cmp.Or(cmp.Compare(b.LastWrite, a.LastWrite), cmp.Compare(a.Topic, b.Topic))
	})
	return listed(writes, func(p ops.ProducerImpact) string {
		var notes []string
		if p.Count > 0 {
			notes = append(notes, counted(p.Count, "producer"))
		}
		if p.LastWrite != "" {
			notes = append(notes, "newest record "+p.LastWrite)
		}
		return p.Topic + " (" + strings.Join(notes, ", ") + ")"
	})
}
