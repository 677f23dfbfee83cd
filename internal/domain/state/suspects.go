package state

import (
	"maps"
	"slices"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
)

// AnyTopic stands, after a prefix, for the topics there that no ACL names. Asking for it is refused if a listing would leave them out.
const AnyTopic = "sluice.probe.of.any.topic"

// Suspects are the names and prefixes under which a listing may lack topics.
type Suspects struct{ Unlisted, Prefixes Set[string] }

// SuspectsIn returns those of the ACLs that matter, or of all for nil. A Deny hides a topic whatever
// is allowed, and where everyone may use a topic without ACLs, so does an Allow for someone else.
func SuspectsIn(acls []ACL, listed Readings[string, Topic], matters func(ACL) bool) Suspects {
	s := Suspects{Set[string]{}, Set[string]{}}
	for _, acl := range acls {
		on := acl.Resource
		switch _, shown := listed[on.Name]; {
		case on.Type != api.ResourceTopic || on.Wildcard() || matters != nil && !matters(acl):
		case on.PatternType == api.Prefixed:
			s.Prefixes.Add(on.Name)
		case !shown:
			s.Unlisted.Add(on.Name)
		}
	}
	return s
}

// Names returns the topics to ask for, sorted.
func (s Suspects) Names() []string {
	names := slices.Collect(maps.Keys(s.Unlisted))
	for prefix := range s.Prefixes {
		names = append(names, prefix+AnyTopic)
	}
	slices.Sort(names)
	return names
}
