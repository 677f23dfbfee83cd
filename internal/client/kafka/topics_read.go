package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/domain/topicconfig"
)

// topicsPerRead keeps answers small enough to decode while the next is on its way.
const topicsPerRead = 2500

var errRaced = errors.New("it was created or deleted while it was being read: run again")

// layout is what Metadata tells of a topic.
type layout struct {
	state.Topic
	// lagging is set if a replica is out of sync, as one always is during a move.
	lagging    bool
	partitions []kmsg.MetadataResponseTopicPartition
}

func (r *Reader) readTopics(ctx context.Context, q *state.Query, running func() (moves, error)) (state.Readings[string, state.Topic], map[string]string) {
	names := slices.Sorted(maps.Keys(q.Topics))
	layouts, configs := r.readBothWays(ctx, names, q.Topics)
	// A write of a run that was killed may land between the two reads.
	raced := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !errors.Is(merge(layouts.Get(name), configs.Get(name), len(q.Topics[name].Keys) > 0).Err, errRaced)
	})
	if len(raced) > 0 && !q.ReadBack {
		laterLayouts, laterConfigs := r.readBothWays(ctx, raced, q.Topics)
		maps.Copy(layouts, laterLayouts)
		maps.Copy(configs, laterConfigs)
	}

	topics := make(state.Readings[string, state.Topic], len(names))
	var absent, mayMove, growing []string
	for _, name := range names {
		l, want := layouts.Get(name), q.Topics[name]
		topics[name] = merge(l, configs.Get(name), len(want.Keys) > 0)
		switch t := l.Value; {
		case topics[name].Presence == state.Absent && strings.ContainsAny(name, "._"):
			absent = append(absent, name)
		case topics[name].Presence != state.Present:
		case t.lagging, !t.Replicas.Even(), want.Partitions > t.Partitions,
			want.ReplicationFactor != 0 && want.ReplicationFactor != t.Replicas.Usual:
			mayMove = append(mayMove, name)
			if want.Partitions > t.Partitions {
				growing = append(growing, name)
			}
		}
	}
	if q.ReadBack {
		return topics, nil
	}

	var (
		wg         sync.WaitGroup
		lookalikes map[string]string
	)
	wg.Go(func() { lookalikes = r.readLookalikes(ctx, absent) })
	wg.Go(func() { configs = r.readCleanupPolicies(ctx, growing) })
	markMoves(mayMove, running, q.Reassigns, layouts, topics)
	minimums := r.Settings(ctx, unstarted(q, topics), []string{topicconfig.MinInsyncReplicas})
	wg.Wait()
	addConfigs(topics, configs)
	addConfigs(topics, minimums)
	for name, policy := range configs {
		// A refusal lasts, so the plan assumes the worst. A lost connection must not make an approved change look worse.
		if _, refused := errors.AsType[*kerr.Error](policy.Err); policy.Err != nil && !refused && !errors.Is(policy.Err, ErrNotOffered) {
			topics[name] = state.Unreadable[state.Topic](policy.Err)
		}
	}
	for name, minimum := range minimums {
		if minimum.Presence != state.Present {
			topics[name] = state.Unreadable[state.Topic](cmp.Or(minimum.Err, errRaced))
		}
	}
	return topics, lookalikes
}

// readBothWays reads what Metadata and DescribeConfigs tell of the topics, at once.
func (r *Reader) readBothWays(ctx context.Context, names []string, queries map[string]state.TopicQuery) (layouts state.Readings[string, layout], configs configReadings) {
	var wg sync.WaitGroup
	wg.Go(func() { layouts = readChunks(ctx, names, topicsPerRead, r.readLayouts) })
	wg.Go(func() { configs = r.readConfigs(ctx, names, queries) })
	wg.Wait()
	return layouts, configs
}

// addConfigs adds keys that were not asked for, where they could be read.
func addConfigs(topics state.Readings[string, state.Topic], configs configReadings) {
	for name, config := range configs {
		if t := topics[name]; config.Presence == state.Present {
			maps.Copy(config.Value, t.Value.Config)
			t.Value.Config = config.Value
			topics[name] = t
		}
	}
}

// unstarted returns the topics with a partition that has yet to be moved to the wanted replication factor.
func unstarted(q *state.Query, topics state.Readings[string, state.Topic]) (names []string) {
	for name, t := range topics {
		if len(t.Value.Layout) == 0 {
			continue
		}
		want := q.Topics[name].ReplicationFactor
		if want != 0 && slices.ContainsFunc(t.Value.Layout, func(p state.Partition) bool { return p.Unstarted(want) }) {
			names = append(names, name)
		}
	}
	return names
}

// merge joins the two reads of a topic. Where they disagree, neither is believed.
func merge(l state.Reading[layout], c state.Reading[map[string]state.ConfigEntry], needsConfig bool) state.Reading[state.Topic] {
	switch {
	case l.Presence == state.Unknown:
		return state.Unreadable[state.Topic](l.Err)
	case l.Presence == state.Absent && c.Presence != state.Present:
		return state.Missing[state.Topic]()
	case needsConfig && c.Presence == state.Unknown:
		return state.Unreadable[state.Topic](c.Err)
	case needsConfig && c.Presence != l.Presence:
		return state.Unreadable[state.Topic](errRaced)
	}
	l.Value.Config = c.Value
	return state.Found(l.Value.Topic)
}

