package kafka

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"

	ops "github.com/sluice-gitops/sluice/api/ops/v1alpha1"
	supervisor "github.com/sluice-gitops/sluice/api/supervisor/v1alpha1"
)

const (
	resourceIndex    = "resource"
	recommenderIndex = "kafkaCluster"
)

// watchApprovals has a resource served when one of its Recommendations moves on.
func (r *reconciler) watchApprovals(ctx context.Context, indexer client.FieldIndexer, b *builder.Builder) error {
	for index, value := range map[string]func(client.Object) string{
		resourceIndex:    func(o client.Object) string { return o.GetLabels()[ops.LabelResourceUID] },
		recommenderIndex: func(o client.Object) string { return o.GetAnnotations()[ops.AnnotationCluster] },
	} {
		if err := indexer.IndexField(ctx, &supervisor.Recommendation{}, index, func(o client.Object) []string { return []string{value(o)} }); err != nil {
			return fmt.Errorf("%w (are the CRDs installed?)", err)
		}
	}
	serve := func(o client.Object, q queue) {
		namespace, name, ours := strings.Cut(o.GetAnnotations()[ops.AnnotationCluster], "/")
		if !ours {
			return
		}
		key := types.NamespacedName{Namespace: namespace, Name: name}
		r.mu.Lock()
		defer r.mu.Unlock()
		if c := r.clusters[key]; c != nil {
			c.sources.markStale(types.UID(o.GetLabels()[ops.LabelResourceUID]))
		}
		enqueue(q, key)
	}
	b.Watches(&supervisor.Recommendation{}, on(func(before, after client.Object) bool {
		x, y := before.(*supervisor.Recommendation), after.(*supervisor.Recommendation)
		// A pass just before the request exists would only hold up the one that carries it out.
		announces := !starting(y) && (starting(x) || hintOf(x) != hintOf(y))
		return announces || finished(x) != finished(y) || requestName(x) != requestName(y) || y.DeletionTimestamp != nil
	}, serve))
	return nil
}
