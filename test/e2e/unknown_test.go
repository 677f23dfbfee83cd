package e2e

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/test/harness/proxy"
)

func TestAnUnreadableTopicIsUnknownAndTheRestIsPlanned(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		fail func(*fixture, string, *kerr.Error) func()
		err  *kerr.Error
		why  string
	}{
		"metadata fails":          {(*fixture).failMetadata, kerr.UnknownServerError, "UNKNOWN_SERVER_ERROR"},
		"no leader":               {(*fixture).failMetadata, kerr.LeaderNotAvailable, "LEADER_NOT_AVAILABLE"},
		"configs fail":            {(*fixture).failConfigs, kerr.UnknownServerError, "UNKNOWN_SERVER_ERROR"},
		"gone before its configs": {(*fixture).failConfigs, kerr.UnknownTopicOrPartition, "while it was being read"},
		"gone before its layout":  {(*fixture).failMetadata, kerr.UnknownTopicOrPartition, "while it was being read"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.givenTopic("~hidden", live{})
			f.declare(topic("~hidden", "partitions: 2, config: {retention.ms: 1000}"), topic("~new", "partitions: 1"))
			tc.fail(f, "~hidden", tc.err)

			for _, r := range []*result{f.diff(), f.verify(), f.apply("--dry-run"), f.apply(allGates...)} {
				r.want(exitError, "Succeeded CreateTopic ~new").wantUnknown("~hidden", tc.why)
			}
			f.wantTopic("~hidden", live{})
			f.wantTopic("~new", live{})
		})
	}
}

func TestATopicLeftOutOfAnAnswerIsNotTakenForAbsent(t *testing.T) {
	f := newFixture(t)
	f.givenTopic("~orders", live{})
	f.declare(topic("~orders", "partitions: 1"))
	proxy.EditResponses(f.proxy, func(resp *kmsg.MetadataResponse) { resp.Topics = nil })

	f.apply().want(exitError).wantUnknown("~orders").wantNoWrites()
}

func TestAnUnreadableTopicOnlyWarnsUnderObserveOnly(t *testing.T) {
	f := newFixture(t)
	f.failMetadata("~theirs", kerr.TopicAuthorizationFailed)

	f.declare(topic("~theirs", "partitions: 1, "+inMode("ObserveOnly")))
	f.verify().want(exitOK).wantUnknown("~theirs")
	f.apply().want(exitOK).wantUnknown("~theirs")

	f.declare(topic("~theirs", "partitions: 1, "+inMode("DetectOnly")))
	f.verify().want(exitError).wantUnknown("~theirs")
}

func TestUnreadableACLsAreNeitherCreatedNorPruned(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func() proxy.Action{
		"an error": func() proxy.Action {
			return proxy.Edit(func(resp *kmsg.DescribeACLsResponse) { resp.ErrorCode = kerr.UnknownServerError.Code })
		},
		"no answer": proxy.Drop,
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			const stale = "Allow User:~app Write topic:literal:~orders"
			f.givenACLs(stale)
			f.declare(policy("~app", "rules: ["+rule("User:~app", "~orders", "Read")+"]"))
			proxy.Intercept(f.proxy, func(*kmsg.DescribeACLsRequest) proxy.Action { return fault() })

			f.verify().want(exitError).wantUnknown("~app")
			f.apply(allGates...).want(exitError).wantUnknown("~app").wantNoWrites()
			f.wantACLs(stale)
		})
	}
}

func TestWithoutAnAuthorizerTopicsWorkAndACLsFail(t *testing.T) {
	f := newFixtureOn(t, noAuthorizer)
	f.declare(topic("~plain", "partitions: 2"))
	f.apply().want(exitOK, "Succeeded CreateTopic ~plain")
	f.wantAtRest()

	f.declare(topic("~guarded", "partitions: 1, access: {producers: [{principal: User:~app, operations: [Write]}]}"))
	r := f.apply().want(exitError, "Succeeded CreateTopic ~guarded", "Failed CreateAcl Allow User:~app Write on topic ~guarded")
	wantText(t, "the reason", r.change("CreateAcl").Error, "authorizer")
	f.verify().wantExit(exitError).wantUnknown("~guarded", "authorizer")
	f.wantTopics("~plain", "~guarded")
}
