package operator

import (
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	ops "github.com/sluice-gitops/sluice/api/ops/v1alpha1"
	"github.com/sluice-gitops/sluice/test/harness"
)

func TestAnApprovedMoveIsFollowedWhileOtherWorkGoesOn(t *testing.T) {
	// No other test uses this cluster, whose throttle rates are shared state.
	f := newIdleFixture(t, setup{kafka: harness.KafkaOptions{Brokers: 2}})
	name, orders := f.expand("~orders"), topic("~orders", "partitions: 1, replicationFactor: 2")
	f.admin.CreateTopic(name, harness.Topic{})
	f.admin.ProduceNoise(name, 20)
	f.apply(f.cluster(""), orders)
	f.start()
	f.waitFor(orders, "Ready=False/Blocked", "UpdateReplicationFactor")
	f.wantNoRecommendation(orders)

	f.apply(f.cluster("reassignment: {enabled: true, throttleBytesPerSecond: 1}"))
	rec := f.waitProposed(orders, "UpdateReplicationFactor")
	f.wantNoWrites()
	f.approve(rec)
	f.waitFor(orders, "Ready=False/Progressing", "1 -> 2", "0 of 1 partitions done", "left to copy")
	f.waitRequest(rec, ops.Progressing, "0 of 1 partitions done")
	wantSame(t, "throttle rates", f.admin.ThrottleRates(1, 2), []string{"1/1", "1/1"})

	f.operator.Kill()
	f.start()
	f.converge(topic("~other", "partitions: 1"))
	f.waitFor(orders, "Ready=False/Progressing")
	f.waitRequest(rec, ops.Progressing)

	f.admin.ReleaseMove(name)
	f.waitReady(orders)
	wantSame(t, "the topic", f.admin.Topic(name), harness.Topic{Partitions: 1, Replicas: 2})
	wantSame(t, "records", f.admin.Records(name), 20)
	f.waitState(rec, "Succeeded")
	f.waitEvent(orders, "Normal Applied", "UpdateReplicationFactor")
	wantSame(t, "throttle rates", f.admin.ThrottleRates(1, 2), []string{"", ""})
	wantSame(t, "Recommendations and requests", []int{len(f.recommendations(orders)), len(f.requests(rec))}, []int{1, 1})
	moves := slices.DeleteFunc(f.proxy.Writes(), func(write string) bool { return write != kmsg.AlterPartitionAssignments.Name() })
	wantSame(t, "moves started", len(moves), 1)
}
