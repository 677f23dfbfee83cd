package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/proxy"
)

const (
	leaderList   = "leader.replication.throttled.replicas"
	followerList = "follower.replication.throttled.replicas"
	// In bytes per second: crawl holds a move of noise until it is released, and gallop hardly slows it.
	crawl, gallop = 1, 100_000_000
	mayMove       = "--allow-destructive"
)

// newMoveFixture leaves t serial, since throttles and moves concern the whole cluster.
func newMoveFixture(t *testing.T, rate int) *fixture {
	t.Helper()
	f := moveFixtureOn(t, harness.SharedKafka(t, threeBrokers), rate)
	// With -count, the parallel tests of the round before have left theirs.
	f.admin.SetThrottleRate(0, 1, 2, 3)
	for _, name := range f.admin.Topics("") {
		if overrides := f.admin.Topic(name).Overrides; overrides[leaderList]+overrides[followerList] != "" {
			f.admin.SetThrottledReplicas(name, "")
		}
	}
	return f
}

func moveFixtureOn(t *testing.T, k *harness.Kafka, rate int) *fixture {
	t.Helper()
	f := &fixture{t: t, kafka: k, admin: k.Admin(t), proxy: k.Proxy(t, harness.Plaintext), prefix: harness.Prefix(t), dir: t.TempDir(), env: map[string]string{}}
	f.reassignAt(rate)
	return f
}

func (f *fixture) reassignAt(rate int) {
	f.t.Helper()
	if f.configure("reassignment: {enabled: true}"); rate > 0 {
		f.configure(fmt.Sprintf("reassignment: {enabled: true, throttleBytesPerSecond: %d}", rate))
	}
}

func factorChange(name string, from, to int) string {
	return fmt.Sprintf("UpdateReplicationFactor %s replicationFactor: %d -> %d", name, from, to)
}

// partitionsOf reads a topic's partitions, in order, from the broker that sluice reads from.
func (f *fixture) partitionsOf(name string) []kmsg.MetadataResponseTopicPartition {
	f.t.Helper()
	req := kmsg.NewPtrMetadataRequest()
	req.Topics = []kmsg.MetadataRequestTopic{{Topic: new(f.expand(name))}}
	resp, err := req.RequestWith(f.t.Context(), f.kafka.Client().SeedBrokers()[0])
	must(f.t, err)
	return slices.SortedFunc(slices.Values(resp.Topics[0].Partitions), func(a, b kmsg.MetadataResponseTopicPartition) int {
		return cmp.Compare(a.Partition, b.Partition)
	})
}

// givenPlaced makes a topic of one partition on these brokers.
func (f *fixture) givenPlaced(name string, brokers ...int32) {
	f.t.Helper()
	req := kmsg.NewPtrCreateTopicsRequest()
	req.Topics = []kmsg.CreateTopicsRequestTopic{{
		Topic: f.expand(name), NumPartitions: -1, ReplicationFactor: -1,
		ReplicaAssignment: []kmsg.CreateTopicsRequestTopicReplicaAssignment{{Replicas: brokers}},
	}}
	_, err := req.RequestWith(f.t.Context(), f.kafka.Client())
	must(f.t, err)
	f.awaitReplicas(name, len(brokers))
}

func (f *fixture) awaitReplicas(name string, want int) {
	f.t.Helper()
	harness.Eventually(f.t, func() error {
		if got := f.admin.Topic(f.expand(name)).Replicas; got != want {
			return fmt.Errorf("%s has %d replicas, want %d", name, got, want)
		}
		return nil
	})
}

func (f *fixture) wantRates(want string) {
	f.t.Helper()
	wantSame(f.t, "throttle rates", f.admin.ThrottleRates(1, 2, 3), []string{want, want, want})
}

// consumeAll returns the sorted values of a topic, of which it must have n.
func (f *fixture) consumeAll(name string, n int) []string {
	f.t.Helper()
	wantSame(f.t, "records in "+name, f.admin.Records(f.expand(name)), int64(n))
	client, err := kgo.NewClient(kgo.SeedBrokers(f.kafka.Addrs(harness.Plaintext)[0]), kgo.ConsumeTopics(f.expand(name)))
	must(f.t, err)
	defer client.Close()
	var values []string
	harness.Eventually(f.t, func() error {
		client.PollFetches(nil).EachRecord(func(r *kgo.Record) { values = append(values, string(r.Value)) }) //nolint:staticcheck // nil polls without waiting
		if len(values) < n {
			return fmt.Errorf("read %d of %d records", len(values), n)
		}
		return nil
	})
	return slices.Sorted(slices.Values(values))
}

// killApplyAt kills an apply at the first request that matches, which Kafka does not get.
func (f *fixture) killApplyAt(matches func(kmsg.Request) bool, flags ...string) {
	f.t.Helper()
	met := make(chan struct{}, 1)
	defer proxy.Intercept(f.proxy, func(req kmsg.Request) proxy.Action {
		if len(met) == 0 && !matches(req) {
			return proxy.Forward()
		}
		if len(met) == 0 {
			met <- struct{}{}
		}
		return proxy.Mute()
	})()
	p := f.start(commandLine("apply", flags...)...)
	harness.Eventually(f.t, func() error {
		if len(met) == 0 {
			return errors.New("the request has not come")
		}
		return nil
	})
	must(f.t, p.Process.Kill())
	p.wait().wantExit(-1)
}

// awaitLooks waits until the running sluice has asked n times for the sizes of replicas.
func (f *fixture) awaitLooks(n int) {
	f.t.Helper()
	harness.Eventually(f.t, func() error {
		if got := f.proxy.Count(kmsg.DescribeLogDirs); got < n {
			return fmt.Errorf("%d of %d requests for sizes", got, n)
		}
		return nil
	})
}

// altersConfig matches a request that makes this kind of edit to this kind of resource.
func altersConfig(resource kmsg.ConfigResourceType, op kmsg.IncrementalAlterConfigOp) func(kmsg.Request) bool {
	return func(req kmsg.Request) bool {
		alter, ok := req.(*kmsg.IncrementalAlterConfigsRequest)
		return ok && alter.Resources[0].ResourceType == resource && alter.Resources[0].Configs[0].Op == op
	}
}
