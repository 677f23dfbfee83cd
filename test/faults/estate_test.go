package faults

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/proxy"
)

// fact is one line of what Kafka holds.
type fact string

const mechanism = kadm.ScramSha512

func layoutFact(name string, t harness.Topic) fact {
	return fact(fmt.Sprintf("topic %s has %d partitions of %d replicas", name, t.Partitions, t.Replicas))
}

func configFact(name string, t harness.Topic) fact {
	return fact(fmt.Sprintf("topic %s has the configs %v", name, t.Overrides))
}

func topicFacts(name string, t harness.Topic) []fact {
	return []fact{layoutFact(name, t), configFact(name, t)}
}

func quotaFact(entity string, limits harness.Limits) fact {
	return fact(fmt.Sprintf("%s has the quota %v", entity, limits))
}

func credentialFact(credentials harness.Credentials) fact {
	return fact(fmt.Sprintf("the user has the credentials %v", credentials))
}

// estate is a scenario in Kafka, and its judge. The judge reads past the proxy, and shares no code with sluice.
type estate struct {
	*scenario
	// proxy carries all of sluice's requests to Kafka.
	proxy *proxy.Proxy

	admin   *harness.Admin
	initial []fact
	ids     map[string]kadm.TopicID
	records map[string][]string
}

// build makes what exists before the edit, with records that all replicas in sync have acknowledged.
func build(s *scenario) *estate {
	e := &estate{scenario: s, proxy: s.kafka.Proxy(s, harness.Plaintext), admin: s.kafka.Admin(s), records: map[string][]string{}}
	s.Cleanup(e.clear)
	names := slices.Sorted(maps.Keys(s.topics))
	for _, name := range names {
		t := s.topics[name]
		e.initial = append(e.initial, topicFacts(name, t)...)
		e.create(name, t.Partitions, replicas(), t.Overrides[retentionKey])
	}
	// With the history's topic in place, a fault at the first CreateTopics strikes the edit.
	// It has a replica on each broker, so that it keeps two in sync without one.
	e.create(s.history(), 1, 3, "-1")
	e.admin.CreateACLs(s.acls...) // Brokers that show these show the topics too.
	for _, acl := range s.acls {
		e.initial = append(e.initial, fact(acl))
	}
	e.ids = e.admin.TopicIDs(s.prefix)
	for _, name := range names {
		for i := range s.between(10, 30) {
			e.records[name] = append(e.records[name], fmt.Sprint("record ", i))
		}
	}
	e.admin.ProduceAll(e.records)
	return e
}

func (e *estate) create(topic string, partitions, replicas int, retention string) {
	e.eventually(func() error {
		// Kafka repeats a write by itself when the controller changes.
		_, err := e.admin.Kadm.CreateTopic(e.Context(), int32(partitions), int16(replicas), map[string]*string{retentionKey: &retention}, topic)
		if errors.Is(err, kerr.TopicAlreadyExists) {
			return nil
		}
		return err
	})
}

// clear keeps later restarts quick: a killed broker recovers every log that it has.
func (e *estate) clear() {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if !e.Failed() {
		_, _ = e.admin.Kadm.DeleteTopics(ctx, append(e.admin.Topics(e.prefix), e.history())...) // What stays does no harm.
	}
}

// read returns all that Kafka holds of the estate, once the brokers agree.
func (e *estate) read() (facts []fact) {
	e.Helper()
	for name, id := range e.admin.TopicIDs(e.prefix) {
		if first, known := e.ids[name]; known && first != id {
			e.Fatalf("the topic %s was made again", name)
		}
		e.ids[name] = id
		if t := e.admin.Topic(name); t.Partitions > 0 {
			facts = append(facts, topicFacts(name, t)...)
		}
	}
	for _, acl := range e.admin.ACLs(e.prefix) {
		facts = append(facts, fact(acl))
	}
	for entity, limits := range e.admin.Quotas(e.prefix) {
		facts = append(facts, quotaFact(entity, limits))
	}
	if credentials := e.admin.Credentials(e.user()); len(credentials) > 0 {
		facts = append(facts, credentialFact(credentials))
	}
	return facts
}

func without(facts, others []fact) []fact {
	return slices.DeleteFunc(slices.Clone(facts), func(f fact) bool { return slices.Contains(others, f) })
}

func (c change) madeIn(facts []fact) bool {
	return len(without(c.adds, facts)) == 0 && len(without(c.removes, facts)) == len(c.removes)
}

// judge checks what holds at every moment: all that sluice has claimed is so, nothing
// but the due changes has happened, and no grant went before its replacement came.
func (e *estate) judge(claimed []change) {
	e.Helper()
	facts := e.read()
	e.judgeHistory(facts)
	for _, c := range claimed {
		if !c.madeIn(facts) {
			e.Errorf("a false success: %s %s", c.action, c.target)
		}
	}
	came, went := without(facts, e.initial), without(e.initial, facts)
	for _, c := range due(e.changes()) {
		came, went = without(came, c.adds), without(went, c.removes)
	}
	if len(came)+len(went) > 0 {
		e.Errorf("without consent, or out of scope, %q came and %q went", came, went)
	}
	for _, r := range e.resources {
		if r.gate == prune && r.changes[1].madeIn(facts) && !r.changes[0].madeIn(facts) {
			e.Errorf("%s lost its grant before it had the new one", r.name)
		}
	}
	if e.Failed() {
		e.Fatalf("Kafka holds %q", facts)
	}
}

// judgeEnd checks that every due change is made, that no record is lost, and that the password works.
func (e *estate) judgeEnd(password string) {
	e.Helper()
	e.judge(due(e.changes()))
	e.judgeNoSecret(password)
	kept := maps.Clone(e.records)
	for _, r := range e.resources {
		if r.gate == deletion && r.consent {
			delete(kept, r.name)
		}
	}
	e.admin.AwaitValues(kept)
	e.eventually(func() error { return e.kafka.TrySCRAM(e.Context(), e.user(), mechanism, password) })
}
