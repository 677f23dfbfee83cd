package e2e

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/proxy"
)

func TestApplyGoesOnPastAFailureAndTheNextConverges(t *testing.T) {
	f := newFixture(t)
	const access = "access: {consumers: [{principal: User:~app, group: ~g, topicOperations: [Read]}]}"
	f.givenTopic("~misconfigured", live{})
	f.declare(topic("~bad", "partitions: 1, replicationFactor: 3, "+access), topic("~good", "partitions: 1, "+access),
		topic("~misconfigured", "partitions: 1, config: {no.such.key: 1}"))

	r := f.apply().want(exitError,
		"Failed CreateTopic ~bad",
		"Skipped CreateAcl Allow User:~app Read on topic ~bad",
		"Failed UpdateTopicConfig ~misconfigured no.such.key:  -> 1",
		"Succeeded CreateTopic ~good",
		"Succeeded CreateAcl Allow User:~app Read on topic ~good",
		"Succeeded CreateAcl Allow User:~app Read on group ~g")
	wantText(t, "the broker's reason", r.change("CreateTopic ~bad").Error, "INVALID_REPLICATION_FACTOR")
	wantText(t, "the broker's reason", r.change("no.such.key").Error, "INVALID_CONFIG")
	f.wantTopics("~good", "~misconfigured")
	f.wantACLs(each("Allow User:~app Read", "topic:literal:~good", "group:literal:~g")...)

	f.declare(topic("~bad", "partitions: 1, "+access), topic("~good", "partitions: 1, "+access))
	f.apply().want(exitOK, "Succeeded CreateTopic ~bad", "Succeeded CreateAcl Allow User:~app Read on topic ~bad")
	f.wantAtRest()
}

func TestARefusedWriteFailsAlone(t *testing.T) {
	t.Parallel()
	for i, key := range writeKeys {
		t.Run(key.Name(), func(t *testing.T) {
			f := newFixture(t)
			changes := f.givenOneOfEachWrite("")
			want := each("Succeeded", changes...)
			want[i] = "Failed " + changes[i]
			if key == kmsg.CreateACLs {
				want[4] = "Skipped " + changes[4]
			}

			mend := f.answerAll(kerr.PolicyViolation.Code, key)
			wantText(t, "the error", f.apply(allGates...).want(exitError, want...).change("Failed").Error, "POLICY_VIOLATION")
			mend()
			f.apply(allGates...).wantExit(exitOK)
			f.wantEachWriteMade()
		})
	}
}

func TestAWriteThatIsAcceptedAndIgnoredFails(t *testing.T) {
	f := newFixture(t)
	changes := f.givenOneOfEachWrite("")
	f.givenACLs("Allow User:~app Write topic:literal:~old")
	before := f.estate()
	f.answerAll(0, writeKeys...)

	r := f.apply("--allow-destructive", "--prune", shortWait).want(exitError, each("Failed", slices.Delete(changes, 3, 4)...)...)
	for _, c := range r.Results {
		wantText(t, c.String(), c.Error, "accepted, not yet visible")
	}
	wantText(t, "both values", r.change("retention.ms").Error, "2000", "1000")
	f.wantUnchanged(before)
}

func TestApplyWaitsForWritesThatShowLate(t *testing.T) {
	f := newFixture(t)
	changes := f.givenOneOfEachWrite("")
	// Each kind of read repeats its answer from before the writes a few times.
	const staleReads = 3
	old, repeated, written := map[int16]kmsg.Response{}, map[int16]int{}, false
	remove := proxy.Intercept(f.proxy, func(req kmsg.Request) proxy.Action {
		key := req.Key()
		written = written || isWrite(req)
		if metadata, ok := req.(*kmsg.MetadataRequest); ok && len(metadata.Topics) == 0 {
			return proxy.Forward()
		}
		switch {
		case !slices.Contains([]kmsg.Key{kmsg.Metadata, kmsg.DescribeConfigs, kmsg.DescribeACLs}, kmsg.Key(key)):
		case !written:
			return proxy.Edit(func(resp kmsg.Response) { old[key] = resp })
		case repeated[key] < staleReads:
			repeated[key]++
			return proxy.Answer(old[key])
		}
		return proxy.Forward()
	})

	f.apply(allGates...).want(exitOK, each("Succeeded", changes...)...)
	for _, key := range []kmsg.Key{kmsg.Metadata, kmsg.DescribeConfigs, kmsg.DescribeACLs} {
		if n := f.proxy.Count(key); n < staleReads+2 {
			t.Errorf("%d %s requests cannot have outlasted the stale answers", n, key.Name())
		}
	}
	remove()
	f.wantEachWriteMade()
}

