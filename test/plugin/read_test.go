package plugin

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/kube"
)

func TestListShowsWhatWaits(t *testing.T) {
	f := newFixture(t)
	wantText(t, f.run("list"), "Nothing waits in namespace "+f.namespace)
	wantText(t, f.run("list", "-o", "json"), `"items": []`)

	f.propose("waiting", "urgent", "done", "stale")
	f.setStatus("urgent", "approvalStatus: Approved, approvedWindow: {window: Immediate}")
	f.setStatus("done", "approvalStatus: Approved, phase: Succeeded")
	f.setStatus("stale", "outdated: true")
	const row = " KafkaTopic/orders IncreasePartitions Medium,breaking "
	wantText(t, f.run("list"), "waiting"+row+"Pending none")

	opens := f.window(own, "nights", 2, true)
	table := f.run("list")
	wantText(t, table, "waiting"+row+"Pending "+opens, "urgent"+row+"Approved now")
	wantEqual(t, strings.Count(table, "\n"), 3)
	wantText(t, f.run("list", "--all"), "done"+row+"Succeeded -", "stale"+row+"Outdated -")
	wantText(t, f.run("list", "-o", "yaml"), "risk: Medium", opens)

	f.refused("reviewer role", "list", "-A")
	wantText(t, f.run("list", "-A", "-n", "default", "--kubeconfig", f.cluster.Kubeconfig), f.namespace+" waiting"+row+"Pending "+opens)
}

func TestShowSpellsOutAKafkaChange(t *testing.T) {
	f := newFixture(t)
	f.propose("grow")
	f.run("approve", "grow", "--now", "--comment", "agreed")
	wantText(t, f.run("show", "grow"), "More room.", "partitions: 3 -> 6", "Medium risk: keys move", "breaking: the topic is compacted",
		"impact: two groups read it", "and 2 more", "State: Approved", "Reviewer: User "+f.user, "Comment: agreed")

	var shown struct {
		State   string
		Changes []struct{ From, To string }
	}
	must(t, json.Unmarshal([]byte(f.run("show", "grow", "-o", "json")), &shown))
	wantEqual(t, shown.State+" "+shown.Changes[0].From+" "+shown.Changes[0].To, "Approved 3 6")
	f.refused(`no Recommendation "shrink"`, "show", "shrink")
	f.refused("name one Recommendation", "show")
}

func TestAnyOperationIsShownAsText(t *testing.T) {
	f := newFixture(t)
	const odd = `"a\e[2J\u202e\nState: Succeeded\tb"`
	f.proposeWith("other", "description: "+odd+", operation: {apiVersion: ops.kubedb.com/v1alpha1, kind: RedisOpsRequest, metadata: {name: x}, spec: {type: "+odd+", replicas: 3}}")
	f.proposeWith("shapeless", "operation: {apiVersion: ops.sluice.dev/v1alpha1, kind: KafkaOpsRequest, metadata: {name: x}, spec: [7]}")
	wantText(t, f.run("show", "shapeless"), "Type: KafkaOpsRequest", "- 7")
	wantText(t, f.run("show", "other"), "kind: RedisOpsRequest", "replicas: 3")

	for _, args := range [][]string{{"list"}, {"reject", "other", "--comment", "\x1b[2J\nState: Succeeded"}, {"show", "other"}, {"show", "other", "-o", "json"}, {"show", "other", "-o", "yaml"}} {
		if out := f.run(args...); strings.ContainsAny(out, "\x1b\u202e\t") || strings.Contains(out, "\nState: Succeeded") {
			t.Errorf("%v lets an object's text act: %q", args, out)
		}
	}
}

func TestTheContextChoosesTheNamespace(t *testing.T) {
	f := newLocalFixture(t)
	f.propose("grow")
	config := func(args ...string) string {
		return f.cluster.Kubectl(t, "", append([]string{"config", "--kubeconfig", f.kubeconfig}, args...)...)
	}
	config("set-context", "work", "--namespace", f.namespace,
		"--cluster", config("view", "-o", "jsonpath={.clusters[0].name}"), "--user", config("view", "-o", "jsonpath={.users[0].name}"))
	wantText(t, f.run("list", "-n", "", "--context", "work"), "grow")
	f.refused("nowhere", "list", "--context", "nowhere")
}

func TestVersionNeedsNoCluster(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), harness.Binary(t, "kubectl-sluice"), "version", "-o", "json")
	cmd.Env = []string{"HOME=" + t.TempDir()}
	out, err := kube.Output(cmd)
	must(t, err)
	wantText(t, out, `"version":`)
}
