package e2e

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/test/harness/proxy"
)

func TestVerifyNamesEachChangeMadeByHand(t *testing.T) {
	f := newFixture(t)
	f.declare(topic("~gone", "partitions: 1"), topic("~orders", `partitions: 1,
		config: {retention.ms: 1000, compression.type: zstd}, access: {producers: [{principal: User:~app}]}`))
	f.apply().wantExit(exitOK)
	f.wantAtRest()

	f.admin.DeleteTopic(f.expand("~gone"))
	f.admin.SetConfig(f.expand("~orders"), "retention.ms", "5000")
	f.admin.UnsetConfig(f.expand("~orders"), "compression.type")
	f.admin.DeleteACLs(f.expand("Allow User:~app Write topic:literal:~orders"))
	drift := each("Succeeded",
		"CreateTopic ~gone",
		"UpdateTopicConfig ~orders retention.ms: 5000 -> 1000",
		"UpdateTopicConfig ~orders compression.type: producer -> zstd",
		"CreateAcl Allow User:~app Write on topic ~orders")

	wantSame(t, "verify and diff", f.verify().want(exitDrift, drift...).Changes, f.diff().want(exitOK, drift...).Changes)
	for _, format := range []string{"human", "yaml"} {
		wantText(t, format, f.verify("-o", format).wantExit(exitDrift).stdout, "~gone", "retention.ms", "compression.type", "User:~app")
	}
	wantSame(t, "risk of a shorter retention", f.apply().want(exitOK, drift...).change("retention.ms").Risk, "High")
	f.wantTopic("~orders", live{Overrides: configs{"retention.ms": "1000", "compression.type": "zstd"}})
	f.wantAtRest()
}

func TestUndeclaredTopicsAndKeysAreLeftAlone(t *testing.T) {
	f := newFixture(t)
	f.givenTopic("~theirs", live{Partitions: 2})
	f.givenTopic("~orders", live{Overrides: configs{"retention.ms": "1000", "segment.ms": "7000"}})
	f.declare(topic("~orders", "partitions: 1, config: {retention.ms: 2000}"))

	f.apply(allGates...).want(exitOK, "Succeeded UpdateTopicConfig ~orders retention.ms: 1000 -> 2000")
	f.declare(topic("~orders", "partitions: 1"))
	f.wantAtRest()
	f.wantTopic("~orders", live{Overrides: configs{"retention.ms": "2000", "segment.ms": "7000"}})
	f.wantTopic("~theirs", live{Partitions: 2})
}

func TestIgnoredFieldsCountOnlyAtCreation(t *testing.T) {
	f := newFixture(t)
	const ignore = "drift: {ignoreFields: [partitions, replicationFactor, config.retention.ms]}"
	f.declare(topic("~orders", "partitions: 2, config: {retention.ms: 1000, segment.ms: 7000}, "+ignore))
	f.apply().want(exitOK, "Succeeded CreateTopic ~orders")
	f.wantTopic("~orders", live{Partitions: 2, Overrides: configs{"retention.ms": "1000", "segment.ms": "7000"}})

	f.admin.SetPartitions(f.expand("~orders"), 3)
	f.admin.SetConfig(f.expand("~orders"), "retention.ms", "5000")
	f.diff().want(exitOK)
	f.wantAtRest()

	f.declare(topic("~orders", "partitions: 9, replicationFactor: 3, config: {retention.ms: 1000, segment.ms: 8000}, "+ignore))
	const rest = "Succeeded UpdateTopicConfig ~orders segment.ms: 7000 -> 8000"
	f.diff().want(exitOK, rest)
	f.verify().want(exitDrift, rest)
	f.apply(allGates...).want(exitOK, rest)
	f.wantTopic("~orders", live{Partitions: 3, Overrides: configs{"retention.ms": "5000", "segment.ms": "8000"}})
}

func TestAKeyComparesWithItsInheritedValue(t *testing.T) {
	f := newFixture(t)
	f.givenTopic("~orders", live{})
	f.declare(topic("~orders", "partitions: 1, config: {retention.ms: 604800000, cleanup.policy: delete, min.insync.replicas: 1}"))
	f.wantAtRest()

	f.declare(topic("~orders", "partitions: 1, config: {retention.ms: -1, cleanup.policy: delete}"))
	f.apply().want(exitOK, "Succeeded UpdateTopicConfig ~orders retention.ms: 604800000 -> -1")
	f.wantTopic("~orders", live{Overrides: configs{"retention.ms": "-1"}})
}