func TestApplyRidesOutABrokenConnection(t *testing.T) {
	t.Parallel()
	reads := []kmsg.Key{kmsg.ApiVersions, kmsg.Metadata, kmsg.DescribeConfigs, kmsg.DescribeACLs}
	for name, tc := range map[string]struct {
		fault func() proxy.Action
		keys  []kmsg.Key
	}{
		"request lost": {proxy.Drop, slices.Concat(reads, writeKeys)},
		"reply lost":   {proxy.DropAfter, writeKeys},
	} {
		for _, key := range tc.keys {
			t.Run(name+"/"+key.Name(), func(t *testing.T) {
				f := newFixture(t)
				changes := f.givenOneOfEachWrite("")
				f.once(key, func(kmsg.Request) proxy.Action { return tc.fault() })
				f.apply(allGates...).want(exitOK, each("Succeeded", changes...)...)
				f.wantEachWriteMade()
			})
		}
	}
}

func TestApplyRetriesWhatTheBrokerPutsOff(t *testing.T) {
	t.Parallel()
	for _, err := range []*kerr.Error{kerr.ThrottlingQuotaExceeded, kerr.NotController} {
		t.Run(err.Message, func(t *testing.T) {
			f := newFixture(t)
			changes := f.givenOneOfEachWrite("")
			for _, key := range []kmsg.Key{kmsg.CreateTopics, kmsg.CreatePartitions} {
				f.once(key, func(req kmsg.Request) proxy.Action { return answerWith(err.Code, req) })
			}
			f.apply(allGates...).want(exitOK, each("Succeeded", changes...)...)
			f.wantEachWriteMade()
		})
	}
}

func TestAWriteThatTimedOutIsSettledByReadingBack(t *testing.T) {
	f := newFixture(t)
	f.declare(topic("~orders", "partitions: 2, access: {producers: [{principal: User:~app, operations: [Write]}]}"))
	proxy.EditResponses(f.proxy, func(resp *kmsg.CreateTopicsResponse) { resp.Topics[0].ErrorCode = kerr.RequestTimedOut.Code })

	f.apply().want(exitOK, "Succeeded CreateTopic ~orders", "Succeeded CreateAcl Allow User:~app Write on topic ~orders")
	f.wantTopic("~orders", live{Partitions: 2})
}

func TestATopicThatSomeoneElseCreatesMeanwhileIsNoSuccess(t *testing.T) {
	f := newFixture(t)
	f.declare(topic("~orders", "partitions: 2"))
	release := make(chan struct{})
	f.once(kmsg.CreateTopics, func(kmsg.Request) proxy.Action { return proxy.Hold(release) })

	p := f.start(commandLine("apply", shortWait)...)
	f.awaitWrites(1)
	f.givenTopic("~orders", live{Partitions: 5})
	close(release)
	wantText(t, "the error", p.wait().want(exitError, "Failed CreateTopic ~orders").Results[0].Error, "2", "5")
	f.wantTopic("~orders", live{Partitions: 5})
}

func (f *fixture) awaitWrites(n int) {
	f.t.Helper()
	harness.Eventually(f.t, func() error {
		if writes := f.proxy.Writes(); len(writes) < n {
			return fmt.Errorf("want %d writes, got %v", n, writes)
		}
		return nil
	})
}

func TestAKilledRunIsCompletedByTheNext(t *testing.T) {
	t.Parallel()
	for made := range len(writeKeys) + 1 {
		t.Run(fmt.Sprint("after ", made, " writes"), func(t *testing.T) {
			f := newFixture(t)
			f.givenOneOfEachWrite("")
			sent, answered := 0, make(chan struct{}, made)
			mend := proxy.Intercept(f.proxy, func(req kmsg.Request) proxy.Action {
				switch {
				case sent == made && isWrite(req), len(answered) == len(writeKeys):
					return proxy.Mute()
				case isWrite(req):
					sent++
					return proxy.Edit(func(kmsg.Response) { answered <- struct{}{} })
				}
				return proxy.Forward()
			})

			p := f.start(commandLine("apply", allGates...)...)
			f.awaitWrites(max(made, 1))
			harness.Eventually(t, func() error {
				if len(answered) < made {
					return fmt.Errorf("%d of %d writes are answered", len(answered), made)
				}
				return nil
			})
			must(t, p.Process.Kill())
			p.wait().wantExit(-1)
			if len(f.acls()) == 0 {
				t.Error("the old grant went before the new one came")
			}

			mend()
			f.apply(allGates...).wantExit(exitOK)
			f.wantEachWriteMade()
		})
	}
}

func TestAnInterruptedRunReportsAndRemovesNothingMore(t *testing.T) {
	f := newFixture(t)
	f.givenOneOfEachWrite("")
	f.once(kmsg.CreateACLs, func(kmsg.Request) proxy.Action { return proxy.Mute() })

	p := f.start(commandLine("apply", allGates...)...)
	f.awaitWrites(4)
	must(t, p.Process.Signal(os.Interrupt))
	r := p.wait().wantExit(exitError)
	wantText(t, "the error", r.change("Failed CreateAcl").Error, "interrupted")
	wantSame(t, "the removal", r.change("DeleteAcl").Status, "Skipped")
	f.wantACLs("Allow User:~app Read topic:literal:~old")

	f.apply(allGates...).wantExit(exitOK)
	f.wantEachWriteMade()
}
