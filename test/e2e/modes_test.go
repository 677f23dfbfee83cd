package e2e

import "testing"

// reportOnly gives the exit code of verify on drift, for each mode that changes nothing.
var reportOnly = map[string]int{"DetectOnly": exitDrift, "ObserveOnly": exitOK}

func inMode(mode string) string { return "reconciliation: {mode: " + mode + "}" }

func TestEnforceCorrectsDrift(t *testing.T) {
	f := newFixture(t)
	changes := f.givenOneOfEachWrite(inMode("Enforce"))
	wantSame(t, "mode", f.verify().wantExit(exitDrift).change("CreateTopic").Mode, "")
	f.apply(allGates...).want(exitOK, each("Succeeded", changes...)...)
	f.wantEachWriteMade()
}

func TestReportOnlyModesChangeNothing(t *testing.T) {
	t.Parallel()
	for mode, verifyExit := range reportOnly {
		t.Run(mode, func(t *testing.T) {
			f := newFixture(t)
			want := each("ReportOnly", f.givenOneOfEachWrite(inMode(mode))...)
			f.givenTopic("~big", live{Partitions: 2})
			f.write("manifests/more.yaml",
				topic("~big", "partitions: 1, replicationFactor: 2, "+inMode(mode)),
				policy("~audit", "rules: ["+rule("User:~audit", "~big", "Read")+"], "+inMode(mode)))
			want = append(want, each("ReportOnly",
				"Rejected ~big partitions: 2 -> 1",
				"UpdateReplicationFactor ~big replicationFactor: 1 -> 2",
				"CreateAcl Allow User:~audit Read on topic ~big")...)
			before := f.estate()

			f.diff().want(exitOK, want...)
			f.verify().want(verifyExit, want...)
			f.apply().want(exitOK, want...).wantNoWrites()
			for _, c := range f.apply(allGates...).want(exitOK, want...).wantNoWrites().Results {
				wantSame(t, "the mode of "+c.String(), c.Mode, mode)
			}
			f.wantUnchanged(before)
		})
	}
}

func TestAReportOnlyResourceProtectsWhatItShares(t *testing.T) {
	t.Parallel()
	for mode := range reportOnly {
		t.Run(mode, func(t *testing.T) {
			f := newFixture(t)
			f.givenACLs(each("Allow User:~app", "Describe topic:literal:~orders", "Delete topic:literal:~orders")...)
			// The report-only one sorts first, by name and by place.
			f.declare(
				policy("~a-watcher", "rules: ["+rule("User:~app", "~orders", "Read, Describe, Alter")+"], "+inMode(mode)),
				policy("~b-owner", "rules: ["+rule("User:~app", "~orders", "Read")+"]"))

			r := f.apply(allGates...).want(exitOK,
				"Succeeded CreateAcl Allow User:~app Read on topic ~orders",
				"ReportOnly CreateAcl Allow User:~app Alter on topic ~orders",
				"PruneDisabled DeleteAcl Allow User:~app Delete on topic ~orders")
			wantText(t, "why it is kept", r.change("DeleteAcl").Message, "~a-watcher", mode)
			f.wantACLs(each("Allow User:~app", "Read topic:literal:~orders", "Describe topic:literal:~orders", "Delete topic:literal:~orders")...)
			f.verify().wantExit(exitDrift)
		})
	}
}

func TestASharedACLIsDriftUnderItsStrictestMode(t *testing.T) {
	f := newFixture(t)
	rules := "rules: [" + rule("User:~app", "~orders", "Read") + "], "
	f.declare(policy("~a", rules+inMode("ObserveOnly")), policy("~b", rules+inMode("DetectOnly")))

	const missing = "ReportOnly CreateAcl Allow User:~app Read on topic ~orders"
	f.verify().want(exitDrift, missing)
	f.apply().want(exitOK, missing).wantNoWrites()
}
