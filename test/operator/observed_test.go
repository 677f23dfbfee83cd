package operator

import (
	"encoding/base64"
	"testing"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
)

// oneOfEach holds a resource of each kind.
type oneOfEach struct{ topic, policy, quota, user, binding manifest }

func newOneOfEach() oneOfEach {
	return oneOfEach{
		topic:  topic("~orders", `partitions: 2, config: {retention.ms: "600000"}, access: {producers: [{principal: "User:~app"}]}`),
		policy: policy("audit", "rules: ["+rule("User:~audit", "~orders", "Read")+"]"),
		quota:  quota("app", `entity: {user: "User:~app"}, limits: {producerByteRate: 1024, requestPercentage: 12.5}`),
		user:   user("~app", "password: {generate: {}}"),
		binding: roleBinding("reads", `principal: "User:~app", role: DeveloperRead, scope: {type: kafka},
			resources: [{type: Topic, name: "~", patternType: prefixed}]`),
	}
}

func (e oneOfEach) all() []manifest { return []manifest{e.topic, e.policy, e.quota, e.user, e.binding} }

func TestStatusShowsWhatWasObserved(t *testing.T) {
	f := newIdleFixture(t, setup{})
	_, field := f.withMDS("acl")
	f.givenACLs("Allow User:~audit Describe topic:literal:~orders") // in scope, and not declared
	f.start()
	f.converge(f.cluster(field))
	e := newOneOfEach()
	f.converge(e.all()...)

	wantSame(t, "clusterId", get[api.KafkaCluster](f, f.cluster("")).Status.ClusterID, f.kafka.ClusterID)
	name, orders := f.expand("~orders"), get[api.KafkaTopic](f, e.topic).Status
	id := f.admin.TopicIDs(name)[name]
	wantSame(t, "observedTopic", orders.ObservedTopic, &api.ObservedTopic{
		TopicName: name, TopicID: base64.RawURLEncoding.EncodeToString(id[:]), Partitions: 2, ReplicationFactor: 1, Config: map[string]string{"retention.ms": "600000"},
	})
	f.wantLines("observedAccess", orders.ObservedAccess, "Allow User:~app Write on topic ~orders", "Allow User:~app Describe on topic ~orders")
	f.wantLines("observedRules", get[api.KafkaAccessPolicy](f, e.policy).Status.ObservedRules,
		"Allow User:~audit Read on topic ~orders", "Allow User:~audit Describe on topic ~orders")
	limited := get[api.KafkaQuota](f, e.quota)
	wantSame(t, "observedLimits", limited.Status.ObservedLimits, &limited.Spec.Limits)
	wantSame(t, "observedResources", get[api.KafkaRoleBinding](f, e.binding).Status.ObservedResources,
		[]api.ObservedResource{{Type: "Topic", Name: f.prefix, PatternType: "prefixed"}})

	for i, synced := range []string{
		"TopicSynced=True", "AccessPolicySynced=False/PruneDisabled", "QuotaSynced=True", "UserSynced=True", "RoleBindingSynced=True",
	} {
		m := e.all()[i]
		f.waitFor(m, "ValidationFailed=False")
		s := f.waitFor(m, synced)
		wantSame(t, m.String()+": observedGeneration", s.Status.ObservedGeneration, s.Generation)
		wantSame(t, m.String()+": phase", s.Status.Phase, api.PhaseReady)
		if s.Status.LastCheckedTime == nil || s.Status.LastAppliedTime == nil || s.Status.Drift == nil {
			t.Fatalf("%s lacks a time or drift: %+v", m, s.Status)
		}
		wantSame(t, m.String()+": drift", s.Status.Drift.Detected, m.kind == e.policy.kind)
	}

	// What is observed is Kafka's, not a copy of the spec.
	f.apply(e.topic.edit("600000", "700000").edit("partitions: 2", "partitions: 3").with("reconciliation: {mode: DetectOnly}"))
	f.wantLines("drift.fields", f.waitFor(e.topic, "DriftDetected=True").Status.Drift.Fields, "partitions", "retention.ms")
	wantSame(t, "observedTopic", get[api.KafkaTopic](f, e.topic).Status.ObservedTopic, orders.ObservedTopic)
}

func TestConfigTakesBareScalarsAndRefusesTheRest(t *testing.T) {
	f := newFixture(t)
	for name, value := range map[string]string{"list": "[compact, delete]", "map": "{a: b}", "null": "null"} {
		bad := topic("~"+name, "partitions: 1, config: {cleanup.policy: "+value+"}")
		f.apply(bad)
		f.waitFor(bad, "ValidationFailed=True/InvalidSpec", "cleanup.policy")
	}

	bare := topic("~bare", `partitions: 1, config: {retention.ms: 6.048e+08, retention.bytes: -1, flush.messages: 9007199254740993,
		min.cleanable.dirty.ratio: 0.25, preallocate: true}`)
	f.kube.Kubectl(t, f.yaml(bare), "apply", "-f", "-")
	f.waitReady(bare)
	f.wantTopics("~bare")
	wantSame(t, "config", f.admin.Topic(f.expand("~bare")).Overrides, map[string]string{
		"retention.ms": "604800000", "retention.bytes": "-1", "flush.messages": "9007199254740993", "min.cleanable.dirty.ratio": "0.25", "preallocate": "true",
	})
	// The operator's own writes must not turn them into strings, which a GitOps tool would take for drift.
	wantSame(t, "generation", f.read(bare).Generation, 1)
}
