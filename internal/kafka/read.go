package kafka

import (
	"context"
	"sync"

	"github.com/sluice-gitops/sluice/internal/state"
)

// Read fills in Kafka's part of the snapshot. What fails to be read is Unknown there.
func (r *Reader) Read(ctx context.Context, q *state.Query, into *state.Snapshot) {
	var wg sync.WaitGroup
	wg.Go(func() { into.ACLs = r.readACLs(ctx, q.ACLs) })
	wg.Go(func() { into.Topics, into.Lookalikes = r.readTopics(ctx, q) })
	wg.Go(func() { into.Quotas = r.readQuotas(ctx, q.Quotas) })
	wg.Go(func() { into.Users = r.readUsers(ctx, q.Users) })
	wg.Wait()
	cluster := r.Cluster()
	into.ClusterID, into.Brokers = cluster.ID, len(cluster.Brokers)
}
