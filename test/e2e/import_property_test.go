package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/test/harness"
)

// What a cluster's contents are drawn from. The lists are short, so that draws meet.
var (
	oddTopics = []string{
		"orders", "Orders", "ORDERS", "orders_", "-orders", "a.b", "A_B", "a-b", "...", "_", "-", "con", "CON.x", "nul", "no", "on", "null", "1e3", "007",
		"0x1f", "12", "2001-01-01", ".hidden", "__private", "_schemas", "x.yaml", strings.Repeat("long", 62), strings.Repeat("Long", 62) + "x",
	}
	oddNames = []string{
		"app", "App", "app_", "a.b", "a-b", "a_b", "a b", " pad ", "*", "a*", "~", "no", "1:20", "<default>", "CN=a,O=b c", "../up", `c:\d`, "é", "日本", "😀", "#x", "a: b",
		"- x", "{a}", `"q"`, "'", "%41", "line\nbreak", "tab\t", "\x1b[0m", "\u202e", "\ufffd", "\u2028", "User:x", strings.Repeat("n", 300),
	}
	oddHosts   = []string{"10.0.0.1", "::1", "example.com", "10.0.0.0/8", "a b", "a,b", ""}
	oddConfigs = map[string][]string{
		"retention.ms": {"-1", "0", "007", "9223372036854775807"}, "retention.bytes": {"-1", "-5", "1"},
		"cleanup.policy": {"compact", "delete, compact", ""}, "min.cleanable.dirty.ratio": {"0.50", "1", "0.0001"},
		"preallocate": {"TRUE", "false"}, "compression.type": {"producer", "zstd"}, "min.insync.replicas": {"1", "5"},
		"leader.replication.throttled.replicas": {"*", "0:1"}, "message.timestamp.type": {"LogAppendTime"},
	}
)

// estateFiller puts arbitrary objects on a broker, past every check of sluice's. What the broker refuses is not there.
type estateFiller struct {
	*rand.Rand
	f *fixture
}

func drawOne[T any](r estateFiller, from ...T) T { return from[r.IntN(len(from))] }

// mostly returns one of the usual values, and now and then an odd one.
func (r estateFiller) mostly(odd []string, usual ...string) string {
	if r.IntN(8) == 0 {
		return drawOne(r, odd...)
	}
	return drawOne(r, usual...)
}

func (r estateFiller) send(req kmsg.Request) {
	_, err := r.f.kafka.Client().Request(r.f.t.Context(), req)
	must(r.f.t, err)
}

func (r estateFiller) topic() {
	t := kmsg.CreateTopicsRequestTopic{Topic: drawOne(r, oddTopics...), NumPartitions: 1 + r.Int32N(2), ReplicationFactor: 1}
	for _, key := range slices.Sorted(maps.Keys(oddConfigs)) {
		if r.IntN(3) == 0 {
			t.Configs = append(t.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: new(drawOne(r, oddConfigs[key]...))})
		}
	}
	r.send(&kmsg.CreateTopicsRequest{Topics: []kmsg.CreateTopicsRequestTopic{t}, TimeoutMillis: 60_000})
}

func (r estateFiller) acls() {
	var req kmsg.CreateACLsRequest
	who := kmsg.CreateACLsRequestCreation{
		Principal: r.mostly([]string{"Group:", "user:", "User: ", ":", "a-b:"}, "User:") + r.mostly(oddNames, fmt.Sprint("svc", r.IntN(40))),
		Host:      r.mostly(oddHosts, "*"),
	}
	grant := func(typ kmsg.ACLResourceType, name string, operations ...kmsg.ACLOperation) {
		acl := who
		acl.ResourceType, acl.ResourceName, acl.ResourcePatternType = typ, name, kmsg.ACLResourcePatternTypeLiteral
		if r.IntN(6) == 0 {
			acl.ResourcePatternType = kmsg.ACLResourcePatternTypePrefixed
		}
		if r.IntN(5) == 0 {
			operations = append(operations, kmsg.ACLOperation(2+r.IntN(14)))
		}
		for _, acl.Operation = range operations {
			for _, acl.PermissionType = range []kmsg.ACLPermissionType{kmsg.ACLPermissionTypeAllow, kmsg.ACLPermissionTypeDeny} {
				if rare := r.IntN(25) == 0; rare == (acl.PermissionType == kmsg.ACLPermissionTypeDeny) {
					req.Creations = append(req.Creations, acl)
				}
			}
		}
	}
	topic, name := r.mostly(oddNames, oddTopics...), drawOne(r, oddNames...)
	switch r.IntN(5) {
	case 0, 1:
		grant(kmsg.ACLResourceTypeTopic, topic, kmsg.ACLOperationRead, kmsg.ACLOperationDescribe)
		grant(kmsg.ACLResourceTypeGroup, name, kmsg.ACLOperationRead)
	case 2:
		grant(kmsg.ACLResourceTypeTransactionalId, name, kmsg.ACLOperationWrite, kmsg.ACLOperationDescribe)
		fallthrough
	case 3:
		grant(kmsg.ACLResourceTypeTopic, topic, kmsg.ACLOperationWrite, kmsg.ACLOperationDescribe)
	default:
		grant(kmsg.ACLResourceType(2+r.IntN(6)), drawOne(r, name, "kafka-cluster"), kmsg.ACLOperation(2+r.IntN(14)))
	}
	r.send(&req)
}

