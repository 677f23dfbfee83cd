package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestEachGateOpensOnlyItself(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{
		{}, {"--allow-destructive"}, {"--prune"}, {"--allow-delete"},
		{"--allow-delete", "--prune"}, {"--allow-delete", "--allow-destructive"}, allGates,
	} {
		t.Run(fmt.Sprint(flags), func(t *testing.T) {
			f := newFixture(t)
			changes := f.givenOneOfEachWrite("")
			want := each("Succeeded", changes...)
			exit, partitions, acls := exitOK, 2, []string{"Allow User:~app Write topic:literal:~old"}
			if !slices.Contains(flags, "--allow-destructive") {
				exit, partitions, want[2] = exitBlocked, 1, "Blocked "+changes[2]
			}
			if !slices.Contains(flags, "--prune") {
				acls, want[4] = append(acls, "Allow User:~app Read topic:literal:~old"), "PruneDisabled "+changes[4]
			}

			before := f.estate()
			f.apply(slices.Concat(flags, []string{"--dry-run"})...).want(exitOK, want...)
			f.wantUnchanged(before)

			f.apply(flags...).want(exit, want...)
			f.wantTopic("~new", live{Overrides: configs{"retention.ms": "3000"}})
			f.wantTopic("~old", live{Partitions: partitions, Overrides: configs{"retention.ms": "2000"}})
			f.wantACLs(acls...)
		})
	}
}

func TestAManifestCannotApproveItself(t *testing.T) {
	f := newFixture(t)
	f.givenTopic("~orders", live{})
	f.givenACLs("Allow User:~app Read topic:literal:~orders", "Allow User:~app Write topic:literal:~orders")
	f.declare(strings.Replace(
		topic("~orders", `partitions: 2, prune: true, deletionPolicy: Delete,
			access: {producers: [{principal: User:~app, operations: [Write]}]}`),
		"metadata: {", `metadata: {annotations: {gitops.monedula.dev/allow-destructive: "true", gitops.monedula.dev/allow-delete: "true"}, `, 1))

	f.apply().want(exitBlocked,
		"Blocked IncreasePartitions ~orders partitions: 1 -> 2",
		"PruneDisabled DeleteAcl Allow User:~app Read on topic ~orders",
	).wantNoWrites()
}

func TestAHeldChangeNamesTheFlagThatReleasesIt(t *testing.T) {
	f := newFixture(t)
	f.givenOneOfEachWrite("")

	plan := f.diff().wantExit(exitOK)
	wantText(t, "the blocked change", plan.change("IncreasePartitions").Message, "--allow-destructive")
	wantText(t, "the prune candidate", plan.change("DeleteAcl").Message, "--prune")
	wantLines(t, "risk and approval", mapped(plan.Changes, func(c change) string { return fmt.Sprint(c.Action, " ", c.Risk, " ", c.RequiresApproval) }),
		[]string{"CreateTopic Low false", "UpdateTopicConfig Low false", "CreateAcl Low false", "IncreasePartitions Medium true", "DeleteAcl Medium true"})
	wantText(t, "the human plan", f.diff("-o", "human").stdout, "--allow-destructive", "--prune", "1000 (1s) -> 2000 (2s)")
}

func TestAPartitionDecreaseIsAlwaysRejected(t *testing.T) {
	f := newFixture(t)
	f.givenTopic("~orders", live{Partitions: 3})
	f.admin.Produce(f.expand("~orders"), "a", "b")
	f.declare(topic("~orders", "partitions: 2"))
	before := f.estate()

	const rejected = "Rejected Rejected ~orders partitions: 3 -> 2"
	f.diff().want(exitOK, rejected)
	f.verify().want(exitDrift, rejected)
	f.apply("--dry-run").want(exitOK, rejected)
	f.apply().want(exitError, rejected).wantNoWrites()
	f.apply(allGates...).want(exitError, rejected).wantNoWrites()
	f.wantUnchanged(before)
	wantSame(t, "records", f.admin.Records(f.expand("~orders")), 2)
}

func TestAnErrorOutranksABlockedChange(t *testing.T) {
	f := newFixture(t)
	f.givenTopic("~grows", live{})
	f.givenTopic("~shrinks", live{Partitions: 2})
	f.declare(topic("~grows", "partitions: 2"), topic("~shrinks", "partitions: 1"), topic("~new", "partitions: 1"))

	r := f.apply().wantExit(exitError)
	wantSame(t, "summary", r.Summary, map[string]int{"Succeeded": 1, "Blocked": 1, "Rejected": 1})
	f.wantTopics("~grows", "~shrinks", "~new")
}

func TestDroppingAManifestDeletesNothing(t *testing.T) {
	f := newFixture(t)
	kept := topic("~kept", "partitions: 1")
	f.declare(kept,
		topic("~dropped", "partitions: 1, deletionPolicy: Delete, access: {producers: [{principal: User:~app}]}"),
		policy("~audit", "deletionPolicy: Delete, rules: ["+rule("User:~audit", "~kept", "Read")+"]"))
	wantSame(t, "summary", f.apply().wantExit(exitOK).Summary, map[string]int{"Succeeded": 5})
	before := f.estate()

	f.declare(kept)
	f.wantAtRest()
	f.declare()
	f.apply(slices.Concat(allGates, []string{"--allow-empty"})...).want(exitOK).wantNoWrites()
	f.wantUnchanged(before)
}

func TestRenamingATopicLeavesTheOldOne(t *testing.T) {
	f := newFixture(t)
	f.givenTopic("~v1", live{})
	f.declare(topic("~orders", "topicName: ~v2, partitions: 1, deletionPolicy: Delete"))
	f.apply(allGates...).want(exitOK, "Succeeded CreateTopic ~v2")
	f.wantTopics("~v1", "~v2")
}
