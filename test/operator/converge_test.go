package operator

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/kube"
)

func TestEveryKindConvergesAndFollowsEdits(t *testing.T) {
	e := newEstate(t)
	e.converge(e.all()...)
	e.wantKafka(wholeEstate...)
	for m, condition := range map[*manifest]string{
		&e.topic: "TopicSynced", &e.policy: "AccessPolicySynced", &e.quota: "QuotaSynced", &e.user: "UserSynced", &e.binding: "RoleBindingSynced",
	} {
		s := e.waitFor(*m, condition+"=True")
		wantSame(t, m.kind+"'s phase", s.Status.Phase, api.PhaseReady)
		wantSame(t, m.kind+"'s finalizers", s.Finalizers, []string{api.Finalizer})
		wantSame(t, m.kind+"'s drift", s.Status.Drift, &api.Drift{})
		if s.Status.ObservedGeneration != s.Generation || s.Status.LastAppliedTime == nil || s.Status.LastCheckedTime == nil {
			t.Errorf("%s lacks a generation or a time: %+v", m, s.Status)
		}
		e.waitEvent(*m, "Normal Applied")
	}
	status := get[api.KafkaTopic](e.fixture, e.topic).Status
	wantSame(t, "observedTopic", status.ObservedTopic, &api.ObservedTopic{
		TopicName: e.expand("~orders"), TopicID: kafkaSpelling(e.topicID("~orders")),
		Partitions: 1, ReplicationFactor: 1, Config: map[string]string{"retention.ms": "600000"},
	})
	wantSame(t, "observedAccess", len(status.ObservedAccess), 1)
	wantSame(t, "observedRules", len(get[api.KafkaAccessPolicy](e.fixture, e.policy).Status.ObservedRules), 1)
	wantSame(t, "observedResources", get[api.KafkaRoleBinding](e.fixture, e.binding).Status.ObservedResources,
		[]api.ObservedResource{{Type: "Topic", Name: e.expand("~orders"), PatternType: "literal"}})

	e.converge(e.topic.edit("600000", "700000"), e.policy.edit("[Read]", "[Read, Describe]"), e.quota.edit("1024", "2048"),
		e.user.edit("8192", "4096"), e.binding.edit("resources: [", "resources: [{type: Group, name: ~g}, "))
	e.wantKafka("topic ~orders 1 map[retention.ms:700000]", ordersACL, auditACL, "Allow User:~audit Describe topic:literal:~orders",
		"quota user=~app map[producer_byte_rate:2048]", "user ~app SCRAM-SHA-512 4096", appBinding, "kafka DeveloperRead User:~app on Group:LITERAL:~g")
}

// kafkaSpelling writes a topic ID as Kafka's tools do.
func kafkaSpelling(id kadm.TopicID) string {
	return strings.NewReplacer("+", "-", "/", "_", "=", "").Replace(id.String())
}

func TestResyncCorrectsOnlyWhatIsDeclared(t *testing.T) {
	e := newEstate(t, resyncOften)
	e.converge(e.topic.edit("config: {", "drift: {ignoreFields: [config.segment.ms, partitions]}, config: {segment.ms: 900000, "), e.policy, e.quota, e.user, e.binding)
	orders := e.expand("~orders")
	e.admin.SetConfig(orders, "segment.ms", "800000")
	e.admin.SetConfig(orders, "max.message.bytes", "2000")
	e.admin.SetPartitions(orders, 3)
	e.admin.CreateTopic(e.expand("~stranger"), harness.Topic{})
	e.givenACLs("Allow User:~stranger Read topic:literal:~orders")

	// The operator is stopped because the helpers wait to see their own writes.
	must(t, e.operator.Stop())
	e.admin.SetConfig(orders, "retention.ms", "1000")
	e.admin.DeleteACLs(e.expand(ordersACL), e.expand(auditACL))
	e.admin.SetQuota(e.expand("user=~app"), harness.Limits{"producer_byte_rate": 5})
	e.admin.SetCredential(e.expand("~app"), kadm.ScramSha512, 4096, "by-hand")
	e.start(resyncOften)
	e.waitResyncs(2)
	want := []string{
		"topic ~orders 3 map[max.message.bytes:2000 retention.ms:600000 segment.ms:800000]", ordersACL, auditACL, appQuota, appCredential, appBinding,
		"topic ~stranger 1 map[]", "Allow User:~stranger Read topic:literal:~orders",
	}
	e.eventually(func() error { return same("Kafka", e.inKafka(), slices.Sorted(slices.Values(want))) })

	// Under a running operator, only a resync can find this.
	answers, err := e.admin.Kadm.AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: "retention.ms", Value: new("2000")}}, orders)
	must(t, err)
	must(t, answers[0].Err)
	e.waitEvent(e.topic, "Normal Applied", "retention.ms: 2000")
	e.wantKafka(want...)
}

