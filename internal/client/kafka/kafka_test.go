package kafka_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/client/kafka"
	"github.com/sluice-gitops/sluice/internal/domain/state"
)

// broker is a fake that keeps the requests it gets.
type broker struct {
	*kfake.Cluster
	mu   sync.Mutex
	seen []kmsg.Request
}

func newBroker(t *testing.T, options ...kfake.Opt) *broker {
	t.Helper()
	cluster, err := kfake.NewCluster(append(options, kfake.NumBrokers(1))...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	b := &broker{Cluster: cluster}
	cluster.Control(func(req kmsg.Request) (kmsg.Response, error, bool) { //nolint:revive,staticcheck // kfake's signature
		b.mu.Lock()
		defer b.mu.Unlock()
		b.seen = append(b.seen, req)
		return nil, nil, false
	})
	return b
}

func (b *broker) config() kafka.Config {
	return kafka.Config{Seeds: b.ListenAddrs(), Principal: "User:ci", Timeout: 5 * time.Minute}
}

func (b *broker) client(t *testing.T) *kafka.Client {
	t.Helper()
	c, err := kafka.NewClient(b.config())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

// sizes measures each request of one type that the broker got.
func sizes[R kmsg.Request](b *broker, size func(R) int) []int {
	b.mu.Lock()
	defer b.mu.Unlock()
	var all []int
	for _, req := range b.seen {
		if req, ok := req.(R); ok {
			all = append(all, size(req))
		}
	}
	return all
}

func topicsCreated(b *broker) []int {
	return sizes(b, func(r *kmsg.CreateTopicsRequest) int { return len(r.Topics) })
}

func topics(partitions ...int32) []state.TopicSpec {
	specs := make([]state.TopicSpec, len(partitions))
	for i, n := range partitions {
		specs[i] = state.TopicSpec{Name: fmt.Sprint("t", i), Partitions: n}
	}
	return specs
}

// acls returns one ACL for each of n topics.
func acls(n int) []state.ACL {
	all := make([]state.ACL, n)
	for i := range all {
		all[i] = state.ACL{
			Principal: "User:app", Permission: api.Allow, Operation: api.OpRead, Host: state.AnyHost,
			Resource: state.Pattern{Type: api.ResourceTopic, Name: fmt.Sprint("t", i), PatternType: api.Literal},
		}
	}
	return all
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// wantErrors compares per-item errors with their causes.
func wantErrors(t *testing.T, got []error, want ...error) {
	t.Helper()
	if !slices.EqualFunc(got, want, errors.Is) {
		t.Fatalf("errors %v, want %v", got, want)
	}
}

func TestAReaderRefusesEveryWrite(t *testing.T) {
	b := newBroker(t)
	reader, err := kafka.NewReader(b.config())
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	c, ctx := kafka.Client{Reader: reader}, t.Context()
	for name, errs := range map[string][]error{
		"CreateTopics":      c.CreateTopics(ctx, topics(1)),
		"AlterTopicConfigs": c.AlterTopicConfigs(ctx, []state.ConfigEdit{{Topic: "t", Key: "retention.ms", Value: "1"}}),
		"AddPartitions":     c.AddPartitions(ctx, []state.Resize{{Topic: "t", From: 1, To: 2}}),
		"DeleteTopics":      c.DeleteTopics(ctx, []state.TopicRef{{Name: "t", ID: state.TopicID{1}}}),
		"CreateACLs":        c.CreateACLs(ctx, acls(1)),
		"DeleteACLs":        c.DeleteACLs(ctx, acls(1)),
	} {
		if len(errs) != 1 || !strings.Contains(fmt.Sprint(errs[0]), "read-only") {
			t.Errorf("%s: %v, want a refusal", name, errs)
		}
	}
	equal(t, "requests", nil, sizes(b, func(r kmsg.Request) int { return int(r.Key()) }))
}

func TestTopicsAreBatchedByRecords(t *testing.T) {
	withConfig := topics(4999, 4999)
	withConfig[1].Config = map[string]string{"retention.ms": "1"}
	for name, tc := range map[string]struct {
		topics []state.TopicSpec
		want   []int
	}{
		"many small ones":         {topics(slices.Repeat([]int32{1}, 300)...), []int{300}},
		"up to the limit":         {topics(4999, 4999, 1), []int{2, 1}},
		"configs count":           {withConfig, []int{1, 1}},
		"one past the limit goes": {topics(1, 11000, 1), []int{1, 1, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBroker(t)
			wantErrors(t, b.client(t).CreateTopics(t.Context(), tc.topics), make([]error, len(tc.topics))...)
			equal(t, "topics per request", tc.want, topicsCreated(b))
		})
	}
}

func TestLookalikesGoInSeparateRequests(t *testing.T) {
	b := newBroker(t)
	errs := b.client(t).CreateTopics(t.Context(), []state.TopicSpec{
		{Name: "a.b", Partitions: 1}, {Name: "a_b", Partitions: 1}, {Name: "c", Partitions: 1},
	})
	wantErrors(t, []error{errs[0], errs[2]}, nil, nil)
	equal(t, "topics per request", []int{2, 1}, topicsCreated(b))
}

func TestACLsAreBatched(t *testing.T) {
	b := newBroker(t)
	c := b.client(t)
	wantErrors(t, c.DeleteACLs(t.Context(), acls(501)), make([]error, 501)...)
	wantErrors(t, c.CreateACLs(t.Context(), acls(10001)), make([]error, 10001)...)
	equal(t, "deletions", []int{500, 1}, sizes(b, func(r *kmsg.DeleteACLsRequest) int { return len(r.Filters) }))
	equal(t, "creations", []int{10000, 1}, sizes(b, func(r *kmsg.CreateACLsRequest) int { return len(r.Creations) }))
}

func TestOnlyThrottledItemsAreSentAgain(t *testing.T) {
	b := newBroker(t)
	creations := []kmsg.Key{kmsg.CreateTopics}
	b.Fault(kfake.Fault{Keys: creations, Topic: "t1", Err: kerr.ThrottlingQuotaExceeded, Count: 2})
	b.Fault(kfake.Fault{Keys: creations, Topic: "t2", Err: kerr.PolicyViolation})
	wantErrors(t, b.client(t).CreateTopics(t.Context(), topics(1, 1, 1)), nil, nil, kerr.PolicyViolation)
	equal(t, "topics per request", []int{3, 1, 1}, topicsCreated(b))
}

func TestEndlessThrottlingIsGivenUp(t *testing.T) {
	t.Parallel() // it waits between its tries
	b := newBroker(t)
	b.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.CreateTopics}, Err: kerr.ThrottlingQuotaExceeded, Count: -1})
	wantErrors(t, b.client(t).CreateTopics(t.Context(), topics(1)), kerr.ThrottlingQuotaExceeded)
	equal(t, "requests", 5, len(topicsCreated(b)))
}

