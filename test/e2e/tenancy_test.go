package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sluice-gitops/sluice/test/fakes/mds"
)

func TestATeamChangesNothingOfAnotherTeams(t *testing.T) {
	f := rbacFixture{newFixture(t), mds.Start(t, mds.Options{})}
	f.configure(fmt.Sprintf(`authorization: {mds: {endpoint: %q, clusters: %s}},
		tenancy: {topicPrefixes: [{namespaces: [pay, shop], prefixes: ["~{namespace}."]}]}`, f.mds.URL, mds.Clusters))
	in := func(namespace, manifest string) string {
		return strings.Replace(manifest, "metadata: {", "metadata: {namespace: "+namespace+", ", 1)
	}
	const role, acl = "kafka DeveloperRead User:~app on Topic:LITERAL:", "Allow User:~app "
	f.givenBindings(role+"~pay.old", role+"~shop.orders")
	f.givenACLs(acl+"Write topic:literal:~pay.orders", acl+"Read topic:literal:~shop.orders")
	own := []string{
		in("pay", policy("own", "rules: ["+rule("User:~app", "~pay.orders", "Read")+"]")),
		in("pay", kafkaRoleBinding("own", "User:~app", "DeveloperRead", "kafka", "resources: [{type: Topic, name: ~pay.orders}]")),
	}

	theirs := policy("theirs", "rules: ["+rule("User:~app", "~shop.orders", "Write")+"]")
	for text, breach := range map[string]string{`may not name the topic "~shop.orders"`: in("pay", theirs), "no rule matches it": theirs} {
		f.declare(append(own, breach)...)
		f.apply(allGates...).wantError(text)
		f.wantMDSWrites()
	}

	f.declare(own...)
	f.apply("--prune").wantExit(exitOK)
	f.wantBindings(role+"~pay.orders", role+"~shop.orders")
	f.wantACLs(acl+"Read topic:literal:~pay.orders", acl+"Read topic:literal:~shop.orders")
}

func TestATeamsTotalsAreNotCountedWithoutItsHiddenTopics(t *testing.T) {
	all := "All topic:prefixed:~"
	for name, c := range map[string]struct {
		allowed, denied, want string
	}{
		"nothing hidden":         {all, "All topic:prefixed:~shop.", "partitions: 6"},
		"one topic hidden":       {all, "All topic:literal:~pay.old.cards", "lacks the right Describe on topic ~pay.old.cards"},
		"a longer prefix hidden": {all, "All topic:prefixed:~pay.old.", "lacks the right Describe on topic ~pay.old.*"},
		"only the new one shown": {"All topic:literal:~pay.new", "All topic:prefixed:~shop.", "lacks the right Describe on topic ~pay."},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.givenTopic("~pay.old.cards", live{Partitions: 4})
			f.actAs(append(each("Allow User:~sluice", "Describe cluster:literal:kafka-cluster", c.allowed), "Deny User:~sluice "+c.denied)...)
			f.configure(scramAuth("SCRAM-SHA-512") + `, tenancy: {topicPrefixes: [{namespaces: [default], prefixes: ["~pay."]}]}`)
			f.write("rules.yaml", `{apiVersion: kafka.sluice.dev/v1alpha1, kind: KafkaRuleSet, metadata: {name: house},
  spec: {rules: [{name: size, kinds: [KafkaTopic], require: "totals.partitions <= 5"}]}}`)
			f.declare(topic("~pay.new", "partitions: 2"))

			r := f.apply("-c", "rules.yaml").wantNoWrites()
			wantText(t, "the message", r.change("~pay.new").Message, c.want)
			f.wantTopics("~pay.old.cards")
		})
	}
}
