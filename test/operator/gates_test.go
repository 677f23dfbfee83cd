package operator

import (
	"slices"
	"testing"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
)

func TestEachGateOpensOnlyItself(t *testing.T) {
	e := newEstate(t, resyncOften)
	e.converge(e.topic, e.quota.edit("limits: {", "limits: {consumerByteRate: 9, "))
	const stray = "Allow User:~app Alter topic:literal:~orders"
	grown := e.topic.edit("partitions: 1", "partitions: 2").edit("600000", "700000").with("deletionPolicy: Delete")

	// The other two consents do not open the Destructive gate, and the rest of the plan runs.
	blocked := []manifest{grown.with("prune: true").marked(api.AnnotationAllowDelete), e.quota.edit("1024", "2048").marked(api.AnnotationAllowDelete)}
	e.apply(blocked...)
	for i, action := range []string{"IncreasePartitions", "RemoveQuota"} {
		e.waitFor(blocked[i], "Ready=False/Blocked", action, api.AnnotationAllowDestructive)
		e.waitEvent(blocked[i], "Warning Blocked", action, api.AnnotationAllowDestructive)
	}
	e.patch(e.quota, `{"metadata": {"annotations": {"`+api.AnnotationAllowDestructive+`": "yes"}}}`)
	e.settle(blocked...)
	e.wantKafka("topic ~orders 1 map[retention.ms:700000]", ordersACL, "quota user=~app map[consumer_byte_rate:9 producer_byte_rate:2048]")

	// Nor do they open the Prune gate.
	e.converge(grown.marked(api.AnnotationAllowDestructive, api.AnnotationAllowDelete))
	e.annotate(e.quota, api.AnnotationAllowDestructive)
	e.waitReady(e.quota)
	e.givenACLs(stray)
	e.waitFor(e.topic, "Ready=True/PruneDisabled", "Alter", "spec.prune: true")
	e.waitFor(e.topic, "DriftDetected=True")
	e.settle(e.topic)
	left := []string{"topic ~orders 2 map[retention.ms:700000]", ordersACL, "quota user=~app map[producer_byte_rate:2048]"}
	e.wantKafka(append(left, stray)...)

	// Nor the Delete gate.
	e.converge(grown.with("prune: true").marked(api.AnnotationAllowDestructive))
	e.remove(e.topic)
	e.waitEvent(e.topic, "Warning DeleteNotApproved")
	e.settle(e.topic)
	e.wantKafka(left...)
}

func TestAnAnnotationAloneOpensTheGate(t *testing.T) {
	f := newFixture(t)
	orders := topic("~orders", "partitions: 1")
	f.converge(orders)
	f.apply(orders.edit("1", "2"))
	f.waitFor(orders, "Ready=False/Blocked")
	f.annotate(orders, api.AnnotationAllowDestructive)
	f.waitReady(orders)
	wantSame(t, "partitions", f.admin.Topic(f.expand("~orders")).Partitions, 2)
}

func TestTwoChangesNeverRun(t *testing.T) {
	f := newFixture(t)
	orders := topic("~orders", "partitions: 2")
	f.converge(orders)
	f.proxy.Reset()

	f.apply(orders.edit("2", "1").marked(api.AnnotationAllowDestructive))
	f.waitFor(orders, "Ready=False/Rejected", "2 -> 1")
	f.waitFor(orders, "Stalled=True")

	f.apply(orders.with("replicationFactor: 2"))
	f.waitFor(orders, "Ready=False/Blocked", "UpdateReplicationFactor")
	f.annotate(orders, api.AnnotationAllowDestructive)
	f.waitFor(orders, "Ready=False/Unsupported", "reassignment")
	f.wantNoWrites()
}

func TestPruningNeedsEveryCoveringResource(t *testing.T) {
	e := newEstate(t)
	outside := []string{"Allow User:~other Read topic:literal:~orders", "Allow User:~app Read topic:prefixed:~orders"}
	e.givenACLs(append(granted("Alter"), outside...)...)
	strayBinding, otherRole := "kafka DeveloperRead User:~app on Group:LITERAL:~old", "kafka DeveloperWrite User:~app on Topic:LITERAL:~old"
	e.mds.Bind(e.expand(strayBinding), e.expand(otherRole))
	reader, secondBinding := grants("~reader", "Read"), e.binding
	secondBinding.name = "~second"
	e.converge(reader, secondBinding)

	e.apply(e.topic.with("prune: true"), e.binding.with("prune: true"))
	e.waitFor(e.topic, "Ready=True/PruneDisabled", "~reader", "spec.prune")
	e.waitFor(e.binding, "Ready=True/PruneDisabled", "~second", "spec.prune")
	kept := slices.Concat(outside, granted("Read", "Write"), []string{ordersTopic, appBinding, otherRole})
	e.wantKafka(slices.Concat(kept, granted("Alter"), []string{strayBinding})...)

	e.apply(reader.with("prune: true"), secondBinding.with("prune: true"))
	for _, m := range []manifest{reader, secondBinding, e.topic, e.binding} {
		e.waitFor(m, "DriftDetected=False")
	}
	e.wantKafka(kept...)

	// Without its entry, the pair is out of scope.
	e.converge(reader.with("prune: true").edit("User:~app", "User:~new"))
	e.waitEvent(e.topic, "Normal Applied", "DeleteAcl", "Read")
	e.apply(topic("~orders", "partitions: 1, prune: true"))
	e.waitFor(e.topic, "DriftDetected=False")
	e.wantACLs(append(outside, ordersACL, "Allow User:~new Read topic:literal:~orders")...)
}

func TestOnlyAValidEnforcingResourceConsentsToPruning(t *testing.T) {
	t.Parallel()
	const pruning = "prune: true"
	for name, objector := range map[string]manifest{
		"ObserveOnly": grants("~objector", "Read").with(mode(api.ObserveOnly)),
		"DetectOnly":  grants("~objector", "Read").with(mode(api.DetectOnly)),
		"denied":      grants("~objector", "Read").edit("rules: [", "rules: ["+rule("User:~app", "foreign-~", "Read")+", "),
		"invalid":     grants("~objector", "Read").edit("rules: [", "rules: ["+rule("~no-type", "~orders", "Read")+", "),
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, resyncOften)
			f.converge(f.cluster(`tenancy: {topicPrefixes: [{namespaces: ["*"], prefixes: [~]}]}`))
			f.givenACLs(granted("Alter", "Read")...)
			f.apply(objector.with(pruning))
			f.settle(objector)
			writer := grants("~writer", "Write").with(pruning)
			f.apply(writer)
			f.waitFor(writer, "Ready=True/PruneDisabled", "Alter", "~objector")
			f.settle(writer, objector)
			f.wantACLs(granted("Alter", "Read", "Write")...)

			f.remove(objector)
			f.waitFor(writer, "DriftDetected=False")
			f.wantACLs(granted("Write")...)
		})
	}
}