func (r estateFiller) quota() {
	var entry kmsg.AlterClientQuotasRequestEntry
	keys := []string{"producer_byte_rate", "consumer_byte_rate", "request_percentage", "controller_mutation_rate"}
	for _, typ := range drawOne(r, []string{"user"}, []string{"client-id"}, []string{"user", "client-id"}, []string{"ip"}) {
		part := kmsg.AlterClientQuotasRequestEntryEntity{Type: typ, Name: new(drawOne(r, oddNames...))}
		if typ == "ip" {
			part.Name, keys = new(drawOne(r, "192.0.2.7", "2001:db8::1")), []string{"connection_creation_rate"}
		}
		if r.IntN(5) == 0 {
			part.Name = nil
		}
		entry.Entity = append(entry.Entity, part)
	}
	// A default applies to the test's own clients too, so it has to be generous.
	values := []float64{1 << 30, 1 << 53, 1 << 63, 1e21, 1e9 + 0.5}
	if !slices.ContainsFunc(entry.Entity, func(part kmsg.AlterClientQuotasRequestEntryEntity) bool { return part.Name == nil }) {
		values = append(values, 1, 0.1, 1e-7)
	}
	entry.Ops = []kmsg.AlterClientQuotasRequestEntryOp{{Key: drawOne(r, keys...), Value: drawOne(r, values...)}}
	r.send(&kmsg.AlterClientQuotasRequest{Entries: []kmsg.AlterClientQuotasRequestEntry{entry}})
}

func (r estateFiller) user() {
	_, err := r.f.admin.Kadm.AlterUserSCRAMs(r.f.t.Context(), nil, []kadm.UpsertSCRAM{{
		User: drawOne(r, oddNames...), Mechanism: drawOne(r, kadm.ScramSha256, kadm.ScramSha512), Iterations: drawOne[int32](r, 4096, 5000), Password: marker,
	}})
	must(r.f.t, err)
}

func TestImportOfAnyCluster(t *testing.T) {
	t.Parallel()
	k := harness.NewKafka(t, oneBroker)
	f := &fixture{t: t, kafka: k, admin: k.Admin(t), proxy: k.Proxy(t, harness.Plaintext), prefix: harness.Prefix(t), dir: t.TempDir()}
	f.configure("")

	for seed := range uint64(4) {
		fill := estateFiller{rand.New(rand.NewPCG(seed, 1)), f}
		for range 12 {
			fill.topic()
			fill.quota()
			fill.user()
			for range 5 {
				fill.acls()
			}
		}
		// A broker shows changes in order, so once it shows this one it shows all.
		f.givenTopic(fmt.Sprint("~round", seed), live{})

		dir := fmt.Sprint("seed", seed)
		flags := []string{"--include-internal", "--namespace-strategy", []string{"single", "prefix"}[seed%2]}
		first := summaryOfImport(f.importAll(append(flags, "-o", "json", "--output-dir", dir)...).wantExit(exitOK))
		f.wantImportClean(dir)
		second := summaryOfImport(f.importAll(append(flags, "-o", "json", "--output-dir", dir+"-again")...).wantExit(exitOK))
		wantSame(t, "the second import", f.importedTree(dir+"-again"), f.importedTree(dir))
		wantSame(t, "what the second import left out", second.LeftOut, first.LeftOut)
		f.wantNothingLost(dir, first)
	}
}

// wantNothingLost checks that each of the broker's objects is either declared or listed.
// An empty simulator lacks all that is declared.
func (f *fixture) wantNothingLost(dir string, r imported) {
	t := f.t
	t.Helper()
	got := map[string]int{}
	for _, c := range f.sluice("diff", "-R", "-f", dir, "--sandbox", "-o", "json").wantExit(exitOK).Changes {
		got[c.Action]++
	}
	for _, left := range r.LeftOut {
		for start, action := range map[string]string{"ACL ": "CreateAcl", "the quota of ": "SetQuota", "user ": "CreateScramCredential"} {
			if strings.HasPrefix(left.Object, start) {
				got[action]++
			}
		}
	}
	users, err := f.admin.Kadm.DescribeUserSCRAMs(t.Context())
	must(t, err)
	quotas, err := f.admin.Kadm.DescribeClientQuotas(t.Context(), false, nil)
	must(t, err)
	wantSame(t, "objects declared or listed", got, map[string]int{
		"CreateTopic": len(f.admin.Topics("")), "CreateAcl": len(f.admin.ACLs("")), "SetQuota": len(quotas), "CreateScramCredential": len(users),
	})
	t.Logf("%s: %v, of which %d are left out", dir, got, len(r.LeftOut))
}
