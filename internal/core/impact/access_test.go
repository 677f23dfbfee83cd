package impact_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/core/impact"
	"github.com/sluice-gitops/sluice/internal/core/plan"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/domain/usage"
	"github.com/sluice-gitops/sluice/internal/pipeline"
)

// withLog is a cluster whose topics all have this log.
type withLog struct {
	*cluster
	log usage.Log
	// hides is set where sluice may describe only the topics that exist.
	hides bool
}

func (c withLog) Logs(ctx context.Context, queries map[string]usage.LogQuery) state.Readings[string, *usage.Log] {
	logs := c.cluster.Logs(ctx, queries)
	for name, reading := range logs {
		if log := c.log; reading.Presence == state.Present {
			log.Name = name
			logs[name] = state.Found(&log)
		} else if c.hides {
			logs[name] = state.Unreadable[*usage.Log](errors.New("refused"))
		}
	}
	return logs
}

func (c withLog) judged(t *testing.T, s *plan.Step) *plan.Step {
	t.Helper()
	a := impact.Assessor{Kafka: c, Timeout: time.Minute}
	a.Assess(t.Context(), &plan.Plan{Steps: []*plan.Step{s}}, impact.Options{})
	return s
}

func acls(texts ...string) (all []state.ACL) {
	for _, text := range texts {
		a := acl(text)
		if name, isGroup := strings.CutPrefix(a.Resource.Name, "group:"); isGroup {
			a.Resource.Type, a.Resource.Name = api.ResourceGroup, name
		} else if name, isID := strings.CutPrefix(a.Resource.Name, "id:"); isID {
			a.Resource.Type, a.Resource.Name = api.ResourceTransactionalID, name
		} else if a.Resource.Name == "cluster" {
			a.Resource = state.TheCluster
		}
		all = append(all, a)
	}
	return all
}

var (
	unwritten = usage.Log{Partitions: []usage.Partition{{}}}
	busy      = usage.Log{Partitions: []usage.Partition{{End: 3}}, LastWrite: time.Now()}
)

func TestOnlyTheBrokersClockProvesSilence(t *testing.T) {
	type partitions = []usage.Partition
	old, held, gone := time.Now().Add(-48*time.Hour), usage.Partition{End: 3}, usage.Partition{Start: 3, End: 3}
	const silent, expired = "no write of the last 24 hours", "no longer there"
	for name, c := range map[string]struct {
		log      usage.Log
		breaking bool
		says     string
	}{
		"never written":             {unwritten, false, silent},
		"old stamps of producers":   {usage.Log{Partitions: partitions{held}, LastWrite: old}, true, "stamped " + old.UTC().Format(time.RFC3339)},
		"old stamps of brokers":     {usage.Log{Partitions: partitions{held, {}}, LastWrite: old, BrokerStamps: true}, false, silent},
		"expired":                   {usage.Log{Partitions: partitions{gone}}, true, expired},
		"one partition has expired": {usage.Log{Partitions: partitions{held, gone}, LastWrite: old, BrokerStamps: true}, true, expired},
		"only in tiered storage":    {usage.Log{Partitions: partitions{{End: 3, Undated: true}}, BrokerStamps: true}, true, expired},
		"an old broker, no stamp":   {usage.Log{Partitions: partitions{held}}, true, "producers may choose the stamps"},
		"an old broker, a stamp":    {usage.Log{Partitions: partitions{held}, StampedRecently: true, BrokerStamps: true}, true, "seems to be in use"},
		"unreadable":                {usage.Log{Partitions: partitions{{}}, WritesErr: errors.New("no answer")}, true, "no answer"},
	} {
		t.Run(name, func(t *testing.T) {
			live := withLog{cluster: &cluster{}, log: c.log}
			want(t, live.judged(t, removal(plan.Run, "Allow User:x Write a")), c.breaking, c.says)
			if deleted := live.judged(t, step(plan.Run, plan.DeleteTopic{Name: "a"})).Impact; deleted.Breaking != (name != "never written") {
				t.Errorf("deleting the topic: %+v", deleted)
			}
		})
	}
}

