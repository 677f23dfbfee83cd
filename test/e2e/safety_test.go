package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
)

func TestGateDataLossHoldsOnlyWhatDiscardsRecords(t *testing.T) {
	f := newFixture(t)
	before := configs{"retention.ms": "9000000", "retention.bytes": "9000000"}
	f.givenTopic("~less", live{Overrides: before})
	f.givenTopic("~more", live{Overrides: before})
	f.declare(
		topic("~less", "partitions: 1, config: {retention.ms: 1000, retention.bytes: 1000, cleanup.policy: compact}"),
		topic("~more", "partitions: 1, config: {retention.ms: -1, retention.bytes: 9000001}"))
	losing := each("UpdateTopicConfig ~less", "retention.ms: 9000000 -> 1000", "retention.bytes: 9000000 -> 1000", "cleanup.policy: delete -> compact")
	keeping := each("Succeeded UpdateTopicConfig ~more", "retention.ms: 9000000 -> -1", "retention.bytes: 9000000 -> 9000001")
	f.diff("--fail-on", "high").want(exitDrift, slices.Concat(each("Succeeded", losing...), keeping)...)

	f.configure("safety: {gateDataLoss: true}")
	r := f.apply("--prune", allowDelete).want(exitBlocked, slices.Concat(each("Blocked", losing...), keeping)...)
	wantText(t, "the message", r.change(losing[0]).Message, "--allow-destructive")
	f.wantTopic("~less", live{Overrides: before})
	f.apply("--allow-destructive").want(exitOK, each("Succeeded", losing...)...)

	// The broker's default is shorter than for ever.
	f.declare(topic("~more", "partitions: 1, unsetConfig: [retention.ms]"))
	f.apply().wantExit(exitBlocked).wantNoWrites()
}

func TestMaxRemovalsRemovesAllOrNone(t *testing.T) {
	f := newFixture(t)
	f.givenTopic("~old", live{})
	f.givenACLs("Allow User:~a Read topic:literal:~t", "Allow User:~b Read topic:literal:~t")
	f.declare(topic("~old", ensureAbsent), topic("~t", "partitions: 1, access: {exclusive: true}"))
	removals := []string{"DeleteTopic ~old", "DeleteAcl Allow User:~a Read on topic ~t", "DeleteAcl Allow User:~b Read on topic ~t"}

	f.configure("safety: {maxRemovals: 2}")
	r := f.apply(allGates...).want(exitBlocked, append(each("Blocked", removals...), "Succeeded CreateTopic ~t")...)
	wantSame(t, "writes", r.writes, []string{"CreateTopics"})
	human := f.apply(slices.Concat(allGates, []string{"-o", "human"})...).stdout
	if wantText(t, "the plan", human, "safety.maxRemovals (2)"); strings.Contains(human, "run apply with") {
		t.Errorf("the plan offers a flag that cannot help:\n%s", human)
	}

	f.configure("safety: {maxRemovals: 3}")
	f.apply(allGates...).want(exitOK, each("Succeeded", removals...)...)
	f.wantTopics("~t")
	f.wantACLs()
}

func TestSluiceDoesNotLockItselfOut(t *testing.T) {
	f := newFixture(t)
	own := []string{"Allow User:~sluice Alter cluster:literal:kafka-cluster", "Allow User:~sluice DescribeConfigs cluster:literal:kafka-cluster", "Allow User:~sluice All topic:prefixed:~"}
	f.actAs(own...)
	f.givenTopic("~t", live{})
	const alter = "{principal: User:~sluice, resource: {type: cluster, name: kafka-cluster}, operations: [Alter]}"
	deny := strings.Replace(rule("User:*", "~t", "AlterConfigs"), "{", "{permission: Deny, ", 1)
	for change, manifest := range map[string]string{
		"DeleteAcl Allow User:~sluice Alter on the cluster": policy("~p", ensureAbsent+"rules: ["+alter+"]"),
		"DeleteAcl Allow User:~sluice All on topic ~ ":      policy("~p", "rules: [{principal: User:~sluice, resource: {type: topic, name: \"~\", patternType: prefixed}, operations: [Describe]}]"),
		"CreateAcl Deny User:* AlterConfigs on topic ~t":    policy("~p", "rules: ["+deny+"]"),
		"DeleteScramCredential ~sluice":                     resource("KafkaUser", "~sluice", ensureAbsent+"revokeAll: true"),
	} {
		f.declare(topic("~t", "partitions: 1"), manifest)
		f.diff("--fail-on", "error").wantExit(exitDrift)
		got := f.apply(allGates...).wantExit(exitError).change("Rejected " + change)
		wantText(t, change, got.Error, "safety.allowLockout")
	}
	own = append(own, "Allow User:~sluice Describe topic:prefixed:~")
	f.wantACLs(own...)
	f.wantPassword("~sluice", scram512, marker)

	f.declare(policy("~p", "rules: ["+deny+"]"), topic("~t", "partitions: 1"))
	f.configure(`safety: {allowLockout: true}, auth: {mechanism: SCRAM-SHA-512, scram: {
		username: {valueFrom: {env: KAFKA_USERNAME}}, password: {valueFrom: {env: KAFKA_PASSWORD}}}}`)
	f.apply().want(exitOK, "Succeeded CreateAcl Deny User:* AlterConfigs on topic ~t")
	f.declare(topic("~t", "partitions: 1, config: {retention.ms: -1}"))
	wantText(t, "the error", f.apply().wantExit(exitError).change("UpdateTopicConfig").Error, "AUTHORIZATION_FAILED")
}

