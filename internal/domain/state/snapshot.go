package state

import (
	"errors"
	"maps"
)

// Snapshot is the live state of the objects that a Query named.
type Snapshot struct {
	ClusterID string
	// Self's scopes are among ACLs whenever a scope that concerns it is.
	Self    Self
	Brokers int // live brokers; 0 if not read
	// DefaultReplicas is default.replication.factor; 0 unless it was read for a topic that is to be made with it.
	DefaultReplicas int32
	Topics          Readings[string, Topic]
	// Lookalikes maps an absent topic to an existing one whose name Kafka cannot tell from it.
	Lookalikes map[string]string
	ACLs       Readings[ACLScope, []ACL]
	Subjects   Readings[string, Subject]
	Objects    Readings[Key, Object]
	Held       Readings[Holder, []Object]
	Users      Readings[string, User]
	Bindings   Readings[BindingScope, []Binding]
	Positions  Readings[Subscription, Position]
	Throttles  Throttles
	// Openness is read only for a plan that depends on it.
	Openness Openness
	// AllTopics has every topic that sluice may describe, without its config, and as Unknown those found hidden. It is read only where asked for.
	AllTopics Reading[Readings[string, Topic]]
	// Heirs is read only for a plan that changes a default of topics.
	Heirs Heirs
}

// Heirs are the topics that may inherit a default, with the config keys that were asked for.
type Heirs struct {
	Topics map[string]Topic
	// Complete is set where they are known to be all of the cluster's. Otherwise Err may say why not.
	Complete bool
	Err      error
}

// Update replaces readings with those of a later snapshot.
func (s *Snapshot) Update(later *Snapshot) {
	s.Topics.update(later.Topics)
	s.ACLs.update(later.ACLs)
	s.Subjects.update(later.Subjects)
	s.Objects.update(later.Objects)
	s.Users.update(later.Users)
	s.Bindings.update(later.Bindings)
}

// KnowsAny reports whether any object could be read.
func (s *Snapshot) KnowsAny() bool {
	return s.Topics.knowAny() || s.ACLs.knowAny() || s.Subjects.knowAny() || s.Objects.knowAny() || s.Users.knowAny() || s.Bindings.knowAny() ||
		s.Positions.knowAny()
}

// Presence says whether an object exists. The zero value admits to not knowing.
type Presence int

// The presences.
const (
	Unknown Presence = iota
	Absent
	Present
)

// Reading is the result of reading one object. Err says why it is Unknown.
type Reading[V any] struct {
	Presence Presence
	Value    V
	Err      error
}

// Found is the reading of an object that exists.
func Found[V any](v V) Reading[V] { return Reading[V]{Presence: Present, Value: v} }

// Missing is the reading of an object that is known not to exist.
func Missing[V any]() Reading[V] { return Reading[V]{Presence: Absent} }

// Unreadable is the reading of an object that could not be read.
func Unreadable[V any](err error) Reading[V] { return Reading[V]{Err: err} }

// Readings holds the readings of one kind of object.
type Readings[K comparable, V any] map[K]Reading[V]

// Get returns k's reading. What nobody read is Unknown, never Absent.
func (r Readings[K, V]) Get(k K) Reading[V] {
	reading := r[k]
	if reading.Presence == Unknown && reading.Err == nil {
		reading.Err = errNotRead
	}
	return reading
}

func (r Readings[K, V]) knowAny() bool {
	for _, reading := range r {
		if reading.Presence != Unknown {
			return true
		}
	}
	return false
}

func (r *Readings[K, V]) update(later Readings[K, V]) {
	if *r == nil {
		*r = Readings[K, V]{}
	}
	maps.Copy(*r, later)
}

// AllUnreadable returns readings in which every key that was asked for failed alike.
func AllUnreadable[V any, K comparable, Q any, M ~map[K]Q](asked M, err error) Readings[K, V] {
	readings := make(Readings[K, V], len(asked))
	for key := range asked {
		readings[key] = Unreadable[V](err)
	}
	return readings
}

var errNotRead = errors.New("the server's answer left it out")

// ErrNoAuthorizer is why ACLs cannot be read on a cluster that has none.
var ErrNoAuthorizer = errors.New("the cluster has no authorizer (SECURITY_DISABLED), so it holds no ACLs: " +
	"set authorizer.class.name on the brokers, or declare no access")

// NoAuthorizer reports whether err is ErrNoAuthorizer.
func NoAuthorizer(err error) bool { return errors.Is(err, ErrNoAuthorizer) }

// UncertainError is the failure of a write that may have been carried out all the same.
type UncertainError struct{ Err error }

func (e UncertainError) Error() string { return e.Err.Error() }
func (e UncertainError) Unwrap() error { return e.Err }