// readMetadata asks for the named topics, or all for nil.
func (r *Reader) readMetadata(ctx context.Context, names []string) (*kmsg.MetadataResponse, error) {
	req := kmsg.NewPtrMetadataRequest()
	if names != nil {
		req.Topics = make([]kmsg.MetadataRequestTopic, len(names))
	}
	for i := range names {
		req.Topics[i].Topic = &names[i]
	}
	return req.RequestWith(ctx, r.atHome())
}

func (r *Reader) readLayouts(ctx context.Context, names []string) (state.Readings[string, layout], error) {
	resp, err := r.readMetadata(ctx, names)
	if err != nil {
		return nil, err
	}
	return r.layoutsOf(resp), nil
}

func (r *Reader) layoutsOf(resp *kmsg.MetadataResponse) state.Readings[string, layout] {
	readings := make(state.Readings[string, layout], len(resp.Topics))
	for _, t := range resp.Topics {
		switch {
		case t.Topic == nil:
		case t.ErrorCode == kerr.UnknownTopicOrPartition.Code:
			readings[*t.Topic] = state.Missing[layout]()
		case t.ErrorCode != 0:
			readings[*t.Topic] = state.Unreadable[layout](r.refusal(t.ErrorCode, nil, onTopic("Describe", *t.Topic)))
		case len(t.Partitions) > 0:
			readings[*t.Topic] = state.Found(layoutOf(t))
		}
	}
	return readings
}

func layoutOf(t kmsg.MetadataResponseTopic) layout {
	l := layout{Topic: state.Topic{ID: t.TopicID, Partitions: int32(len(t.Partitions))}, partitions: t.Partitions}
	counts := make([]int32, len(t.Partitions))
	for i, p := range t.Partitions {
		counts[i] = int32(len(p.Replicas))
		l.lagging = l.lagging || len(p.ISR) < len(p.Replicas)
		if inSync := int32(len(p.ISR)); i == 0 || inSync < l.InSync {
			l.InSync = inSync
		}
	}
	slices.Sort(counts)
	l.Replicas = state.Replicas{Min: counts[0], Max: counts[len(counts)-1]}
	for run, longest, i := 0, 0, 0; i < len(counts); i++ {
		run++
		if i > 0 && counts[i] != counts[i-1] {
			run = 1
		}
		if run > longest {
			longest, l.Replicas.Usual = run, counts[i]
		}
	}
	return l
}

// markMoves notes which of the named topics are being reassigned, and if detailed, where their replicas are.
func markMoves(names []string, running func() (moves, error), detailed bool, layouts state.Readings[string, layout], topics state.Readings[string, state.Topic]) {
	if len(names) == 0 {
		return
	}
	moving, err := running()
	for _, name := range names {
		t := topics[name]
		t.Value.Moving = moving[name] != nil
		if detailed {
			t.Value.Layout = moving.partitions(name, layouts[name].Value.partitions)
		}
		// With every replica in sync no move can be waiting, so the right to ask is not needed.
		if err != nil && layouts[name].Value.lagging {
			t.Value.MovingErr = fmt.Errorf("a replica is out of sync, as during a move: %w", err)
		}
		topics[name] = t
	}
}

// readLookalikes finds existing topics that keep absent ones from being created.
// It only feeds a warning, so a failure gives nothing.
func (r *Reader) readLookalikes(ctx context.Context, absent []string) map[string]string {
	if len(absent) == 0 {
		return nil
	}
	resp, err := r.readMetadata(ctx, nil)
	if err != nil {
		return nil
	}
	existing := make(map[string]string, len(resp.Topics))
	for _, t := range resp.Topics {
		if t.Topic != nil {
			existing[state.CollisionKey(*t.Topic)] = *t.Topic
		}
	}
	lookalikes := map[string]string{}
	for _, name := range absent {
		if other, ok := existing[state.CollisionKey(name)]; ok && other != name {
			lookalikes[name] = other
		}
	}
	return lookalikes
}

// readDefaultReplicas asks only where a topic will get the default, and one broker does not settle it. A failure gives 0.
func (r *Reader) readDefaultReplicas(ctx context.Context, q *state.Query, topics state.Readings[string, state.Topic]) int32 {
	const key = "default.replication.factor"
	if q.ReadBack || len(r.Cluster().Brokers) < 2 {
		return 0
	}
	for name, want := range q.Topics {
		if want.Partitions > 0 && want.ReplicationFactor == 0 && topics[name].Presence == state.Absent {
			n, _ := strconv.ParseInt(*cmp.Or(r.brokerSettings(ctx, []string{key})[key], new("")), 10, 32)
			return int32(n)
		}
	}
	return 0
}
