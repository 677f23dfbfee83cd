package state

import (
	"iter"
	"slices"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/domain/topicconfig"
)

// Claim is what one resource wants of one Kafka object.
type Claim[V any] struct {
	Owner *Owner
	Want  V
	Field string // where the manifest says so
}

// Claims is everything declared for one Kafka cluster.
type Claims struct {
	Rules  Rules
	Owners []*Owner
	Topics []Claim[TopicSpec]
	ACLs   []Claim[ACL]
	// Exclusives are the topics on which every Allow ACL is in scope.
	Exclusives   []Claim[Pattern]
	Sharings     []Claim[Sharing]
	Applications []Claim[Application]
	// Requests are taken out of ACLs and Bindings when the claims of all resources are put together.
	Requests []Claim[Request]
	Subjects []Claim[SubjectSpec]
	Users    []Claim[UserSpec]
	Bindings []Claim[Binding]
	// Objects are those of the families that stand alone.
	Objects []Claim[Object]
	// Resets come from a command, never from a manifest.
	Resets []Claim[OffsetReset]
	// Undo is empty unless the run knows the claims before an edit.
	Undo Undo
}

// Query returns what has to be read to plan these claims, and no more.
func (c *Claims) Query() *Query {
	q := NewQuery()
	q.Topics, q.ACLs = make(map[string]TopicQuery, acting(c.Topics)), make(Set[ACLScope], acting(c.ACLs)*2/3)
	c.ask(q, (*Owner).Acts)
	// Roles cannot be listed by topic, so a topic's owner finds only those of the declared applications.
	if slices.ContainsFunc(c.Sharings, func(s Claim[Sharing]) bool { return s.Owner.Acts() }) {
		ask(c.Applications, func(o *Owner) bool { return o.Prefixes != nil }, q.roles)
	}
	for name, t := range q.Topics {
		t.Context = topicconfig.Context(t.Keys...)
		q.Topics[name] = t
	}
	if c.Rules.Reassigns && len(q.Topics) > 0 {
		q.Reassigns, q.Throttles.Rate = true, c.Rules.Throttle
	}
	return q
}

// Ask adds the objects of all claims to q, whatever their owners' standing.
func (c *Claims) Ask(q *Query) { c.ask(q, func(*Owner) bool { return true }) }

func (c *Claims) ask(q *Query, counts func(*Owner) bool) {
	ask(c.Topics, counts, q.Topic)
	ask(c.ACLs, counts, q.ACL)
	ask(c.Exclusives, counts, func(p Pattern) { q.ACLs.Add(ACLScope{Resource: p}) })
	ask(c.Sharings, counts, func(s Sharing) { q.ACLs.Add(ACLScope{Resource: TopicPattern(s.Topic)}) })
	ask(c.Requests, counts, q.request)
	for _, app := range c.Applications {
		if counts(app.Owner) {
			q.application(app.Want, app.Owner.Standing == Deleting)
		}
	}
	ask(c.Subjects, counts, q.Subject)
	for _, object := range c.Objects {
		if counts(object.Owner) {
			q.object(object)
		}
	}
	ask(c.Users, counts, q.User)
	ask(c.Bindings, counts, q.Binding)
	ask(c.Resets, counts, func(r OffsetReset) { q.Positions[r.Subscription] = r.To.Time })
	c.askUndo(q, counts)
}

func acting[V any](claims []Claim[V]) (n int) {
	ask(claims, (*Owner).Acts, func(V) { n++ })
	return n
}

func ask[V any](claims []Claim[V], counts func(*Owner) bool, add func(V)) {
	for _, c := range claims {
		if counts(c.Owner) {
			add(c.Want)
		}
	}
}

// Append adds other's claims to c.
func (c *Claims) Append(other *Claims) {
	c.Owners = append(c.Owners, other.Owners...)
	c.Topics = append(c.Topics, other.Topics...)
	c.ACLs = append(c.ACLs, other.ACLs...)
	c.Exclusives = append(c.Exclusives, other.Exclusives...)
	c.Sharings = append(c.Sharings, other.Sharings...)
	c.Applications = append(c.Applications, other.Applications...)
	c.Subjects = append(c.Subjects, other.Subjects...)
	c.Objects = append(c.Objects, other.Objects...)
	c.Users = append(c.Users, other.Users...)
	c.Bindings = append(c.Bindings, other.Bindings...)
}

// WithinPrefixes returns the claims on names that their owners' prefixes reach.
func (c *Claims) WithinPrefixes() *Claims {
	return &Claims{
		Owners:     c.Owners,
		Topics:     reached(c.Topics, func(t TopicSpec) string { return t.Name }),
		ACLs:       reached(c.ACLs, func(acl ACL) string { return acl.Resource.Name }),
		Exclusives: reached(c.Exclusives, func(p Pattern) string { return p.Name }),
		Sharings:   reached(c.Sharings, func(s Sharing) string { return s.Topic }),
		Subjects:   reached(c.Subjects, func(s SubjectSpec) string { return s.Name }),
		Bindings:   reached(c.Bindings, Binding.PrefixableName),
	}
}

func reached[V any](claims []Claim[V], name func(V) string) []Claim[V] {
	return slices.DeleteFunc(slices.Clone(claims), func(c Claim[V]) bool { return !c.Owner.Reaches(name(c.Want)) })
}

// Borrowed yields, of the claims of one application, the topics that lie outside its prefixes.
func (c *Claims) Borrowed() iter.Seq[string] {
	return func(yield func(string) bool) {
		if len(c.Applications) == 0 {
			return
		}
		owner := c.Applications[0].Owner
		for _, claim := range c.ACLs {
			if on := claim.Want.Resource; on.OneTopic() && !owner.Reaches(on.Name) && !yield(on.Name) {
				return
			}
		}
		for _, claim := range c.Bindings {
			if on := claim.Want.Resource; on.Type == api.RoleTopic && !owner.Reaches(on.Name) && !yield(on.Name) {
				return
			}
		}
	}
}

// Reset empties c, and keeps its room.
func (c *Claims) Reset() {
	*c = Claims{
		Owners: c.Owners[:0], Topics: c.Topics[:0], ACLs: c.ACLs[:0], Exclusives: c.Exclusives[:0],
		Sharings: c.Sharings[:0], Applications: c.Applications[:0],
		Subjects: c.Subjects[:0], Objects: c.Objects[:0], Users: c.Users[:0], Bindings: c.Bindings[:0],
	}
}

// ClaimsBy takes the first claim to each object, but prefers one that this environment does not skip.
func ClaimsBy[V any, K comparable](claims []Claim[V], key func(V) K) map[K]Claim[V] {
	found := make(map[K]Claim[V], len(claims))
	for _, c := range claims {
		if first, taken := found[key(c.Want)]; !taken || first.Owner.Skipped {
			found[key(c.Want)] = c
		}
	}
	return found
}
