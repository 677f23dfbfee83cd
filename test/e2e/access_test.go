package e2e

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/sluice-gitops/sluice/test/harness"
)

// clientOf signs in as an application whose password is the marker.
func (f *fixture) clientOf(user string, opts ...kgo.Opt) *kgo.Client {
	f.t.Helper()
	client, err := kgo.NewClient(append(opts, kgo.SeedBrokers(f.kafka.Addrs(harness.SCRAM)...), kgo.MetadataMinAge(50*time.Millisecond),
		kgo.SASL(scram.Auth{User: f.expand(user), Pass: marker}.AsSha512Mechanism()))...)
	must(f.t, err)
	f.t.Cleanup(client.Close)
	return client
}

func TestGrantsWorkForRealClients(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	orders := f.expand("~orders")
	f.admin.CreateUser(f.expand("~writer"), marker)
	f.admin.CreateUser(f.expand("~reader"), marker)
	produce := func(client *kgo.Client, value string) error {
		return client.ProduceSync(ctx, &kgo.Record{Topic: orders, Value: []byte(value)}).FirstErr()
	}
	wantDenied := func(user string) {
		t.Helper()
		err := produce(f.clientOf(user, kgo.DisableIdempotentWrite()), "denied")
		if !errors.Is(err, kerr.TopicAuthorizationFailed) {
			t.Errorf("producing as %s: %v, want a refusal", user, err)
		}
	}
	f.declare(topic("~orders", `partitions: 1, access: {
		producers: [{principal: User:~writer, transactionalId: {name: ~tx-, patternType: prefixed}}],
		consumers: [{principal: User:~reader, group: ~readers-, groupPatternType: prefixed}]}`))
	f.apply().wantExit(exitOK)

	must(t, produce(f.clientOf("~writer"), "plain"))
	transactional := f.clientOf("~writer", kgo.TransactionalID(f.expand("~tx-1")))
	must(t, transactional.BeginTransaction())
	must(t, produce(transactional, "in a transaction"))
	must(t, transactional.EndTransaction(ctx, kgo.TryCommit))
	wantDenied("~reader")

	reader := f.clientOf("~reader", kgo.ConsumerGroup(f.expand("~readers-1")), kgo.ConsumeTopics(orders), kgo.FetchMaxWait(100*time.Millisecond))
	var values []string
	for len(values) < 2 {
		fetches := reader.PollFetches(ctx)
		must(t, fetches.Err())
		fetches.EachRecord(func(r *kgo.Record) { values = append(values, string(r.Value)) })
	}
	wantSame(t, "records", values, []string{"plain", "in a transaction"})
	must(t, reader.CommitUncommittedOffsets(ctx))

	f.declare(topic("~orders", "partitions: 1, access: {producers: [{principal: User:~writer, operations: [Describe]}]}"))
	f.apply("--prune").want(exitOK, "Succeeded DeleteAcl Allow User:~writer Write on topic ~orders")
	wantDenied("~writer")
}

func TestEveryKindOfRuleReachesKafkaAndIsPruned(t *testing.T) {
	f := newFixture(t)
	f.declare(policy("~all", `rules: [
		{principal: User:~app, resource: {type: topic, name: ~t}, operations: [Read, Write, Create, Delete, Alter, Describe, DescribeConfigs, AlterConfigs, All]},
		{principal: User:~app, resource: {type: cluster, name: kafka-cluster}, operations: [ClusterAction, IdempotentWrite]},
		{principal: User:~app, resource: {type: group, name: ~g, patternType: prefixed}, operations: [Read]},
		{principal: User:~app, resource: {type: transactionalId, name: ~tx}, operations: [Write]},
		{principal: User:~app, resource: {type: delegationToken, name: ~token}, operations: [Describe]},
		{principal: "User:CN=~app,O=Büro AG", permission: Deny, host: 10.0.0.1, resource: {type: topic, name: "*"}, operations: [Write]}]`))
	f.apply().wantExit(exitOK)
	want := each("Allow User:~app", "ClusterAction cluster:literal:kafka-cluster", "IdempotentWrite cluster:literal:kafka-cluster",
		"Read group:prefixed:~g", "Write transactionalId:literal:~tx", "Describe delegationToken:literal:~token")
	want = append(want, "Deny User:CN=~app,O=Büro AG Write topic:literal:* from 10.0.0.1")
	for _, operation := range []string{"Read", "Write", "Create", "Delete", "Alter", "Describe", "DescribeConfigs", "AlterConfigs", "All"} {
		want = append(want, "Allow User:~app "+operation+" topic:literal:~t")
	}
	f.wantACLs(want...)
	f.wantAtRest()

	f.givenACLs(mapped(want[:5], func(acl string) string { return acl + " from 10.0.0.2" })...)
	wantSame(t, "summary", f.apply("--prune").wantExit(exitOK).Summary, map[string]int{"Succeeded": 5})
	f.wantACLs(want...)
}
