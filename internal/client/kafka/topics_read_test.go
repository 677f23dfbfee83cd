package kafka_test

import (
	"fmt"
	"io"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/internal/domain/state"
)

func TestATopicThatComesBetweenItsTwoReadsIsReadAgain(t *testing.T) {
	b := newBroker(t)
	c, topic := b.client(t), state.TopicSpec{Name: "t", Partitions: 1, Config: map[string]string{"retention.ms": "5"}}
	wantErrors(t, c.CreateTopics(t.Context(), []state.TopicSpec{topic}), nil)
	b.ControlKey(kmsg.DescribeConfigs.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) { //nolint:revive,staticcheck // kfake's signature
		resp := req.ResponseKind().(*kmsg.DescribeConfigsResponse)
		resp.Resources = []kmsg.DescribeConfigsResponseResource{{ResourceName: topic.Name, ErrorCode: kerr.UnknownTopicOrPartition.Code}}
		return resp, nil, true
	})

	q, live := state.NewQuery(), &state.Snapshot{}
	q.Topic(topic)
	c.Read(t.Context(), q, live)
	got := live.Topics.Get(topic.Name)
	if got.Err != nil {
		t.Fatal(got.Err)
	}
	equal(t, "retention.ms", "5", got.Value.Config["retention.ms"].Value)
}

func TestOnlyARefusalLeavesAGrowingTopicsPolicyOpen(t *testing.T) {
	for answer, want := range map[*kerr.Error]state.Presence{kerr.TopicAuthorizationFailed: state.Present, nil: state.Unknown} {
		b := newBroker(t)
		c := b.client(t)
		wantErrors(t, c.CreateTopics(t.Context(), topics(1)), nil)
		b.ControlKey(kmsg.DescribeConfigs.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) { //nolint:revive,staticcheck // kfake's signature
			b.KeepControl()
			if answer == nil {
				return nil, io.EOF, true
			}
			resp := req.ResponseKind().(*kmsg.DescribeConfigsResponse)
			resp.Resources = []kmsg.DescribeConfigsResponseResource{{ResourceName: "t0", ErrorCode: answer.Code}}
			return resp, nil, true
		})

		q, live := state.NewQuery(), &state.Snapshot{}
		q.Topic(topics(2)[0])
		c.Read(t.Context(), q, live)
		equal(t, fmt.Sprint("the topic after the answer ", answer), want, live.Topics.Get("t0").Presence)
	}
}
