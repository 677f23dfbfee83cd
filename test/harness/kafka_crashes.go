package harness

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// quorumSettings let a cluster notice a crash within seconds, and take no overloaded machine for one.
var quorumSettings = map[string]string{
	// A killed broker cannot join again before its session has ended.
	"broker.session.timeout.ms":              "9000",
	"controller.quorum.fetch.timeout.ms":     "4000",
	"initial.broker.registration.timeout.ms": "300000",
	"min.insync.replicas":                    "2",
}

// ActiveController returns the ID of the broker that leads the quorum. Under KRaft, Metadata would name a random one.
func (k *Kafka) ActiveController(t testing.TB) (id int32) {
	t.Helper()
	if k.options.Version.UsesZooKeeper() {
		metadata, err := k.Admin(t).Kadm.BrokerMetadata(t.Context())
		Must(t, err)
		return metadata.Controller
	}
	req := kmsg.NewPtrDescribeQuorumRequest()
	req.Topics = []kmsg.DescribeQuorumRequestTopic{{Topic: "__cluster_metadata", Partitions: []kmsg.DescribeQuorumRequestTopicPartition{{}}}}
	Eventually(t, func() error {
		resp, err := req.RequestWith(t.Context(), k.client)
		if err != nil {
			return err
		}
		if err := kerr.ErrorForCode(resp.ErrorCode); err != nil {
			return err
		}
		quorum := resp.Topics[0].Partitions[0]
		id = quorum.LeaderID
		return kerr.ErrorForCode(quorum.ErrorCode)
	})
	return id
}

// KillBroker ends a broker of a [KafkaOptions.Quorum] with SIGKILL. restart starts it again on its
// data and ports, and waits until it is in sync. The reads of [Admin] wait until then.
func (k *Kafka) KillBroker(t testing.TB, id int32) (restart func()) {
	k.brokers[id-1].Stop()
	return func() {
		t.Helper()
		if k.options.Version.UsesZooKeeper() {
			// A broker ends at once if ZooKeeper still has the session of its last life.
			k.awaitUnlisted(t, id)
		}
		broker, err := k.launch(int(id))
		if err != nil {
			t.Fatal(err)
		}
		k.brokers[id-1] = broker
		k.awaitReturn(t, id)
	}
}

// FreezeBroker suspends a broker, which then keeps its connections and answers nothing, like a host
// without power. thaw lets it go on, and waits until it is in sync.
func (k *Kafka) FreezeBroker(t testing.TB, id int32) (thaw func()) {
	t.Helper()
	resume, err := suspend(k.brokers[id-1].cmd.Process)
	if err != nil {
		t.Fatal(err)
	}
	return func() {
		t.Helper()
		if err := resume(); err != nil {
			t.Fatal(err)
		}
		if k.options.Version.UsesZooKeeper() {
			// Until it restarts, it would list the topics that were deleted while it was away.
			k.KillBroker(t, id)()
			return
		}
		k.awaitReturn(t, id)
	}
}

func (k *Kafka) awaitReturn(t testing.TB, id int32) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	broker := k.brokers[id-1]
	err := awaitStart(ctx, broker)
	if err == nil {
		err = broker.Await(ctx, func() error {
			errs := []error{k.checkMembers(ctx)}
			for _, seed := range k.client.SeedBrokers() {
				errs = append(errs, checkInSync(ctx, seed))
			}
			return errors.Join(errs...)
		})
	}
	if err != nil {
		t.Fatalf("bring back broker %d: %v", id, err)
	}
}

// checkInSync fails while a broker knows of a replica that is out of sync.
func checkInSync(ctx context.Context, broker *kgo.Broker) error {
	resp, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, broker)
	if err != nil {
		return err
	}
	for _, topic := range resp.Topics {
		for _, p := range topic.Partitions {
			if len(p.ISR) < len(p.Replicas) {
				return fmt.Errorf("of the replicas %v of %s/%d, only %v are in sync", p.Replicas, *topic.Topic, p.Partition, p.ISR)
			}
		}
	}
	return nil
}

// AwaitValues reads the topics from their start until it has seen each one's values, and fails the test if it does not.
func (a *Admin) AwaitValues(values map[string][]string) {
	a.t.Helper()
	type record struct{ topic, value string }
	missing := map[record]bool{}
	a.do("read the records", func(ctx context.Context) error {
		consumer, err := kgo.NewClient(append(slices.Clip(a.client.Opts()),
			kgo.ConsumeTopics(slices.Collect(maps.Keys(values))...), kgo.FetchMaxWait(100*time.Millisecond))...)
		if err != nil {
			return err
		}
		defer consumer.Close()
		for topic, wanted := range values {
			for _, value := range wanted {
				missing[record{topic, value}] = true
			}
		}
		for len(missing) > 0 {
			if ctx.Err() != nil {
				return fmt.Errorf("%d are missing: %v", len(missing), missing)
			}
			consumer.PollFetches(ctx).EachRecord(func(r *kgo.Record) { delete(missing, record{r.Topic, string(r.Value)}) })
		}
		return nil
	})
}
