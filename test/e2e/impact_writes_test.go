package e2e

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/test/harness/proxy"
)

func TestImpactTrustsNoProducersTimestamp(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"~backdated", "~expired", "~mixed", "~unwritten"} {
		f.givenTopic(name, live{})
	}
	f.givenTopic("~stamped", live{Overrides: configs{"message.timestamp.type": "LogAppendTime"}})
	for _, name := range []string{"~backdated", "~expired", "~mixed", "~stamped"} {
		f.givenRecords(name, 0, 3, 2*oneDay)
	}
	f.givenRecords("~mixed", 0, 1, time.Minute)
	var all kadm.Offsets
	all.AddOffset(f.expand("~expired"), 0, 3, -1)
	gone, err := f.admin.Kadm.DeleteRecords(t.Context(), all)
	must(t, err)
	must(t, gone.Error())

	const inUse, unknown = "seems to be in use", "whose use is unknown"
	want := map[string]string{"~backdated": unknown, "~expired": unknown, "~mixed": inUse, "~stamped": inUse, "~unwritten": "no write of the last 24 hours"}
	var manifests []string
	for name := range want {
		f.givenACLs("Allow User:~app Write topic:literal:" + name)
		manifests = append(manifests, topic(name, "partitions: 1, access: {exclusive: true}"))
	}
	check := func() {
		t.Helper()
		r := f.diff().wantExit(exitOK)
		for name, says := range want {
			h := r.harm("Write on topic " + name)
			wantText(t, name, h.text(), says)
			wantSame(t, "breaking of "+name, h.Breaking, name != "~unwritten")
		}
	}
	f.declare(topic("~expired", "ensure: Absent"))
	wantText(t, "deleting", f.assessed().harm("DeleteTopic").Summary[0], "it may still be written to")
	f.declare(manifests...)
	check()

	// The broker's own stamps are believed. Before Kafka 3.0 it compares them itself, so this edit does not age them.
	remove := proxy.EditResponses(f.proxy, func(resp *kmsg.ListOffsetsResponse) {
		for _, topic := range resp.Topics {
			topic.Partitions[0].Timestamp -= (2 * oneDay).Milliseconds()
		}
	})
	wantSame(t, "breaking, two days later", f.diff().harm("Write on topic ~stamped").Breaking, f.kafka.Version().Before("3.0"))
	remove()

	// Kafka 2.8 ends at version 6.
	proxy.EditResponses(f.proxy, func(resp *kmsg.ApiVersionsResponse) {
		for i, key := range resp.ApiKeys {
			if key.ApiKey == kmsg.ListOffsets.Int16() {
				resp.ApiKeys[i].MaxVersion = 6
			}
		}
	})
	check()
	for _, req := range proxy.Requests[*kmsg.ListOffsetsRequest](f.proxy) {
		if at := req.Topics[0].Partitions[0].Timestamp; req.Version != 6 || at < -2 {
			t.Errorf("version %d was asked for the time %d", req.Version, at)
		}
	}
}
