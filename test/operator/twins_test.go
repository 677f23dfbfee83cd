package operator

import (
	"testing"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
)

func TestTwoKafkaClustersOnOneCluster(t *testing.T) {
	f := newFixture(t, resyncOften)
	viaTwin := func(m manifest) manifest { return m.edit("{name: test}", "{name: twin}") }
	twin := func(fields string) manifest { return cluster("twin", f.proxy.Bootstrap(), fields) }
	orders := topic("~orders", "partitions: 1, deletionPolicy: Delete")
	writes := policy("~writes", "prune: true, rules: ["+rule("User:~app", "~orders", "Write")+"]")

	f.converge(twin(""), orders, viaTwin(policy("~reads", "rules: ["+rule("User:~app", "~orders", "Read")+"]")))
	f.waitFor(f.cluster(""), "SharedCluster=True/SharedCluster", "twin")
	f.converge(writes, viaTwin(topic("~again", "topicName: ~orders, partitions: 1")))
	f.waitResyncs(2)
	wantSame(t, "ACLs", len(f.admin.ACLs(f.prefix)), 2)

	f.apply(twin("safety: {approvals: Required}"))
	f.waitReady(twin(""))
	f.apply(orders.edit("partitions: 1", "partitions: 2").marked(api.AnnotationAllowDestructive))
	f.waitFor(orders, "Ready=False/Blocked", "kubectl sluice approve")

	f.apply(twin(""), orders.marked(api.AnnotationAllowDelete))
	f.remove(orders)
	f.waitGone(orders)
	f.waitEvent(orders, "Warning CleanupSkipped", "~again")
	f.wantTopics("~orders")
}
