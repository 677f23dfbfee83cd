package kafka

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
)

// onEdit asks for a pass over the cluster of an object. The pass itself finds out what changed.
func (r *reconciler) onEdit() handler.EventHandler {
	return on(edited, func(o client.Object, q queue) {
		if resource, ok := o.(api.Resource); ok {
			enqueue(q, r.Resolver.ClusterOf(resource))
		} else {
			enqueue(q, client.ObjectKeyFromObject(o))
		}
	})
}

// onSource asks for a pass over the clusters that have read a Secret or ConfigMap.
func (r *reconciler) onSource(kind sourceKind) handler.EventHandler {
	return on(func(before, after client.Object) bool {
		return before.GetResourceVersion() != after.GetResourceVersion()
	},
		func(o client.Object, q queue) {
			r.mu.Lock()
			defer r.mu.Unlock()
			for key, c := range r.clusters {
				if c.sources.changed(sourceRef{kind, client.ObjectKeyFromObject(o)}) {
					enqueue(q, key)
				}
			}
		})
}

func on(matters func(before, after client.Object) bool, do func(client.Object, queue)) handler.EventHandler {
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { do(e.Object, q) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { do(e.Object, q) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) {
			if e.ObjectOld.GetUID() != e.ObjectNew.GetUID() {
				do(e.ObjectOld, q) // replaced while the watch was down, perhaps by one of another cluster
			}
			if matters(e.ObjectOld, e.ObjectNew) {
				do(e.ObjectNew, q)
			}
		},
	}
}

// edited ignores what the operator writes itself: the status, and its finalizer being added.
func edited(before, after client.Object) bool {
	return before.GetUID() != after.GetUID() ||
		before.GetGeneration() != after.GetGeneration() ||
		!maps.Equal(before.GetAnnotations(), after.GetAnnotations()) ||
		!before.GetDeletionTimestamp().Equal(after.GetDeletionTimestamp()) ||
		hasFinalizer(before) && !hasFinalizer(after)
}

func hasFinalizer(o client.Object) bool { return slices.Contains(o.GetFinalizers(), api.Finalizer) }

// newer reports whether version a is later than b. The cache lags behind our own writes and reads.
func newer(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return order > 0 || err != nil && a != b
}
