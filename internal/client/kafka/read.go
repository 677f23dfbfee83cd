package kafka

import (
	"context"
	"maps"
	"strings"
	"sync"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/domain/state"
)

// Read fills in Kafka's part of the snapshot. What fails to be read is Unknown there.
func (r *Reader) Read(ctx context.Context, q *state.Query, into *state.Snapshot) {
	into.Self = r.config.Self()
	var wg sync.WaitGroup
	wg.Go(func() { into.ACLs = r.readACLs(ctx, withOwn(q, into.Self)) })
	wg.Go(func() {
		running := sync.OnceValues(func() (moves, error) { return r.readMoves(ctx) })
		into.Topics, into.Lookalikes = r.readTopics(ctx, q, running)
		into.DefaultReplicas = r.readDefaultReplicas(ctx, q, into.Topics)
		throttles := q.Throttles
		throttles.Lists = throttles.Lists || q.Reassigns && len(unstarted(q, into.Topics)) > 0
		into.Throttles = r.readThrottles(ctx, throttles, running)
	})
	wg.Go(func() { into.Users = r.readUsers(ctx, q.Users) })
	wg.Go(func() { into.Positions = r.readPositions(ctx, q.Positions) })
	if q.Openness {
		into.Openness = r.Openness(ctx)
	}
	if len(q.Inherited) > 0 {
		into.Heirs = r.readHeirs(ctx, q.Inherited)
	}
	if q.AllTopics != nil {
		all, err := r.readAllTopics(ctx, *q.AllTopics)
		into.AllTopics = state.Found(all)
		if err != nil {
			into.AllTopics = state.Unreadable[state.Readings[string, state.Topic]](err)
		}
	}
	wg.Wait()
	cluster := r.Cluster()
	into.ClusterID, into.Brokers = cluster.ID, len(cluster.Brokers)
}

// Self returns who sluice is to the cluster.
func (c Config) Self() state.Self {
	self := state.Self{Principal: c.Principal, User: c.User}
	if c.SASL != nil && strings.HasPrefix(c.SASL.Name(), "SCRAM-") {
		self.Mechanism = api.SCRAMMechanism(c.SASL.Name())
	}
	return self
}

// withOwn adds sluice's own ACLs where a plan might touch them, so that a lock-out can be seen coming.
func withOwn(q *state.Query, self state.Self) state.Set[state.ACLScope] {
	for scope := range q.ACLs {
		if !q.ReadBack && self.Concerns(scope) {
			scopes := maps.Clone(q.ACLs)
			for _, own := range self.Scopes() {
				scopes.Add(own)
			}
			return scopes
		}
	}
	return q.ACLs
}
