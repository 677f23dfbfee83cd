package e2e

import (
	"cmp"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/sluice-gitops/sluice/test/harness"
)

type (
	// live is a topic in Kafka. Where a test gives or wants one, Partitions and Replicas default to 1.
	live    = harness.Topic
	configs = map[string]string
)

func (f *fixture) givenTopic(name string, topic live) {
	f.t.Helper()
	f.admin.CreateTopic(f.expand(name), topic)
}

// givenACLs creates ACLs, written like "Allow User:~app Read topic:literal:~orders".
func (f *fixture) givenACLs(acls ...string) {
	f.t.Helper()
	f.admin.CreateACLs(mapped(acls, f.expand)...)
}

func (f *fixture) wantTopic(name string, want live) {
	f.t.Helper()
	want.Partitions, want.Replicas = cmp.Or(want.Partitions, 1), cmp.Or(want.Replicas, 1)
	wantSame(f.t, "topic "+name, f.admin.Topic(f.expand(name)), want)
}

// wantTopics checks the names of all the test's topics.
func (f *fixture) wantTopics(names ...string) {
	f.t.Helper()
	wantLines(f.t, "topics", mapped(f.admin.Topics(f.prefix), f.fold), names)
}

// wantACLs checks all ACLs that name the test's prefix.
func (f *fixture) wantACLs(acls ...string) {
	f.t.Helper()
	wantLines(f.t, "ACLs", f.acls(), acls)
}

func (f *fixture) acls() []string {
	f.t.Helper()
	return mapped(f.admin.ACLs(f.prefix), f.fold)
}

// estate is all that a test has in Kafka.
type estate struct {
	Topics map[string]live
	IDs    map[string]kadm.TopicID
	ACLs   []string
}

func (f *fixture) estate() estate {
	f.t.Helper()
	e := estate{Topics: map[string]live{}, IDs: map[string]kadm.TopicID{}, ACLs: f.acls()}
	for name, id := range f.admin.TopicIDs(f.prefix) {
		e.Topics[f.fold(name)], e.IDs[f.fold(name)] = f.admin.Topic(name), id
	}
	return e
}

func (f *fixture) wantUnchanged(before estate) {
	f.t.Helper()
	wantSame(f.t, "Kafka", f.estate(), before)
}

// givenOneOfEachWrite sets up drift that takes one write of each kind to correct,
// and returns its changes without their outcomes. spec is added to both resources.
func (f *fixture) givenOneOfEachWrite(spec string) []string {
	f.t.Helper()
	f.givenTopic("~old", live{Overrides: configs{"retention.ms": "1000"}})
	f.givenACLs("Allow User:~app Read topic:literal:~old")
	f.declare(
		topic("~new", "partitions: 1, config: {retention.ms: 3000}, "+spec),
		topic("~old", `partitions: 2, config: {retention.ms: 2000},
			access: {producers: [{principal: User:~app, operations: [Write]}]}, `+spec),
	)
	return []string{
		"CreateTopic ~new",
		"UpdateTopicConfig ~old retention.ms: 1000 -> 2000",
		"IncreasePartitions ~old partitions: 1 -> 2",
		"CreateAcl Allow User:~app Write on topic ~old",
		"DeleteAcl Allow User:~app Read on topic ~old",
	}
}

// wantEachWriteMade checks that the drift of givenOneOfEachWrite is corrected.
func (f *fixture) wantEachWriteMade() {
	f.t.Helper()
	f.wantTopic("~new", live{Overrides: configs{"retention.ms": "3000"}})
	f.wantTopic("~old", live{Partitions: 2, Overrides: configs{"retention.ms": "2000"}})
	wantLines(f.t, "ACLs of User:~app", mapped(f.admin.ACLs(f.expand("User:~app")), f.fold),
		[]string{"Allow User:~app Write topic:literal:~old"})
	f.wantAtRest()
}
