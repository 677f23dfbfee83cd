package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sluice-gitops/sluice/test/harness"
)

const (
	approvalsFile = "approvals.yaml"
	anyTopic      = "{group: gitops.monedula.dev, kind: KafkaTopic}"
	growth        = "IncreasePartitions ~orders partitions: 1 -> 2"
)

var withApprovals = []string{"-c", approvalsFile}

func supervised(kind, metadata, body string) string {
	return fmt.Sprintf("apiVersion: supervisor.appscode.com/v1alpha1\nkind: %s\nmetadata: {%s}\n%s\n", kind, metadata, body)
}

// dayFrom returns a ClusterMaintenanceWindow that is open for a day.
func dayFrom(name string, start time.Time) string {
	return supervised("ClusterMaintenanceWindow", "name: "+name,
		fmt.Sprintf("spec: {dates: [{start: %q, end: %q}]}", start.Format(time.RFC3339), start.Add(24*time.Hour).Format(time.RFC3339)))
}

func openWindow(name string) string { return dayFrom(name, time.Now().Add(-time.Hour)) }

func approvalPolicy(name, window, targets string) string {
	return supervised("ApprovalPolicy", "name: "+name,
		fmt.Sprintf("maintenanceWindowRef: {kind: ClusterMaintenanceWindow, name: %s}\ntargets: [%s]", window, targets))
}

func (f *fixture) givenGrowth() {
	f.t.Helper()
	f.givenTopic("~orders", live{})
	f.declare(strings.Replace(topic("~orders", "partitions: 2"), "metadata: {", "metadata: {labels: {tier: low}, ", 1))
}

func TestAPolicyOpensTheDestructiveGateOnlyInsideItsWindow(t *testing.T) {
	f := newFixture(t)
	f.configure("safety: {approvals: Required}")
	f.givenGrowth()
	forecast := func(line, text string) {
		t.Helper()
		for _, r := range []*result{
			f.diff(withApprovals...).want(exitOK, line),
			f.verify(withApprovals...).want(exitDrift, line),
			f.apply("-c", approvalsFile, "--dry-run").want(exitOK, line),
		} {
			wantText(t, r.command, r.stdout, text)
		}
	}

	soon := time.Now().Add(48 * time.Hour).UTC()
	shut := []string{
		approvalPolicy("a", "missing", anyTopic),
		approvalPolicy("b", "later", anyTopic), dayFrom("later", soon.Add(time.Hour)),
		approvalPolicy("c", "soon", anyTopic), dayFrom("soon", soon),
	}
	f.write(approvalsFile, shut...)
	forecast("Blocked "+growth, "default/c approves it inside ClusterMaintenanceWindow soon, which next opens at "+soon.Format(time.RFC3339))
	f.apply(withApprovals...).want(exitBlocked, "Blocked "+growth).wantNoWrites()

	f.write(approvalsFile, append(shut, approvalPolicy("d", "now", anyTopic), openWindow("now"))...)
	f.apply("-f", approvalsFile).want(exitBlocked, "Blocked "+growth).wantNoWrites().wantWarning("only validated")
	forecast("Succeeded "+growth, `"policy": "default/d"`)
	wantText(t, "the result", f.apply(withApprovals...).want(exitOK, "Succeeded "+growth).stdout, `"policy": "default/d"`, `"approved": true`)
	f.wantTopic("~orders", live{Partitions: 2})
}

func TestAPolicyApprovesOnlyWhatItMatches(t *testing.T) {
	f := newFixture(t)
	f.givenGrowth()
	topics := func(more string) string {
		return approvalPolicy("p", "now", "{group: gitops.monedula.dev, kind: KafkaTopic, "+more+"}")
	}
	const request = "group: ops.sluice.dev, kind: KafkaOpsRequest"
	for policy, want := range map[string]string{
		topics("selector: {matchLabels: {tier: low}}"):                                "Succeeded",
		topics("selector: {matchLabels: {tier: high}}"):                               "Blocked",
		topics("selector: {matchExpressions: [{key: tier, operator: DoesNotExist}]}"): "Blocked",
		topics("operations: [{" + request + "}]"):                                     "Succeeded",
		topics("operations: [{" + request + ", types: [IncreasePartitions]}]"):        "Succeeded",
		topics("operations: [{" + request + ", types: [RemoveQuota]}]"):               "Blocked",
		topics("operations: [{group: ops.kubedb.com, kind: KafkaOpsRequest}]"):        "Blocked",
		topics("operations: []"):                                                      "Blocked",
		approvalPolicy("p", "now", ""):                                                "Blocked",
		approvalPolicy("p", "now", "{group: kubedb.com, kind: KafkaTopic}"):           "Blocked",
		approvalPolicy("p", "now", "{group: gitops.monedula.dev, kind: KafkaQuota}"):  "Blocked",
		approvalPolicy("p, namespace: other", "now", anyTopic):                        "Blocked",
	} {
		f.write(approvalsFile, policy, openWindow("now"))
		wantSame(t, "the outcome under\n"+policy, f.diff(withApprovals...).wantExit(exitOK).change(growth).Status, want)
	}
}

func TestAPolicyOpensNoOtherGateAndNothingBreaking(t *testing.T) {
	f := newFixture(t)
	f.givenTopic("~orders", live{Overrides: configs{"cleanup.policy": "compact"}})
	f.givenACLs("Allow User:~app Read topic:literal:~orders", "Allow User:~app Write topic:literal:~orders")
	f.declare(topic("~orders", "partitions: 2, access: {producers: [{principal: User:~app, operations: [Write]}]}"))
	f.write(approvalsFile, approvalPolicy("all", "now", anyTopic), openWindow("now"))

	held := f.apply(withApprovals...).want(exitBlocked, "Blocked "+growth, "PruneDisabled DeleteAcl Allow User:~app Read on topic ~orders").wantNoWrites()
	wantText(t, "the reason", held.change(growth).Message, "needs a person", "the topic is compacted", "--allow-destructive")
	f.apply("-c", approvalsFile, "--allow-destructive").wantExit(exitOK)
	f.wantTopic("~orders", live{Partitions: 2, Overrides: configs{"cleanup.policy": "compact"}})
}

func TestAPolicyApprovesDroppingAQuotaLimit(t *testing.T) {
	f := newFixture(t)
	f.admin.SetQuota(f.expand("user=~app"), harness.Limits{"producer_byte_rate": 1024, "consumer_byte_rate": 1024})
	f.declare(resource("KafkaQuota", "~app", "entity: {user: User:~app}, limits: {producerByteRate: 1024}"))
	f.write(approvalsFile, approvalPolicy("quotas", "now", "{group: gitops.monedula.dev, kind: KafkaQuota}"), openWindow("now"))

	f.apply().wantExit(exitBlocked)
	f.apply(withApprovals...).wantExit(exitOK)
	wantSame(t, "the quota", f.admin.Quotas(f.prefix)[f.expand("user=~app")], harness.Limits{"producer_byte_rate": 1024})
}