func TestAReadIsUnusedOnlyWhereThereWasNothingToRead(t *testing.T) {
	stopped := func(name string) usage.Groups {
		return usage.Groups{All: []*usage.Group{{Name: name, Type: usage.Classic, Offsets: map[state.TopicRef]map[int32]int64{{Name: "a"}: {0: 0}}}}}
	}
	all := acls("Allow User:x Read a", "Allow User:x Read group:own 10.0.0.1", "Allow User:y Read group:other")
	onTopic, onGroup := plan.DeleteACL{ACL: all[0]}, plan.DeleteACL{ACL: all[1]}
	for name, c := range map[string]struct {
		change   plan.Change
		log      usage.Log
		groups   usage.Groups
		breaking bool
		says     string
	}{
		"its group has stopped":       {onTopic, unwritten, stopped("own"), true, "own (no members)"},
		"another group has stopped":   {onTopic, unwritten, stopped("other"), false, "no group depends on it"},
		"records, and no group":       {onTopic, busy, stopped("other"), true, "a consumer without a group may read a"},
		"on a stopped group":          {onGroup, busy, stopped("own"), true, "own (no members)"},
		"on a group that is not used": {onGroup, busy, stopped("other"), false, "no group depends on it"},
		"deleting its empty topic":    {plan.DeleteTopic{Name: "a"}, unwritten, stopped("own"), true, "own (no members)"},
	} {
		t.Run(name, func(t *testing.T) {
			want(t, withLog{cluster: &cluster{acls: all, groups: c.groups}, log: c.log}.judged(t, step(plan.Run, c.change)), c.breaking, c.says)
		})
	}
}

// sparing is a cluster that tells offsets only where they are asked for, and keeps those topics.
type sparing struct {
	*cluster
	measured *[]string
}

func (c sparing) Logs(ctx context.Context, queries map[string]usage.LogQuery) state.Readings[string, *usage.Log] {
	logs := c.cluster.Logs(ctx, queries)
	for _, name := range topics {
		if queries[name].Extent || queries[name].Writes {
			*c.measured = append(*c.measured, name)
		} else {
			logs[name].Value.Partitions = nil
		}
	}
	return logs
}

func TestThePartitionsOfAPrefixAreReadOnlyIfNoGroupDependsOnIt(t *testing.T) {
	groups := usage.Groups{All: []*usage.Group{{Name: "own", Type: usage.Classic, Offsets: map[state.TopicRef]map[int32]int64{{Name: "ab"}: {0: 0}}}}}
	const withGroup, without, writer = "Allow User:x Read a-", "Allow User:y Read a-", "Allow User:x Write a-"
	all := acls(withGroup, without, writer, "Allow User:x Read group:own")
	says := map[string]string{withGroup: "own (no members)", without: "a consumer without a group may read a and ab", writer: "writes of the last 24 hours"}
	for _, c := range []struct{ removed, measured []string }{
		{[]string{withGroup}, nil},
		{[]string{without}, []string{"a", "ab"}},
		{[]string{withGroup, without}, []string{"a", "ab"}},
		{[]string{without, writer}, []string{"a", "ab"}},
	} {
		var measured []string
		p := &plan.Plan{}
		for _, grant := range c.removed {
			p.Steps = append(p.Steps, removal(plan.Run, grant))
		}
		a := impact.Assessor{Kafka: sparing{&cluster{acls: all, groups: groups}, &measured}, Timeout: time.Minute}
		a.Assess(t.Context(), p, impact.Options{})
		for i, grant := range c.removed {
			want(t, p.Steps[i], true, says[grant])
		}
		if !slices.Equal(measured, c.measured) {
			t.Errorf("removing %q read the offsets of %q, want %q", c.removed, measured, c.measured)
		}
	}
}

// denied is a cluster that refuses to describe the names with a prefix.
type denied struct {
	withLog
	prefix string
}

func (c denied) Logs(ctx context.Context, queries map[string]usage.LogQuery) state.Readings[string, *usage.Log] {
	logs := c.withLog.Logs(ctx, queries)
	for name := range queries {
		if strings.HasPrefix(name, c.prefix) {
			logs[name] = state.Unreadable[*usage.Log](errors.New("refused"))
		}
	}
	return logs
}