func TestAtRestNothingIsWritten(t *testing.T) {
	e := newEstate(t, resyncOften)
	e.converge(e.all()...)
	e.settle(e.all()...)
	e.forgetRequests()
	e.api.Reset()
	passes, resyncs := e.passes()
	e.waitResyncs(10)

	requests := e.proxy.Count()
	passesNow, resyncsNow := e.passes()
	passes, resyncs = passesNow-passes, resyncsNow-resyncs
	e.wantUntouched()
	// Each read of MDS may wake one more pass, which finds nothing to do.
	if passes > 2*resyncs+2 || requests > 20*resyncs {
		t.Errorf("%d resyncs took %d passes and %d requests: %v", resyncs, passes, requests, e.proxy.Counts())
	}
	for _, r := range e.api.Requests(kube.Request{}) {
		if r.Verb != "watch" && !strings.HasSuffix(r.Resource, "/status") {
			t.Errorf("at rest, the operator sent %+v", r)
		}
	}
}

func TestStatusOnlyUpdatesCauseNoPass(t *testing.T) {
	f := newFixture(t)
	orders, marker := topic("~orders", "partitions: 1"), topic("~marker", "partitions: 1")
	f.converge(orders)
	f.waitReady(f.cluster(""))
	f.proxy.Reset()
	before, _ := f.passes()
	for day := range 20 {
		f.patchStatus(f.cluster(""), day)
		f.patchStatus(orders, day)
	}
	f.converge(marker)
	wantSame(t, "writes", f.proxy.Writes(), []string{kmsg.CreateTopics.Name()})
	// The first pass and the answer to its probe may still have been under way.
	if after, _ := f.passes(); after-before > 3 {
		t.Errorf("40 status updates and one new resource caused %d passes", after-before)
	}
}

func (f *fixture) patchStatus(m manifest, day int) {
	f.t.Helper()
	patch := fmt.Appendf(nil, `{"status": {"lastCheckedTime": "2020-01-%02dT00:00:00Z"}}`, day+1)
	must(f.t, f.kube.Client.Status().Patch(f.t.Context(), f.stub(m), client.RawPatch(types.MergePatchType, patch)))
}

func TestTheCLIAndTheOperatorMakeTheSameKafka(t *testing.T) {
	e := newEstate(t)
	const fromSecret, fromEnv = "secretKeyRef: {name: app, key: password}", "env: APP_PASSWORD"
	manifests := []manifest{
		topic("~orders", `partitions: 3, config: {retention.ms: 604800000, cleanup.policy: "compact,delete", min.cleanable.dirty.ratio: 0.25, preallocate: true},
			access: {producers: [{principal: "User:~app", transactionalId: {name: ~tx-, patternType: prefixed}}],
			consumers: [{principal: "User:~billing", group: ~billing, host: 10.0.0.1}]}`),
		topic("~renamed", "topicName: ~Payments_v1, partitions: 1, replicationFactor: 1"),
		topic("~watched", "partitions: 1, reconciliation: {mode: ObserveOnly}"),
		policy("~deny", `rules: [{principal: "User:~intern", permission: Deny, resource: {type: topic, name: ~pay, patternType: prefixed}, operations: [All]}]`),
		quota("~pair", `entity: {user: "User:~app", clientId: ~c}, limits: {consumerByteRate: 1048576, requestPercentage: 12.5}`),
		e.policy, e.quota, e.binding,
		user("~app", "mechanism: SCRAM-SHA-256, password: {valueFrom: {"+fromSecret+"}}"),
	}
	e.apply(object("v1", "Secret", "app", "stringData: {password: same-in-both}"))
	e.converge(manifests...)

	// The CLI works beside it, under another prefix. Only the source of the password has to differ.
	cli, beside := *e, *e.fixture
	beside.prefix, cli.fixture = harness.Prefix(t), &beside
	dir := t.TempDir()
	text := strings.ReplaceAll(strings.Join(mapped(manifests, cli.yaml), "---\n"), fromSecret, fromEnv)
	must(t, os.WriteFile(filepath.Join(dir, "all.yaml"), []byte(text), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "cluster.yaml"), []byte(cli.yaml(e.cluster(e.mdsField))), 0o600))
	cmd := exec.CommandContext(t.Context(), harness.Binary(t, "sluice"), "apply", "-f", "all.yaml", "-c", "cluster.yaml")
	cmd.Dir, cmd.Env = dir, []string{"APP_PASSWORD=same-in-both"}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	wantSame(t, "objects made", len(e.inKafka()), 15)
	e.wantKafka(cli.inKafka()...)
	for _, name := range []string{e.expand("~app"), cli.expand("~app")} {
		harness.Eventually(t, func() error { return e.kafka.TrySCRAM(t.Context(), name, kadm.ScramSha256, "same-in-both") })
	}
}
