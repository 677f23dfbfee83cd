package harness_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/sluice-gitops/sluice/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func connect(t *testing.T, addrs []string, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(addrs...), kgo.DisableClientMetrics())...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func TestAdminTopics(t *testing.T) {
	k := harness.SharedKafka(t, harness.KafkaOptions{})
	admin, prefix := k.Admin(t), harness.Prefix(t)
	name := prefix + "orders"

	admin.CreateTopic(name, harness.Topic{Partitions: 2, Overrides: map[string]string{"retention.ms": "600000"}})
	admin.SetPartitions(name, 3)
	admin.SetConfig(name, "cleanup.policy", "compact")
	admin.UnsetConfig(name, "retention.ms")
	admin.Produce(name, "a", "b")
	equal(t, "topic", admin.Topic(name),
		harness.Topic{Partitions: 3, Replicas: 1, Overrides: map[string]string{"cleanup.policy": "compact"}})
	equal(t, "names", admin.Topics(prefix), []string{name})
	equal(t, "records", admin.Records(name), 2)
	if out := k.Run(t, harness.TopicsTool, "--describe", "--topic", name); !strings.Contains(out, "PartitionCount: 3") {
		t.Errorf("Kafka's own tool shows:\n%s", out)
	}

	admin.DeleteTopic(name)
	equal(t, "deleted topic", admin.Topic(name), harness.Topic{})
	admin.CreateTopic(name, harness.Topic{})
	admin.Produce(name, "c")
	equal(t, "records of the new topic", admin.Records(name), 1)
}

func TestAdminACLs(t *testing.T) {
	admin, p := harness.SharedKafka(t, harness.KafkaOptions{}).Admin(t), harness.Prefix(t)
	acls := []string{
		"Allow User:CN=" + p + "a b DescribeConfigs cluster:literal:kafka-cluster",
		"Deny User:bob Write transactionalId:prefixed:" + p + " from 127.0.0.2",
	}
	admin.CreateACLs(acls...)
	equal(t, "created", admin.ACLs(p), acls)
	admin.DeleteACLs(acls[0])
	equal(t, "left", admin.ACLs(p), acls[1:])
}

func TestSCRAMUsersHaveOnlyTheirRights(t *testing.T) {
	k := harness.SharedKafka(t, harness.KafkaOptions{})
	admin, p := k.Admin(t), harness.Prefix(t)
	admin.CreateTopic(p+"open", harness.Topic{})
	admin.CreateTopic(p+"shut", harness.Topic{})
	admin.CreateUser(p+"user", "secret")
	admin.CreateACLs("Allow User:" + p + "user Describe topic:literal:" + p + "open")

	for login, seesAll := range map[*scram.Auth]bool{
		{User: p + "user", Pass: "secret"}:                     false,
		{User: harness.AdminUser, Pass: harness.AdminPassword}: true,
	} {
		for _, signIn := range []kgo.Opt{kgo.SASL(login.AsSha256Mechanism()), kgo.SASL(login.AsSha512Mechanism())} {
			seen, err := kadm.NewClient(connect(t, k.Proxy(t, harness.SCRAM).Addrs(), signIn)).Metadata(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			equal(t, "cluster ID", seen.Cluster, k.ClusterID)
			equal(t, login.User+" sees", []bool{seen.Topics.Has(p + "open"), seen.Topics.Has(p + "shut")}, []bool{true, seesAll})
		}
	}
}

func TestMissingProgramsAreNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := harness.StartKafka(t.Context(), harness.KafkaOptions{}); err == nil || !strings.Contains(err.Error(), "need Java 17") {
		t.Errorf("got %v, want an error that asks for Java", err)
	}
}
