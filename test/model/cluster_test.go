package model_test

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"sync"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/engine"
	"github.com/sluice-gitops/sluice/internal/state"
)

// cluster is what a history runs on. Facts and Edit are the test's own way in, beside sluice's.
type cluster interface {
	engine.Reader
	writers
	Facts() facts
	Edit(edit)
}

type kind string

const (
	topic      kind = "topic" // its value is the topic's ID
	partitions kind = "partitions"
	config     kind = "config"
	level      kind = "level"
	limit      kind = "limit"
	credential kind = "credential"
	acl        kind = "acl"
	binding    kind = "binding"
)

// object is the smallest thing that can change.
type object struct {
	kind kind
	// name is a topic's, a subject's, or else a principal.
	name, key string
	acl       state.ACL
	binding   state.Binding
}

func aclObject(a state.ACL) object { return object{kind: acl, name: a.Principal, acl: a} }

func bindingObject(b state.Binding) object {
	return object{kind: binding, name: b.Principal, binding: b}
}

func (o object) grant() bool   { return o.kind == acl || o.kind == binding }
func (o object) ofTopic() bool { return o.kind == topic || o.kind == partitions || o.kind == config }
func (o object) topic() object { return object{kind: topic, name: o.name} }

func (o object) String() string {
	switch o.kind {
	case acl:
		return o.acl.String()
	case binding:
		return o.binding.String()
	default:
		return fmt.Sprintf("%s %s %s", o.kind, o.name, o.key)
	}
}

// facts are the values of all that exists.
type facts map[object]string

// edit gives an object a value, or removes it with "".
type edit struct {
	object
	to string
}

func (e edit) String() string { return fmt.Sprintf("[%s := %q]", e.object, e.to) }

const (
	exists       = "exists" // the value of a grant, and of a topic that has yet to get its ID
	brokerValue  = "5000"
	defaultLevel = string(api.CompatBackward)
	selfName     = "User:sluice"
)

// effective returns an object's value, inherited or not.
func (f facts) effective(o object) string {
	if value, set := f[o]; set {
		return value
	}
	return inherited[o.kind]
}

var inherited = map[kind]string{config: brokerValue, level: defaultLevel}

func number(text string) int32 {
	n, _ := strconv.ParseInt(text, 10, 32) // what is absent counts as 0
	return int32(n)
}

// memory is Kafka, a registry and MDS in a map.
type memory struct {
	translator
	mu    sync.Mutex
	facts facts
	made  byte
}

func newMemory(start facts) *memory {
	m := &memory{facts: maps.Clone(start)}
	m.send = func(_ context.Context, writes []write) []error {
		for _, w := range writes {
			for _, e := range w.edits {
				m.Edit(e)
			}
		}
		return make([]error, len(writes))
	}
	return m
}

func (m *memory) Facts() facts {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.facts)
}

func (m *memory) Edit(e edit) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case e.kind == topic:
		maps.DeleteFunc(m.facts, func(o object, _ string) bool { return o.ofTopic() && o.name == e.name })
		if m.made++; e.to != "" {
			m.facts[e.object], m.facts[object{kind: partitions, name: e.name}] = state.TopicID{1, m.made}.String(), "1"
		}
	case e.ofTopic() && m.facts[e.topic()] == "":
	case e.to == "":
		delete(m.facts, e.object)
	default:
		m.facts[e.object] = e.to
	}
}

func (m *memory) Read(_ context.Context, q *state.Query, into *state.Snapshot) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f := m.facts
	into.Self = state.Self{Principal: selfName, Mechanism: api.SCRAMSHA512}
	scopes := maps.Clone(q.ACLs)
	for scope := range q.ACLs {
		if into.Self.Concerns(scope) {
			for _, own := range into.Self.Scopes() {
				scopes.Add(own)
			}
		}
	}
	into.Topics = readEach(q.Topics, func(name string) (state.Topic, bool) { return f.readTopic(name, q.Topics[name]) })
	into.Subjects = readEach(q.Subjects, func(name string) (state.Subject, bool) {
		return state.Subject{Level: api.Compatibility(f.effective(object{kind: level, name: name}))}, true
	})
	into.ACLs = readEach(scopes, func(s state.ACLScope) (found []state.ACL, _ bool) {
		for o := range f {
			if o.kind == acl && (s.Principal == "" || s.Principal == o.name) && (s.Resource == state.Pattern{} || s.Resource == o.acl.Resource) {
				found = append(found, o.acl)
			}
		}
		return found, true
	})
	into.Bindings = readEach(q.Bindings, func(s state.BindingScope) (found []state.Binding, _ bool) {
		for o := range f {
			if o.kind == binding && o.binding.Scope() == s {
				found = append(found, o.binding)
			}
		}
		return found, true
	})
	into.Users = readEach(q.Users, func(name string) (state.User, bool) {
		return numbers[api.SCRAMMechanism, int32](f, credential, "User:"+name)
	})
	into.Quotas = readEach(q.Quotas, func(e state.Entity) (state.Limits, bool) { return numbers[api.Limit, float64](f, limit, e.User) })
	into.UserQuotas = readEach(q.UserQuotas, func(principal string) ([]state.Quota, bool) {
		if limits, found := numbers[api.Limit, float64](f, limit, principal); found {
			return []state.Quota{{Entity: state.Entity{User: principal}, Limits: limits}}, true
		}
		return nil, true
	})
}

func (f facts) readTopic(name string, q state.TopicQuery) (state.Topic, bool) {
	id := f[object{kind: topic, name: name}]
	t := state.Topic{
		ID: state.ParseTopicID(id), Partitions: number(f[object{kind: partitions, name: name}]),
		Replicas: state.Replicas{Usual: 1, Min: 1, Max: 1}, Config: map[string]state.ConfigEntry{},
	}
	for _, key := range q.Keys {
		o := object{kind: config, name: name, key: key}
		entry := state.ConfigEntry{Value: f.effective(o), Override: f[o] != ""}
		if q.Inherited {
			entry.Inherited = new(brokerValue)
		}
		t.Config[key] = entry
	}
	return t, id != ""
}

func numbers[K ~string, N int32 | float64](f facts, k kind, name string) (map[K]N, bool) {
	found := map[K]N{}
	for o, value := range f {
		if o.kind == k && o.name == name {
			found[K(o.key)] = N(number(value))
		}
	}
	return found, len(found) > 0
}

func readEach[K comparable, Q, V any, M ~map[K]Q](asked M, read func(K) (V, bool)) state.Readings[K, V] {
	readings := state.Readings[K, V]{}
	for key := range asked {
		readings[key] = state.Missing[V]()
		if value, found := read(key); found {
			readings[key] = state.Found(value)
		}
	}
	return readings
}
