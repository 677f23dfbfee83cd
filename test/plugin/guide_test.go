package plugin

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/kube"
)

// await returns what read gives, once that holds phrase.
func await(t *testing.T, phrase string, read func() string) string {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		text := read()
		if strings.Contains(text, phrase) {
			return text
		}
		if time.Now().After(deadline) {
			t.Fatalf("never got %q in:\n%s", phrase, text)
		}
	}
}

func TestTheGuideTakesAnIncreaseFromCommitToDone(t *testing.T) {
	f, kafka := newFixture(t), harness.SharedKafka(t, harness.KafkaOptions{})
	guide, err := os.ReadFile(filepath.Join(kube.Root(), "docs", "approvals.md"))
	must(t, err)
	here := strings.NewReplacer("shop", f.namespace, "kafka.example.com:9092", kafka.Bootstrap(harness.Plaintext))
	var examples []string
	for _, block := range strings.Split(here.Replace(string(guide)), "```yaml\n")[1:] {
		example, _, _ := strings.Cut(block, "```")
		examples = append(examples, example)
	}
	admin := kafka.Admin(t)
	admin.CreateTopic("orders", harness.Topic{Partitions: 3})
	f.admin(strings.Join(examples[:3], "---\n"), "apply", "-f", "-")
	f.cluster.StartOperatorWith(t, kube.OperatorOptions{Proxy: f.cluster.Proxy(t, f.namespace)})

	message := await(t, "orders-increasepartitions-", func() string {
		return f.admin("", "get", "kafkatopic", "orders", "-o", `jsonpath={.status.conditions[?(@.type=="Ready")].message}`)
	})
	name := f.admin("", "get", "recommendations", "-o", "jsonpath={.items[0].metadata.name}")
	wantText(t, message, name)
	wantText(t, f.run("list"), name+" KafkaTopic/orders IncreasePartitions Medium Pending")
	wantText(t, f.run("show", name), "partitions: 3 -> 6")
	wantEqual(t, admin.Topic("orders").Partitions, 3)

	// The guide's window may be open today, so this one stands in for it.
	f.window(own, "later", 2, false)
	wantText(t, f.run("approve", name, "--window", "later", "--comment", "agreed with billing"), "It runs at")
	await(t, "Waiting", func() string { return f.status(name).Phase })
	wantEqual(t, admin.Topic("orders").Partitions, 3)

	f.run("approve", name, "--now")
	await(t, "Succeeded", func() string { return f.status(name).Phase })
	wantText(t, f.run("list", "--all"), "Succeeded")
	wantEqual(t, admin.Topic("orders").Partitions, 6)

	// From here on the guide's policy approves, without a person.
	f.admin(examples[3], "apply", "-f", "-")
	f.admin(strings.Replace(examples[2], "partitions: 6", "partitions: 9", 1), "apply", "-f", "-")
	await(t, "Approved", func() string {
		return f.admin("", "get", "recommendations", "--field-selector", "metadata.name!="+name, "-o", "jsonpath={.items[*].status.approvalStatus}")
	})
}
