package harness_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/proxy"
)

// The proxy's tests are here so that they share this package's broker.

func TestProxyAdvertisesItself(t *testing.T) {
	k := harness.SharedKafka(t, harness.KafkaOptions{})
	p := k.Proxy(t, harness.Plaintext)
	client := connect(t, p.Addrs())

	metadata, err1 := kmsg.NewPtrMetadataRequest().RequestWith(t.Context(), client)
	cluster, err2 := kmsg.NewPtrDescribeClusterRequest().RequestWith(t.Context(), client)
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	var coordinator kadm.FindCoordinatorResponse
	harness.Eventually(t, func() error {
		coordinator = kadm.NewClient(client).FindGroupCoordinators(t.Context(), "group")["group"]
		return coordinator.Err
	})
	equal(t, "Metadata", fmt.Sprint(metadata.Brokers[0].Host, ":", metadata.Brokers[0].Port), p.Bootstrap())
	equal(t, "DescribeCluster", fmt.Sprint(cluster.Brokers[0].Host, ":", cluster.Brokers[0].Port), p.Bootstrap())
	equal(t, "FindCoordinator", fmt.Sprint(coordinator.Host, ":", coordinator.Port), p.Bootstrap())
	equal(t, "DescribeCluster requests", p.Count(kmsg.DescribeCluster), 1)
	equal(t, "writes", p.Writes(), nil)
}

func TestProxyActions(t *testing.T) {
	type request = *kmsg.CreateTopicsRequest
	refuse := func(resp *kmsg.CreateTopicsResponse) {
		resp.Topics = []kmsg.CreateTopicsResponseTopic{{ErrorCode: kerr.PolicyViolation.Code}}
	}
	const succeeds, refused, lost = "succeeds", "refused", "lost"
	for name, c := range map[string]struct {
		hook       func(req request, giveUp func()) proxy.Action
		outcome    string
		partitions int
	}{
		"alter": {func(req request, _ func()) proxy.Action {
			req.Topics[0].NumPartitions = 2
			return proxy.Forward()
		}, succeeds, 2},
		"answer": {func(request, func()) proxy.Action {
			resp := kmsg.NewPtrCreateTopicsResponse()
			refuse(resp)
			return proxy.Answer(resp)
		}, refused, 0},
		"hold": {func(request, func()) proxy.Action {
			release := make(chan struct{})
			go close(release)
			return proxy.Hold(release)
		}, succeeds, 1},
		"edit":       {func(request, func()) proxy.Action { return proxy.Edit(refuse) }, refused, 1},
		"drop":       {func(request, func()) proxy.Action { return proxy.Drop() }, lost, 0},
		"drop after": {func(request, func()) proxy.Action { return proxy.DropAfter() }, lost, 1},
		"mute":       {func(_ request, giveUp func()) proxy.Action { giveUp(); return proxy.Mute() }, lost, 0},
	} {
		t.Run(name, func(t *testing.T) {
			k := harness.SharedKafka(t, harness.KafkaOptions{})
			p, admin, prefix := k.Proxy(t, harness.Plaintext), k.Admin(t), harness.Prefix(t)
			ctx, giveUp := context.WithCancel(t.Context())
			defer giveUp()
			proxy.Intercept(p, func(req request) proxy.Action { return c.hook(req, giveUp) })

			req := kmsg.NewPtrCreateTopicsRequest()
			req.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: prefix + "a", NumPartitions: 1, ReplicationFactor: 1}}
			resp, err := req.RequestWith(ctx, connect(t, p.Addrs()).SeedBrokers()[0])
			outcome := succeeds
			if err != nil {
				outcome = lost
			} else if resp.Topics[0].ErrorCode != 0 {
				outcome = refused
			}

			admin.CreateTopic(prefix+"later", harness.Topic{}) // Brokers show writes in order.
			equal(t, "outcome", outcome, c.outcome)
			equal(t, "partitions", admin.Topic(prefix+"a").Partitions, c.partitions)
			equal(t, "writes", p.Writes(), []string{"CreateTopics"})
			equal(t, "recorded partitions", proxy.Requests[request](p)[0].Topics[0].NumPartitions, 1)
		})
	}
}

func TestProxyEditsResponsesUntilRemoved(t *testing.T) {
	k := harness.SharedKafka(t, harness.KafkaOptions{})
	p := k.Proxy(t, harness.Plaintext)
	proxy.EditResponses(p, func(kmsg.Response) {}) // Every response must survive decoding.
	remove := proxy.EditResponses(p, func(resp *kmsg.MetadataResponse) { resp.ClusterID = kmsg.StringPtr("other") })
	client := connect(t, p.Addrs())
	for _, want := range []string{"other", k.ClusterID} {
		resp, err := kmsg.NewPtrMetadataRequest().RequestWith(t.Context(), client)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "cluster ID", *resp.ClusterID, want)
		remove()
	}
}

func TestProxyPassesRecordsThatGetNoResponse(t *testing.T) {
	k := harness.SharedKafka(t, harness.KafkaOptions{})
	admin, topic := k.Admin(t), harness.Prefix(t)+"a"
	admin.CreateTopic(topic, harness.Topic{})
	client := connect(t, k.Proxy(t, harness.Plaintext).Addrs(), kgo.RequiredAcks(kgo.NoAck()), kgo.DisableIdempotentWrite())
	harness.Eventually(t, func() error {
		if err := client.ProduceSync(t.Context(), &kgo.Record{Topic: topic}).FirstErr(); err != nil {
			return err
		}
		if n := admin.Records(topic); n < 2 {
			return fmt.Errorf("%d records arrived", n)
		}
		return nil
	})
}