func TestANamedPrincipalIsGuardedAndSoIsTheCredential(t *testing.T) {
	f := newFixture(t)
	f.actAs("Allow User:~sluice All cluster:literal:kafka-cluster", "Allow User:~mapped Alter cluster:literal:kafka-cluster")
	f.configure(`safety: {principal: "User:~mapped"}, auth: {mechanism: SCRAM-SHA-512, scram: {
		username: {valueFrom: {env: KAFKA_USERNAME}}, password: {valueFrom: {env: KAFKA_PASSWORD}}}}`)
	f.declare(resource("KafkaUser", "~sluice", ensureAbsent),
		policy("~p", ensureAbsent+"rules: [{principal: User:~mapped, resource: {type: cluster, name: kafka-cluster}, operations: [Alter]}]"))
	r := f.apply(allGates...).wantExit(exitError)
	for _, change := range []string{"DeleteScramCredential ~sluice", "DeleteAcl Allow User:~mapped Alter on the cluster"} {
		wantText(t, change, r.change("Rejected "+change).Error, "safety.allowLockout")
	}
	r.wantNoWrites()
}

func TestASuperUserIsNotHinderedByLockout(t *testing.T) {
	f := newFixture(t)
	f.givenTopic("~t", live{})
	f.givenACLs("Allow User:ANONYMOUS All topic:literal:~t")
	f.declare(topic("~t", "partitions: 1, access: {exclusive: true}"),
		policy("~p", "rules: [{principal: \"User:*\", permission: Deny, resource: {type: topic, name: ~t}, operations: [All]}]"))
	r := f.apply("--prune").want(exitOK, "Succeeded DeleteAcl Allow User:ANONYMOUS All on topic ~t", "Succeeded CreateAcl Deny User:* All on topic ~t")
	wantText(t, "warnings", strings.Join(r.change("Deny").Warnings, "\n"), "unless that is a super user")
	f.wantAtRest()
}

func TestAPinnedClusterIDRefusesAnotherCluster(t *testing.T) {
	f := newFixture(t)
	f.declare(topic("~t", "partitions: 1"))
	f.configure("safety: {clusterId: another}")
	f.apply().wantError(`safety.clusterId is "another"`)
	f.run("audit").wantError("safety.clusterId")
	d := f.doctor()
	wantLines(t, "failed checks", d.named("fail"), []string{"kafka-connect"})

	metadata, err := kadm.NewClient(f.kafka.Client()).BrokerMetadata(t.Context())
	must(t, err)
	f.configure(fmt.Sprintf("safety: {clusterId: %q}", metadata.Cluster))
	f.apply().want(exitOK, "Succeeded CreateTopic ~t")
}

func TestDoctorNamesTheRightsThatRetiringNeeds(t *testing.T) {
	f := newFixture(t)
	f.actAs("Allow User:~sluice Describe cluster:literal:kafka-cluster", "Allow User:~sluice DescribeConfigs cluster:literal:kafka-cluster", "Allow User:~sluice Describe topic:prefixed:~")
	f.givenTopic("~t", live{})
	f.givenQuota("user=~app", quotaLimits{"producer_byte_rate": 1000})
	f.givenACLs("Allow User:~app Read topic:literal:~t")
	f.declare(topic("~t", ensureAbsent), resource("KafkaUser", "~app", ensureAbsent+"revokeAll: true"))

	lacking := f.doctor("-f", "manifests").remedies("fail")
	wantLines(t, "remedies", lacking, each("Allow User:~sluice", "Delete topic:literal:~t", "Alter cluster:literal:kafka-cluster", "AlterConfigs cluster:literal:kafka-cluster"))
	f.givenACLs(lacking...)
	wantLines(t, "failed checks", f.doctor("-f", "manifests").named("fail"), nil)
	f.apply(allowDelete).want(exitOK, each("Succeeded", "DeleteTopic ~t", "DeleteAcl Allow User:~app Read on topic ~t", "DeleteQuota user User:~app")...)
}