func TestUnsetConfigRemovesOverrides(t *testing.T) {
	f := newFixture(t)
	f.givenTopic("~orders", live{Overrides: configs{
		"retention.ms": "-1", "delete.retention.ms": "7000", "cleanup.policy": "delete", "compression.type": "zstd",
	}})
	const spec = "partitions: 1, unsetConfig: [retention.ms, delete.retention.ms, cleanup.policy, flush.ms]"
	f.declare(topic("~orders", spec), topic("~new", spec))

	r := f.apply().want(exitOK, each("Succeeded", "CreateTopic ~new",
		"UpdateTopicConfig ~orders retention.ms: -1 -> 604800000",
		"UpdateTopicConfig ~orders delete.retention.ms: 7000 -> 86400000",
		"UpdateTopicConfig ~orders cleanup.policy: delete -> delete")...)
	wantSame(t, "risk of inheriting a shorter retention", r.change(" retention.ms").Risk, "High")
	f.wantTopic("~orders", live{Overrides: configs{"compression.type": "zstd"}})
	f.wantTopic("~new", live{})
	f.wantAtRest()
}

func TestValuesCompareByTheirKafkaType(t *testing.T) {
	f := newFixture(t)
	const spec = `partitions: 1, config: {
		min.cleanable.dirty.ratio: 0.250, segment.ms: 0600000, delete.retention.ms: 6.048e+08, retention.ms: " 007 ",
		preallocate: "FALSE", unclean.leader.election.enable: true, cleanup.policy: "compact, delete"}`
	f.givenTopic("~edited", live{Overrides: configs{"preallocate": "true"}})
	f.declare(topic("~created", spec), topic("~edited", spec),
		topic("~half", "partitions: 1, config: {min.cleanable.dirty.ratio: 0.50}"),
		topic("~tiny", "partitions: 1, config: {min.cleanable.dirty.ratio: 0.0001}"))

	f.apply().wantExit(exitOK)
	want := live{Overrides: configs{
		"min.cleanable.dirty.ratio": "0.25", "segment.ms": "600000", "delete.retention.ms": "604800000", "retention.ms": "7",
		"preallocate": "false", "unclean.leader.election.enable": "true", "cleanup.policy": "compact,delete",
	}}
	f.wantTopic("~created", want)
	f.wantTopic("~edited", want)
	f.wantTopic("~half", live{Overrides: configs{"min.cleanable.dirty.ratio": "0.5"}})
	f.wantTopic("~tiny", live{Overrides: configs{"min.cleanable.dirty.ratio": "1.0E-4"}})
	f.wantAtRest()
}

func TestOnlyChangedKeysAreSent(t *testing.T) {
	f := newFixture(t)
	f.givenTopic("~orders", live{Overrides: configs{"cleanup.policy": "compact", "retention.ms": "1000"}})
	f.declare(topic("~orders", "partitions: 1, config: {cleanup.policy: compact, retention.ms: 2000}"))
	proxy.Intercept(f.proxy, func(req *kmsg.IncrementalAlterConfigsRequest) proxy.Action {
		for _, c := range req.Resources[0].Configs {
			if c.Name != "retention.ms" {
				return answerWith(kerr.PolicyViolation.Code, req)
			}
		}
		return proxy.Forward()
	})

	r := f.apply().want(exitOK, "Succeeded UpdateTopicConfig ~orders retention.ms: 1000 -> 2000")
	wantSame(t, "writes", r.writes, []string{"IncrementalAlterConfigs"})
	f.wantTopic("~orders", live{Overrides: configs{"cleanup.policy": "compact", "retention.ms": "2000"}})
}

func TestEditsKeepTheTopicAndItsRecords(t *testing.T) {
	f := newFixture(t)
	f.givenTopic("~orders", live{})
	f.admin.Produce(f.expand("~orders"), "a", "b", "c")
	ids := f.estate().IDs
	f.declare(topic("~orders", "partitions: 4, config: {cleanup.policy: compact}"))

	f.apply(allGates...).wantExit(exitOK)
	f.wantTopic("~orders", live{Partitions: 4, Overrides: configs{"cleanup.policy": "compact"}})
	wantSame(t, "topic IDs", f.estate().IDs, ids)
	wantSame(t, "records", f.admin.Records(f.expand("~orders")), 3)
}
