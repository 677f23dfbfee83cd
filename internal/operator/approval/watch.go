package approval

import (
	"context"
	"maps"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	api "github.com/sluice-gitops/sluice/api/supervisor/v1alpha1"
)

// Priorities keep a decision from queueing behind a crowd that is only being looked at again.
const (
	crowd    = handler.LowPriority
	ordinary = 0
	urgent   = 100
)

type workQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

type queue struct{ workQueue }

func (q queue) add(key client.ObjectKey, priority int) {
	req := reconcile.Request{NamespacedName: key}
	if ordered, ok := q.workQueue.(priorityqueue.PriorityQueue[reconcile.Request]); ok {
		ordered.AddWithOpts(priorityqueue.AddOpts{Priority: &priority}, req)
	} else {
		q.Add(req)
	}
}

func recommendationEvents() handler.Funcs {
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q workQueue) {
			priority := ordinary
			if e.IsInInitialList && !busy(e.Object.(*api.Recommendation)) {
				priority = crowd
			}
			queue{q}.add(client.ObjectKeyFromObject(e.Object), priority)
		},
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q workQueue) {
			old, rec := e.ObjectOld.(*api.Recommendation), e.ObjectNew.(*api.Recommendation)
			priority := ordinary
			if busy(rec) || old.Status.ApprovalStatus != rec.Status.ApprovalStatus ||
				!equality.Semantic.DeepEqual(old.Status.ApprovedWindow, rec.Status.ApprovedWindow) {
				priority = urgent
			}
			queue{q}.add(client.ObjectKeyFromObject(rec), priority)
		},
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q workQueue) {
			queue{q}.add(client.ObjectKeyFromObject(e.Object), ordinary)
		},
	}
}

// ruleEvents wakes the Recommendations that a changed policy or window may concern.
func (r *reconciler) ruleEvents() handler.Funcs {
	wake := func(ctx context.Context, rule client.Object, q workQueue) {
		var list api.RecommendationList
		if err := r.client.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
			r.Log.Error("listing Recommendations", "error", err)
		}
		for i := range list.Items {
			if rec := &list.Items[i]; concerns(rule.GetNamespace(), rec) {
				queue{q}.add(client.ObjectKeyFromObject(rec), crowd)
			}
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q workQueue) {
			if !e.IsInInitialList {
				wake(ctx, e.Object, q)
			}
		},
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q workQueue) {
			old, rule := e.ObjectOld, e.ObjectNew
			if old.GetUID() != rule.GetUID() || old.GetGeneration() != rule.GetGeneration() || !maps.Equal(old.GetAnnotations(), rule.GetAnnotations()) {
				wake(ctx, rule, q)
			}
		},
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q workQueue) { wake(ctx, e.Object, q) },
	}
}

// concerns reports whether a policy or window of a namespace, or of the cluster, can matter to rec.
func concerns(namespace string, rec *api.Recommendation) bool {
	status := &rec.Status
	if status.Finished() || running(rec) {
		return false
	}
	return namespace == "" || namespace == rec.Namespace || namespace == windowNamespace(rec) ||
		// Not looked at yet, or its policy waits for a window: either way that window may be anywhere.
		status.Phase == "" || status.Conditions.Get(api.ConditionApprovedByPolicy).Status == metav1.ConditionFalse
}

// windowNamespace returns where the window that rec is approved for would be.
func windowNamespace(rec *api.Recommendation) string {
	if approved := rec.Status.ApprovedWindow; approved != nil && approved.MaintenanceWindow != nil {
		return approved.MaintenanceWindow.Resolve(rec.Namespace).Namespace
	}
	return rec.Namespace
}