func TestATopicThatAnACLHidesWithinAPrefixIsUnknown(t *testing.T) {
	const read, write, unknown = "Allow User:x Read z-", "Allow User:x Write z-", "whose use is unknown"
	for hider, hides := range map[string]bool{"Deny User:ci All z.a": true, "Deny User:* All z.-": true, "Allow User:y Read z.a": true, "Deny User:ci All z1": false} {
		for says, s := range map[string]*plan.Step{
			"reader: " + unknown:                        removal(plan.Run, read),
			"writer: " + unknown:                        removal(plan.Run, write),
			"Deny: " + unknown:                          addition(plan.Run, "Deny User:x Read z-"),
			"grant: which topics it reaches is unknown": addition(plan.Run, "Allow User:new Write z-"),
		} {
			t.Run(hider+", "+says, func(t *testing.T) {
				a := impact.Assessor{Kafka: denied{withLog{cluster: &cluster{acls: acls(read, write, hider)}, log: unwritten}, "z."}, Timeout: time.Minute}
				a.Assess(t.Context(), &plan.Plan{Steps: []*plan.Step{s}}, impact.Options{})
				what, text, _ := strings.Cut(says, ": ")
				if !hides {
					text = ""
				}
				want(t, s, hides && what != "grant", text)
				if what == "grant" && (s.Risk().Level == plan.Low) == hides {
					t.Errorf("the risk is %+v", s.Risk())
				}
			})
		}
	}
}

func TestAPrefixedGrantNamesItsTopics(t *testing.T) {
	for name, c := range map[string]struct {
		grant    string
		prefixes []string
		hides    bool
		risk     plan.Level
		says     string
	}{
		"some":            {"Read a-", nil, false, plan.Medium, "it reaches 2 existing topics: a and ab"},
		"none":            {"Write z-", nil, false, plan.Low, "no existing topic"},
		"none, to delete": {"Delete z-", nil, false, plan.Medium, "no existing topic"},
		"none to be seen": {"Write z-", nil, true, plan.Medium, "which topics it reaches is unknown"},
		"all":             {"Read *", nil, false, plan.High, "a, ab and b"},
		"a tenant's":      {"Read a-", []string{"ab"}, false, plan.Medium, "topics: [hidden] and ab"},
	} {
		t.Run(name, func(t *testing.T) {
			s := addition(plan.Run, "Allow User:x "+c.grant)
			s.Owners = []*state.Owner{{Prefixes: c.prefixes}}
			if want(t, withLog{cluster: &cluster{}, hides: c.hides}.judged(t, s), false, c.says); s.Risk().Level != c.risk {
				t.Errorf("got %+v, want %s", s.Risk(), c.risk)
			}
		})
	}
}

// brokers answer a planner from a cluster's ACLs, and count how often they are asked for their openness.
type brokers struct {
	acls     []state.ACL
	openness state.Openness
	asked    int
}

func (b *brokers) Observe(_ context.Context, q *state.Query) *state.Snapshot {
	live := &state.Snapshot{ACLs: state.Readings[state.ACLScope, []state.ACL]{}, Topics: state.Readings[string, state.Topic]{"new": state.Missing[state.Topic]()}}
	for scope := range q.ACLs {
		live.ACLs[scope] = state.Found(slices.DeleteFunc(slices.Clone(b.acls), func(a state.ACL) bool { return a.Scope() != scope }))
	}
	if q.Openness {
		live.Openness = b.openness
		b.asked++
	}
	return live
}

