package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/internal/state"
)

// topicsPerRead keeps answers small enough to decode while the next is on its way.
const topicsPerRead = 2500

var errRaced = errors.New("it was created or deleted while it was being read: run again")

// layout is what Metadata tells of a topic.
type layout struct {
	state.Topic
	// lagging is set if a replica is out of sync, as one always is during a move.
	lagging bool
}

func (r *Reader) readTopics(ctx context.Context, q *state.Query) (state.Readings[string, state.Topic], map[string]string) {
	names := slices.Sorted(maps.Keys(q.Topics))
	var (
		wg      sync.WaitGroup
		layouts state.Readings[string, layout]
		configs state.Readings[string, map[string]state.ConfigEntry]
	)
	wg.Go(func() { layouts = readChunks(ctx, names, topicsPerRead, r.readLayouts) })
	wg.Go(func() { configs = r.readConfigs(ctx, names, q.Topics) })
	wg.Wait()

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
			if mayMove = append(mayMove, name); want.Partitions > t.Partitions {
				growing = append(growing, name)
			}
		}
	}
	if q.ReadBack {
		return topics, nil
	}

	var lookalikes map[string]string
	wg.Go(func() { lookalikes = r.readLookalikes(ctx, absent) })
	wg.Go(func() { configs = r.readCleanupPolicies(ctx, growing) })
	r.markMoves(ctx, mayMove, layouts, topics)
	wg.Wait()
	for name, policy := range configs {
		if t := topics[name]; policy.Presence == state.Present {
			maps.Copy(policy.Value, t.Value.Config)
			t.Value.Config = policy.Value
			topics[name] = t
		}
	}
	return topics, lookalikes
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

func (r *Reader) readLayouts(ctx context.Context, names []string) (state.Readings[string, layout], error) {
	req := kmsg.NewPtrMetadataRequest()
	req.Topics = make([]kmsg.MetadataRequestTopic, len(names))
	for i := range names {
		req.Topics[i].Topic = &names[i]
	}
	resp, err := req.RequestWith(ctx, r.atHome())
	if err != nil {
		return nil, err
	}
	readings := make(state.Readings[string, layout], len(names))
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
	return readings, nil
}

func layoutOf(t kmsg.MetadataResponseTopic) layout {
	l := layout{Topic: state.Topic{ID: t.TopicID, Partitions: int32(len(t.Partitions))}}
	counts := make([]int32, len(t.Partitions))
	for i, p := range t.Partitions {
		counts[i] = int32(len(p.Replicas))
		l.lagging = l.lagging || len(p.ISR) < len(p.Replicas)
	}
	slices.Sort(counts)
	l.Replicas = state.Replicas{Min: counts[0], Max: counts[len(counts)-1]}
	for run, longest, i := 0, 0, 0; i < len(counts); i++ {
		if run++; i > 0 && counts[i] != counts[i-1] {
			run = 1
		}
		if run > longest {
			longest, l.Replicas.Usual = run, counts[i]
		}
	}
	return l
}

// markMoves notes which of the named topics are being reassigned.
func (r *Reader) markMoves(ctx context.Context, names []string, layouts state.Readings[string, layout], topics state.Readings[string, state.Topic]) {
	if len(names) == 0 {
		return
	}
	moving, err := r.readMoves(ctx)
	for _, name := range names {
		t := topics[name]
		t.Value.Moving = moving.Has(name)
		// With every replica in sync no move can be waiting, so the right to ask is not needed.
		if err != nil && layouts[name].Value.lagging {
			t.Value.MovingErr = fmt.Errorf("a replica is out of sync, as during a move: %w", err)
		}
		topics[name] = t
	}
}

func (r *Reader) readMoves(ctx context.Context) (state.Set[string], error) {
	req := kmsg.NewPtrListPartitionReassignmentsRequest()
	req.TimeoutMillis = r.timeoutMillis()
	resp, err := req.RequestWith(ctx, r.routed())
	if err != nil {
		return nil, err
	}
	moving := state.Set[string]{}
	for _, t := range resp.Topics {
		if len(t.Partitions) > 0 {
			moving.Add(t.Topic)
		}
	}
	return moving, r.refusal(resp.ErrorCode, resp.ErrorMessage, onCluster("Describe"))
}

// readLookalikes finds existing topics that keep absent ones from being created.
// It only feeds a warning, so a failure gives nothing.
func (r *Reader) readLookalikes(ctx context.Context, absent []string) map[string]string {
	if len(absent) == 0 {
		return nil
	}
	resp, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, r.atHome())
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
