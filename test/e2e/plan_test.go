package e2e

import (
	"strings"
	"testing"
)

func TestEveryProblemOfTheInputIsReportedAndNothingChanges(t *testing.T) {
	f := newFixture(t)
	f.declare(
		topic("~fine", "partitions: 1"),
		topic("~typo", "partitions: 1, config: {retention.msec: 1000}"),
		topic("~unit", "partitions: 1, config: {retention.ms: 7d}"),
		topic("~bare", "partitions: 1, access: {producers: [{principal: app}]}"),
		topic("~inexact", "partitions: 1, config: {retention.ms: 1.2345e+02}"),
		topic("~null", "partitions: 1, config: {retention.ms: null}"),
	)
	for _, command := range []string{"validate", "diff", "verify", "apply"} {
		r := f.run(command).want(exitError).wantNoWrites().wantWarning(manifestFile+":9 ", "retention.ms")
		wantSame(t, "lines", mapped(r.Errors, func(p problem) position { return p.position }),
			[]position{{manifestFile, 14}, {manifestFile, 19}, {manifestFile, 24}, {manifestFile, 29}})
		wantText(t, "stderr", r.stderr, manifestFile+":14", "604800000", "User:app", "unsetConfig")
	}
	f.wantTopics()
}

func TestTwoFilesCannotDeclareOneTopic(t *testing.T) {
	f := newFixture(t)
	f.write("manifests/a.yaml", topic("~orders", "partitions: 1"))
	f.write("manifests/b.yaml", topic("~copy", "topicName: ~orders, partitions: 2"))
	f.apply().wantError("manifests/a.yaml:", "manifests/b.yaml:", "~orders")
}

func TestOneACLCannotBeAllowedAndDenied(t *testing.T) {
	f := newFixture(t)
	f.declare(topic("~orders", "partitions: 1, access: {producers: [{principal: User:~app}]}"),
		policy("~ban", "rules: [{principal: User:~app, permission: Deny, resource: {type: topic, name: ~orders}, operations: [Write]}]"))
	f.apply().wantError("User:~app Write", manifestFile+":4", manifestFile+":9")
}

func TestNoResourcesIsAnErrorAndNeverNoChanges(t *testing.T) {
	f := newFixture(t)
	f.write("manifests/team/orders.yaml", topic("~orders", "partitions: 1"))
	f.verify().wantError("-R")
	f.verify("-R").want(exitDrift, "Succeeded CreateTopic ~orders")

	fromStdin := []string{"verify", "-f", "-", "-c", clusterFile, "-o", "json"}
	f.sluice(fromStdin...).wantError("standard input")
	f.stdin = topic("~piped", "partitions: 1")
	f.sluice(fromStdin...).want(exitDrift, "Succeeded CreateTopic ~piped")
}

func TestValidateNeverConnects(t *testing.T) {
	f := newFixture(t)
	f.declare(topic("~orders", "partitions: 1"))
	f.run("validate").wantExit(exitOK)
	wantSame(t, "requests", f.proxy.Count(), 0)
}

func TestThePlanWarnsOfWhatWillNotWork(t *testing.T) {
	f := newFixture(t)
	f.givenTopic("~live_name", live{})
	f.givenTopic("~lone", live{})
	f.declare(
		topic("~wide", "partitions: 1, replicationFactor: 3"),
		topic("~beside-live", "topicName: ~live.name, partitions: 1"),
		topic("~first", "topicName: ~a.b, partitions: 1"),
		topic("~second", "topicName: ~a_b, partitions: 1"),
		topic("~durable", "partitions: 1, replicationFactor: 1, config: {min.insync.replicas: 2}"),
		topic("~lone", "partitions: 1, config: {min.insync.replicas: 2}"),
		policy("~star", "rules: ["+rule("User:~app", "~orders-*", "Read")+"]"),
	)
	plan, human := f.diff().wantExit(exitOK), f.diff("-o", "human")
	applied := f.apply().wantExit(exitError)
	for line, warning := range map[string]string{
		"CreateTopic ~wide":       "the cluster has 1",
		"CreateTopic ~live.name":  "collides with topic ~live_name",
		"CreateTopic ~a_b":        "collides with topic ~a.b",
		"CreateTopic ~durable":    "above the replica count",
		"UpdateTopicConfig ~lone": "above the replica count",
		"CreateAcl":               "prefixed",
	} {
		wantText(t, "warnings of "+line, strings.Join(plan.change(line).Warnings, "\n"), warning)
		wantText(t, "the human plan", human.stdout, warning)
		wantText(t, "stderr of apply", applied.stderr, warning)
	}
	f.wantTopics("~live_name", "~lone", "~a.b", "~durable")
}

func TestDifferentPlansReadDifferently(t *testing.T) {
	f := newFixture(t)
	grant := func(rule, pattern string) string {
		return policy("~p", "rules: [{principal: User:~app, operations: [Read], resource: {name: ~orders, "+pattern+"}, "+rule+"}]")
	}
	for _, format := range []string{"human", "json", "yaml"} {
		seen := map[string]string{}
		for _, manifest := range []string{
			topic("~orders", "partitions: 2"),
			topic("~orders", "partitions: 20"),
			topic("~orders", "partitions: 2, replicationFactor: 1"),
			topic("~orders", "partitions: 2, config: {retention.ms: 1}"),
			grant("", "type: topic"),
			grant("", "type: topic, patternType: prefixed"),
			grant("", "type: group"),
			grant("host: 10.0.0.1", "type: topic"),
			grant("permission: Deny", "type: topic"),
		} {
			f.declare(manifest)
			plan := f.diff("-o", format).wantExit(exitOK).stdout
			if other, same := seen[plan]; same {
				t.Errorf("the same %s plan for\n%s\nand\n%s", format, other, manifest)
			}
			seen[plan] = manifest
		}
	}
}

func TestMachineOutputIsLabelledAndRepeatable(t *testing.T) {
	f := newFixture(t)
	f.givenOneOfEachWrite("")
	plan := f.diff()
	wantSame(t, "a second diff", f.diff().stdout, plan.stdout)
	c := plan.change("IncreasePartitions")
	wantSame(t, "origin", []string{plan.Cluster, c.Kind, c.Namespace, c.Name, c.Source.File}, []string{"test", "KafkaTopic", "default", "~old", manifestFile})
	wantSame(t, "kinds", []string{plan.Kind, f.verify().Kind, f.apply("--dry-run").Kind, f.apply(allGates...).Kind},
		[]string{"DiffOutput", "VerifyOutput", "ApplyDryRunOutput", "ApplyResult"})

	wantText(t, "an empty plan", f.diff().stdout, `"changes": []`)
	wantText(t, "an empty plan", f.diff("-o", "human").stdout, "No changes")
}
