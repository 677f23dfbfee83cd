package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/test/harness/proxy"
)

func TestImpactFindsGroupsOfEveryType(t *testing.T) {
	f := newFixtureOn(t, threeBrokers)
	f.givenTopic("~orders", live{})
	f.givenRecords("~orders", 0, 10, 2*oneDay)
	f.givenClientUser("~app", "Read topic:literal:~orders", "Read group:prefixed:~app-")
	f.givenClientUser("~other", "Read topic:prefixed:~ord", "Read group:literal:~other")
	f.givenACLs("Allow User:~idle Read topic:literal:~orders", "Allow User:~idle Read group:literal:~idle")
	f.givenOffsets("~idle", "~orders", 4)
	f.givenLiveGroup("classic", "~other", "~other", "~orders")
	var want []harmedGroup
	types, wantUnread := []string{"classic"}, map[string]int{"~app-classic": 10, "~other": 10, "~idle": 6}
	if !f.kafka.Version().Before("4.0") {
		types, wantUnread["~app-consumer"] = append(types, "consumer"), 10
	}
	if !f.kafka.Version().Before("4.2") {
		types, wantUnread["~app-streams"] = append(types, "share", "streams"), 10
	}
	for _, groupType := range types {
		f.givenLiveGroup(groupType, "~app", "~app-"+groupType, "~orders")
		want = append(want, harmedGroup{"~app-" + groupType, groupType, 1, 0})
	}

	f.declare(topic("~orders", "partitions: 1, config: {retention.ms: 86400000}, access: {exclusive: true}"))
	r := f.assessed()
	used := r.harm("User:~app Read")
	wantSame(t, "the groups of User:~app", used.Groups, want)
	wantSame(t, "breaking", used.Breaking, true)
	wantText(t, "summary", used.text(), "User:~app loses Read and Describe on topic ~orders", fmt.Sprint(len(types), " group"), "may depend", "inferred")
	idle := r.harm("User:~idle Read")
	wantSame(t, "the groups of User:~idle", idle.Groups, []harmedGroup{{"~idle", "classic", 0, 0}})
	wantSame(t, "breaking, where the group has only stopped", idle.Breaking, true)

	unread := map[string]int{}
	for _, g := range r.harm("retention.ms").Groups {
		unread[g.Name] = g.Unread
	}
	delete(unread, "~app-share") // it starts at the end of the log, once its member has fetched
	wantSame(t, "unread records", unread, wantUnread)

	deny := func(host string) harm {
		f.declare(policy("~deny", `rules: [{principal: "User:~app", permission: Deny, host: "`+host+`",
			resource: {type: group, name: ~app-cl, patternType: prefixed}, operations: [Read]}]`))
		return f.assessed().harm("Deny")
	}
	wantSame(t, "the groups that a Deny cuts off", deny("127.0.0.1").Groups, want[:1])
	wantSame(t, "breaking, for another host", deny("10.1.1.1").Breaking, false)
}

func TestImpactWeighsOtherGrantsAndRecentWrites(t *testing.T) {
	f := newFixtureOn(t, threeBrokers)
	for _, name := range []string{"~busy", "~quiet", "~moved"} {
		f.givenTopic(name, live{})
	}
	f.givenRecords("~moved", 0, 3, time.Minute)
	f.givenClientUser("~app", "Write topic:literal:~busy", "Write topic:literal:~quiet", "Write topic:literal:~moved")
	f.givenACLs("Allow User:~admin Alter topic:literal:~quiet")
	must(t, f.kafkaClient("~app").ProduceSync(t.Context(), &kgo.Record{Topic: f.expand("~busy")}).FirstErr())
	const exclusive = "partitions: 1, access: {exclusive: true}"
	f.declare(topic("~busy", exclusive), topic("~quiet", exclusive), topic("~moved", exclusive),
		policy("~wider", `rules: [{principal: "User:~app", resource: {type: topic, name: ~mov, patternType: prefixed}, operations: [Write]}]`))

	r := f.assessed()
	busy := r.harm("Write on topic ~busy")
	if !busy.Breaking || len(busy.Producers) != 1 || busy.Producers[0].Count != 1 {
		t.Errorf("want one producer to break: %+v", busy)
	}
	quiet := r.harm("Write on topic ~quiet")
	if quiet.Breaking || len(quiet.Losses) != 1 {
		t.Errorf("want a loss that breaks nothing: %+v", quiet)
	}
	moved := r.harm("Write on topic ~moved")
	if moved.Breaking || len(moved.Losses) != 0 {
		t.Errorf("want no loss beside the new grant: %+v", moved)
	}
	wantText(t, "summary", moved.text(), "keeps it through Allow User:~app Write on topic ~mov (prefixed)")
	alter := r.harm("Alter on topic ~quiet")
	wantSame(t, "breaking, where use leaves no trace", alter.Breaking, true)
	wantText(t, "unknown", strings.Join(alter.Unknown, "\n"), "who uses Alter")
}

