package kafka

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/compile"
	"github.com/sluice-gitops/sluice/internal/plan"
	"github.com/sluice-gitops/sluice/internal/state"
)

// twins are the other KafkaCluster objects that reach the same Kafka cluster.
type twins struct {
	keys   []types.NamespacedName
	safety []api.Safety
}

// findTwins goes by the cluster IDs in the statuses, which outlast a restart and an outage.
func (c *cluster) findTwins(ctx context.Context) error {
	var found twins
	if id := c.clusterID(); id != "" {
		var list api.KafkaClusterList
		if err := c.client.List(ctx, &list); err != nil {
			return err
		}
		slices.SortFunc(list.Items, func(a, b api.KafkaCluster) int { return strings.Compare(string(a.UID), string(b.UID)) })
		for _, other := range list.Items {
			if key := client.ObjectKeyFromObject(&other); other.Status.ClusterID == id && key != c.key {
				found.keys, found.safety = append(found.keys, key), append(found.safety, other.Spec.Guards())
			}
		}
	}
	if !reflect.DeepEqual(found, c.twins) {
		c.twins = found
		c.markAll()
	}
	return nil
}

func (c *cluster) clusterID() string {
	switch {
	case c.link != nil && c.link.clusterID != "":
		return c.link.clusterID
	case c.object != nil:
		return c.object.Status.ClusterID
	}
	return ""
}

// strictest returns the guards that satisfy the cluster's own and all its twins'.
func (t twins) strictest(own api.Safety) *api.Safety {
	for _, other := range t.safety {
		if other.Approvals == api.ApprovalsRequired {
			own.Approvals = other.Approvals
		}
		if other.MaxRemovals != nil && (own.MaxRemovals == nil || *other.MaxRemovals < *own.MaxRemovals) {
			own.MaxRemovals = other.MaxRemovals
		}
		own.GateDataLoss, own.AllowLockout = own.GateDataLoss || other.GateDataLoss, own.AllowLockout && other.AllowLockout
	}
	return &own
}

func (t twins) finding() finding {
	names := make([]string, len(t.keys))
	for i, key := range t.keys {
		names[i] = key.String()
	}
	return finding{reason: api.ConditionSharedCluster, message: "the same Kafka cluster is also reached by KafkaCluster " + andMore(names, ", ") +
		": the strictest safety holds, and neither removes what the other's resources declare. Declare each topic under only one"}
}

// protectTwins plans again with the twins' resources as protectors, where the plan has any removal.
func (b *batch) protectTwins(ctx context.Context, claims *state.Claims) error {
	if len(b.twins.keys) == 0 || !slices.ContainsFunc(b.plan.Steps, (*plan.Step).Removes) {
		return nil
	}
	mayRun := slices.ContainsFunc(b.plan.Steps, func(s *plan.Step) bool { return removes(s) || s.Removes() && s.Approvable() })
	ctx, cancel := context.WithTimeout(ctx, b.Timeout)
	defer cancel()
	read, from := b.Resolver.Cached, client.Reader(b.client)
	if mayRun {
		read, from = b.Resolver.Live, b.live
	}
	for _, key := range b.twins.keys {
		view, err := read(ctx, from, key)
		if err != nil {
			return err
		}
		var compiler compile.Compiler
		if view.Cluster != nil {
			compiler.Cluster = view.Cluster.Spec
		}
		for _, r := range view.Resources {
			if r.Common().Ensure != api.Absent && (r.GetDeletionTimestamp() == nil || hasFinalizer(r)) {
				compiler.Values = values{ctx, b.sources, r}
				_ = compiler.Add(r, &state.Owner{ResourceID: state.IDOf(r), Mode: r.Common().Mode()}) // its own pass reports its problems
			}
		}
		claims.Append(&compiler.Claims)
	}
	b.plan = plan.Build(claims, b.snapshot)
	return nil
}