func TestTheFirstAndLastACLOfAnOpenResource(t *testing.T) {
	const grant, first = "Allow User:x Read a", "this is the first ACL on "
	reader := usage.Groups{All: []*usage.Group{{Name: "billing", Type: usage.Classic, Hosts: []string{"h"}, Topics: []string{"b"}}}}
	for name, c := range map[string]struct {
		live, declared []string
		deleting       bool
		log            usage.Log
		// asks is set where the openness is read, and the change is High and breaking until its impact is.
		asks     bool
		risk     plan.Level
		breaking bool
		says     string
	}{
		"a topic that is written":   {nil, []string{grant}, false, busy, true, plan.High, true, first + "topic a"},
		"a topic that is read":      {nil, []string{"Allow User:x Write b"}, false, unwritten, true, plan.High, true, "billing (1 member)"},
		"a topic without users":     {nil, []string{grant}, false, unwritten, true, plan.Medium, false, "no group depends on it"},
		"a topic that is made":      {nil, []string{"Allow User:x Read new"}, false, busy, false, plan.Low, false, ""},
		"a second ACL":              {[]string{grant}, []string{grant, "Allow User:x Write a"}, false, busy, false, plan.Low, false, ""},
		"covered by a prefix":       {[]string{"Deny User:y Alter a-"}, []string{grant}, false, busy, true, plan.Low, false, "other ACLs cover topic a"},
		"a prefix, partly covered":  {[]string{"Allow User:y Read a"}, []string{"Allow User:x Describe a-"}, false, busy, true, plan.High, true, "whose they are): ab ("},
		"a prefix without topics":   {nil, []string{"Allow User:x Read z-"}, false, busy, true, plan.Low, false, "no existing topic"},
		"a Deny":                    {nil, []string{"Deny User:y Write a"}, false, busy, true, plan.High, true, first},
		"everything for everyone":   {nil, []string{"Allow User:* All a"}, false, busy, true, plan.High, false, "nobody is shut out"},
		"a live group":              {nil, []string{"Allow User:x Read group:bill-"}, false, busy, true, plan.High, true, "billing (1 member)"},
		"a new group":               {nil, []string{"Allow User:x Read group:new"}, false, busy, true, plan.Low, false, "no group depends on it"},
		"a transactional ID":        {nil, []string{"Allow User:x Write id:pay"}, false, busy, true, plan.High, true, "who uses transactionalId pay"},
		"the cluster":               {nil, []string{"Allow User:x Describe cluster"}, false, busy, true, plan.High, true, "the brokers and sluice itself"},
		"the last ACL":              {[]string{grant}, []string{grant}, true, unwritten, true, plan.High, false, "opens it to everyone"},
		"the last Deny":             {[]string{"Deny User:x Read a"}, []string{"Deny User:x Read a"}, true, busy, true, plan.High, false, "opens it to everyone"},
		"the last, but for a wider": {[]string{grant, "Allow User:y Read *"}, []string{grant}, true, unwritten, true, plan.Medium, false, "loses Read"},
		"one of two":                {[]string{grant, "Allow User:x Alter a"}, []string{grant}, true, unwritten, false, plan.Medium, false, "loses Read"},
	} {
		t.Run(name, func(t *testing.T) {
			owner := &state.Owner{Mode: api.Enforce, Standing: state.Active}
			if c.deleting {
				owner.Standing = state.Deleting
			}
			claims := &state.Claims{Owners: []*state.Owner{owner}}
			for _, a := range acls(c.declared...) {
				claims.ACLs = append(claims.ACLs, state.Claim[state.ACL]{Owner: owner, Want: a})
			}
			live := withLog{cluster: &cluster{acls: acls(c.live...), groups: reader}, log: c.log}
			planned := func(openness state.Openness, usage pipeline.Assessor) *plan.Step {
				b := &brokers{acls: live.acls, openness: openness}
				p, _ := pipeline.Planner{Observer: b, Usage: usage}.Plan(t.Context(), claims)
				if len(p.Steps) != 1 || b.asked > 1 || (b.asked == 1) != c.asks {
					t.Fatalf("%d steps, and the openness was read %d times", len(p.Steps), b.asked)
				}
				return p.Steps[0]
			}
			assessor := &impact.Assessor{Kafka: live, Timeout: time.Minute}
			for _, openness := range []state.Openness{state.Open, state.MaybeOpen} {
				unread := planned(openness, nil)
				if _, breaking := unread.Breaking(); c.asks && (unread.Risk().Level != plan.High || !breaking) {
					t.Errorf("without usage it is %+v, and breaking is %t", unread.Risk(), breaking)
				}
				got := planned(openness, assessor)
				if got.Risk().Level != c.risk || got.Verdict != unread.Verdict || !c.deleting && got.Verdict != plan.Run {
					t.Errorf("it is %s at %+v, want %s", got.Verdict, got.Risk(), c.risk)
				}
				if c.says != "" {
					want(t, got, c.breaking, c.says)
				}
			}
			closed := planned(state.Closed, assessor)
			if text := fmt.Sprint(closed.Risk(), closed.Harm()); strings.Contains(text, "first ACL") || strings.Contains(text, "to everyone") {
				t.Errorf("on closed brokers: %s", text)
			}
		})
	}
}