func TestImpactThatMayNotBeReadIsUnknown(t *testing.T) {
	f := newFixtureOn(t, threeBrokers)
	f.givenTopic("~orders", live{})
	f.givenRecords("~orders", 0, 10, 2*oneDay)
	f.givenClientUser("~app", "Read topic:literal:~orders", "Read group:literal:~app")
	f.givenLiveGroup("classic", "~app", "~app", "~orders")
	f.actAs(each("Allow User:~sluice", "Describe topic:prefixed:~ord", "DescribeConfigs topic:prefixed:~ord")...)

	f.declare(topic("~orders", "partitions: 1, config: {retention.ms: 86400000}"))
	r := f.diff().wantExit(exitOK)
	h := r.harm("retention.ms")
	wantFigure(t, "records", h.RecordsAtRisk, 10, 10)
	wantSame(t, "bytes", h.BytesAtRisk, nil)
	wantText(t, "summary", h.text(), "which groups have not read them is unknown")
	wantText(t, "warnings", strings.Join(r.change("retention.ms").Warnings, "\n"), "User:~sluice lacks the right Describe on the cluster")

	f.declare(topic("~orders", "partitions: 1, config: {retention.bytes: 1000000}"))
	h = f.diff().wantExit(exitOK).harm("retention.bytes")
	wantSame(t, "records, without sizes", h.RecordsAtRisk, nil)
	wantSame(t, "breaking", h.Breaking, true)

	f.givenACLs("Allow User:~sluice Describe cluster:literal:kafka-cluster", "Allow User:~app Write topic:prefixed:~hidden")
	f.declare(topic("~orders", "partitions: 1, access: {exclusive: true}"),
		policy("~p", `rules: [{principal: "User:~app", resource: {type: topic, name: ~hidden, patternType: prefixed}, operations: [Describe]}]`))
	r = f.diff().wantExit(exitOK)
	for part, right := range map[string]string{"User:~app Read": "Describe on group ", "User:~app Write": "Describe on topic ~hidden"} {
		h = r.harm(part)
		wantSame(t, "breaking of "+part, h.Breaking, true)
		wantText(t, "the reason", h.Summary[0], "whose use is unknown")
		wantText(t, "warnings", strings.Join(r.change(part).Warnings, "\n"), "lacks the right "+right)
	}
}

func TestImpactOnAPrefixWithAHiddenTopicIsUnknown(t *testing.T) {
	f := newFixture(t)
	f.givenTopic("~shop.cards", live{})
	f.givenRecords("~shop.cards", 0, 1, 0)
	f.givenACLs(each("Allow User:~app", "Read topic:prefixed:~shop.", "Write topic:prefixed:~shop.")...)
	f.actAs(append(each("Allow User:~sluice", "Describe cluster:literal:kafka-cluster", "Describe topic:prefixed:~", "Describe group:literal:*"),
		"Deny User:~sluice All topic:literal:~shop.cards")...)

	f.declare(policy("~p", `rules: [{principal: "User:~app", resource: {type: topic, name: ~shop., patternType: prefixed}, operations: [Describe]}]`))
	r := f.diff().wantExit(exitOK)
	for _, part := range []string{"User:~app Read", "User:~app Write"} {
		wantSame(t, "breaking of "+part, r.harm(part).Breaking, true)
		wantText(t, "warnings", strings.Join(r.change(part).Warnings, "\n"), "lacks the right Describe on topic ~shop.cards")
	}
}

func TestImpactOfASilentBrokerIsUnknown(t *testing.T) {
	f := newFixtureOn(t, threeBrokers)
	f.givenTopic("~orders", live{})
	f.declare(topic("~orders", "partitions: 1, config: {retention.ms: 1000}"))
	proxy.Intercept(f.proxy, func(*kmsg.ListOffsetsRequest) proxy.Action { return proxy.Mute() })
	h := f.diff(shortWait).wantExit(exitOK).harm("retention.ms")
	wantSame(t, "breaking", h.Breaking, true)
	wantSame(t, "records", h.RecordsAtRisk, nil)
	wantText(t, "unknown", strings.Join(h.Unknown, "\n"), "ListOffsets")
}
