package state

import (
	"slices"
	"strings"
	"time"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
)

// Set is a set of keys.
type Set[K comparable] map[K]struct{}

// Add puts k in the set.
func (s Set[K]) Add(k K) { s[k] = struct{}{} }

// Has reports whether k is in the set.
func (s Set[K]) Has(k K) bool {
	_, ok := s[k]
	return ok
}

// Query lists the objects to read into a Snapshot.
type Query struct {
	Topics   map[string]TopicQuery
	ACLs     Set[ACLScope]
	Subjects map[string]SubjectQuery
	Objects  Set[Key]
	// Drafts has what is declared of those of Objects that their server checks.
	Drafts map[Key]Draft
	// Holders are principals, for all the Objects in the name of each.
	Holders  Set[string]
	Users    Set[string]
	Bindings Set[BindingScope]
	// Positions has, for each, a time to look up in the topic, or zero.
	Positions map[Subscription]time.Time
	// Reassigns asks for all that a move needs, of the topics whose replication factor differs.
	Reassigns bool
	Throttles ThrottleQuery
	Openness  bool
	// AllTopics asks for the layout of every topic, declared or not, and whether these are hidden.
	AllTopics *Suspects
	// Inherited asks for Heirs, with these config keys.
	Inherited []string
	// ReadBack marks a query that only looks for written values, so that
	// readers skip what only planning needs.
	ReadBack bool
}

// TopicQuery says what to read of one topic.
type TopicQuery struct {
	Keys []string
	// Context has the other keys that a change of these is judged by. They come in the same request.
	Context []string
	// Inherited asks what the keys would be without their overrides.
	Inherited bool
	// The wanted layout, or 0. Where the topic differs, the reader looks for a move in progress.
	Partitions        int32
	ReplicationFactor int32
}

// NewQuery returns a query for nothing.
func NewQuery() *Query {
	return &Query{
		Topics: map[string]TopicQuery{}, ACLs: Set[ACLScope]{}, Subjects: map[string]SubjectQuery{},
		Objects: Set[Key]{}, Drafts: map[Key]Draft{}, Holders: Set[string]{}, Users: Set[string]{}, Bindings: Set[BindingScope]{},
		Positions: map[Subscription]time.Time{},
	}
}

// Empty reports whether q asks for nothing.
func (q *Query) Empty() bool {
	return len(q.Topics)+len(q.ACLs)+len(q.Subjects)+len(q.Objects)+len(q.Users)+len(q.Bindings)+len(q.Positions) == 0
}

// Topic asks for what t declares.
func (q *Query) Topic(t TopicSpec) {
	tq := q.Topics[t.Name]
	for key := range t.Config {
		tq.Keys = append(tq.Keys, key)
	}
	tq.Keys = append(tq.Keys, t.Unset...)
	slices.Sort(tq.Keys)
	tq.Keys = slices.Compact(tq.Keys)
	tq.Inherited = tq.Inherited || len(t.Unset) > 0
	tq.Partitions = max(tq.Partitions, t.Partitions)
	if !t.Ignores(api.FieldReplicationFactor) {
		tq.ReplicationFactor = max(tq.ReplicationFactor, t.ReplicationFactor)
	}
	q.Topics[t.Name] = tq
}

// object asks for a declared object of a family that stands alone. One that is to go needs no checking.
func (q *Query) object(c Claim[Object]) {
	q.Objects.Add(c.Want.Key())
	if draft, ok := c.Want.(Draft); ok && c.Owner.Standing == Active {
		q.Drafts[draft.Key()] = draft
	}
}

// Of returns what q asks of one server.
func (q *Query) Of(server Server) *Query {
	own := NewQuery()
	own.ReadBack = q.ReadBack
	for key := range q.Objects {
		if remote, ok := key.(Remote); ok && remote.Server() == server {
			own.Objects.Add(key)
			if draft := q.Drafts[key]; draft != nil {
				own.Drafts[key] = draft
			}
		}
	}
	return own
}

// ACL asks for every ACL in a's scope.
func (q *Query) ACL(a ACL) { q.ACLs.Add(a.Scope()) }

// User asks for all credentials of u.
func (q *Query) User(u UserSpec) {
	q.Users.Add(u.Name)
	if u.RevokeAll {
		q.ACLs.Add(ACLScope{Principal: u.Principal()})
		q.Holders.Add(u.Principal())
	}
}

// Binding asks for every binding in b's scope.
func (q *Query) Binding(b Binding) { q.Bindings.Add(b.Scope()) }

// application asks for all of a principal's grants and, if it is leaving, for whatever else is in its name.
func (q *Query) application(a Application, leaving bool) {
	if a.ACLs {
		q.ACLs.Add(ACLScope{Principal: a.Principal})
	}
	q.roles(a)
	if !leaving {
		return
	}
	q.Holders.Add(a.Principal)
	if name, isUser := strings.CutPrefix(a.Principal, "User:"); isUser {
		q.Users.Add(name)
	}
}

func (q *Query) roles(a Application) {
	for _, scope := range a.RoleScopes() {
		q.Bindings.Add(scope)
	}
}

// request asks for an ACL's scope. That of a binding is among its application's roles.
func (q *Query) request(r Request) {
	if r.ACL != (ACL{}) {
		q.ACL(r.ACL)
	}
}