func TestWhichRefusalsAreUncertain(t *testing.T) {
	for cause, uncertain := range map[*kerr.Error]bool{
		kerr.RequestTimedOut: true, kerr.TopicAlreadyExists: true, kerr.InvalidConfig: false, kerr.TopicAuthorizationFailed: false,
	} {
		b := newBroker(t)
		b.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.CreateTopics}, Topic: "t0", Err: cause, Count: -1})
		errs := b.client(t).CreateTopics(t.Context(), topics(1))
		wantErrors(t, errs, cause)
		_, got := errors.AsType[state.UncertainError](errs[0])
		equal(t, cause.Message+" is uncertain", uncertain, got)
	}
}

func TestDeletingATopicThatIsGoingIsUncertain(t *testing.T) {
	b, topic := newBroker(t), state.TopicRef{Name: "t", ID: state.TopicID{1}}
	b.ControlKey(kmsg.DeleteTopics.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) { //nolint:revive,staticcheck // kfake's signature
		resp := req.ResponseKind().(*kmsg.DeleteTopicsResponse)
		resp.Topics = []kmsg.DeleteTopicsResponseTopic{{TopicID: topic.ID, ErrorCode: kerr.UnknownTopicOrPartition.Code}}
		return resp, nil, true
	})
	_, uncertain := errors.AsType[state.UncertainError](b.client(t).DeleteTopics(t.Context(), []state.TopicRef{topic})[0])
	equal(t, "uncertain", true, uncertain)
}

func TestATopicWithAnErrorIsUnknown(t *testing.T) {
	b := newBroker(t)
	c := b.client(t)
	wantErrors(t, c.CreateTopics(t.Context(), topics(2, 2)), nil, nil)
	b.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Metadata}, Topic: "t1", Err: kerr.TopicAuthorizationFailed, Count: -1})
	q, live := state.NewQuery(), &state.Snapshot{}
	for _, topic := range topics(2, 2, 2) {
		q.Topic(topic)
	}
	c.Read(t.Context(), q, live)
	for name, want := range map[string]state.Presence{"t0": state.Present, "t1": state.Unknown, "t2": state.Absent} {
		equal(t, name, want, live.Topics.Get(name).Presence)
	}
	equal(t, "cause", "User:ci lacks the right Describe on topic t1 (TOPIC_AUTHORIZATION_FAILED)", fmt.Sprint(live.Topics.Get("t1").Err))
	equal(t, "ACL requests", nil, sizes(b, func(*kmsg.DescribeACLsRequest) int { return 1 }))
}

func TestManyPatternsAreReadInOneListing(t *testing.T) {
	for patterns, requests := range map[int]int{1: 1, 24: 24, 25: 1} {
		b := newBroker(t)
		c, mine, theirs := b.client(t), acls(patterns), acls(1)[0]
		theirs.Principal = "User:other"
		wantErrors(t, c.CreateACLs(t.Context(), append(acls(30), theirs)), make([]error, 31)...)
		q, live, want := state.NewQuery(), &state.Snapshot{}, state.Readings[state.ACLScope, []state.ACL]{}
		for _, acl := range mine {
			q.ACL(acl)
			want[acl.Scope()] = state.Found([]state.ACL{acl})
		}
		c.Read(t.Context(), q, live)
		equal(t, "readings", want, live.ACLs)
		equal(t, "requests", requests, len(sizes(b, func(*kmsg.DescribeACLsRequest) int { return 1 })))
	}
}
