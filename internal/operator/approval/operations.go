package approval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	api "github.com/sluice-gitops/sluice/api/supervisor/v1alpha1"
)

// operations watches the metadata of operations. It stands apart from the manager's cache, so that a kind
// that is not installed yet, or may not be listed, holds up nothing else.
type operations struct {
	client   metadata.Interface
	mapper   meta.RESTMapper
	queue    *queue
	lifetime context.Context

	mu      sync.Mutex
	watched map[schema.GroupVersionResource]toolscache.Indexer
}

// heldIndex finds the operations that still have the finalizer, by their Recommendation.
const heldIndex = "held"

func newOperations(mgr manager.Manager, q *queue) (*operations, error) {
	c, err := metadata.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	return &operations{client: c, mapper: mgr.GetRESTMapper(), queue: q, watched: map[schema.GroupVersionResource]toolscache.Indexer{}}, err
}

// watch sees to it that changes to operations of a kind wake their Recommendations. No version means the preferred one.
func (o *operations) watch(kind schema.GroupVersionKind) error {
	mapping, err := o.mapper.RESTMapping(kind.GroupKind(), slices.DeleteFunc([]string{kind.Version}, func(v string) bool { return v == "" })...)
	if err != nil {
		return err
	}
	if mapping.Scope.Name() != meta.RESTScopeNameNamespace {
		return apierrors.NewBadRequest(kind.GroupKind().String() + " is not namespaced")
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.watched[mapping.Resource] != nil {
		return nil
	}
	informer := metadatainformer.NewFilteredMetadataInformer(o.client, mapping.Resource, metav1.NamespaceAll, 0,
		toolscache.Indexers{heldIndex: heldFor}, nil).Informer()
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: o.wake, DeleteFunc: o.wake,
		UpdateFunc: func(old, operation any) {
			o.wake(old)
			o.wake(operation)
		},
	})
	if err := errors.Join(err, informer.SetTransform(slim)); err != nil {
		return err
	}
	o.watched[mapping.Resource] = informer.GetIndexer()
	go informer.RunWithContext(o.lifetime)
	return nil
}

func (o *operations) wake(object any) {
	if gone, ok := object.(toolscache.DeletedFinalStateUnknown); ok {
		object = gone.Obj
	}
	if operation, ok := object.(metav1.Object); ok {
		if key := recommendationOf(operation); key.Name != "" {
			o.queue.add(key, urgent)
		}
	}
}

// recommendationOf asks the annotation too, since deleting a Recommendation can orphan its operations.
func recommendationOf(operation metav1.Object) client.ObjectKey {
	key := client.ObjectKey{Namespace: operation.GetNamespace(), Name: operation.GetAnnotations()[api.AnnotationRecommendation]}
	if owner := metav1.GetControllerOfNoCopy(operation); owner != nil && owner.Kind == api.KindRecommendation && owner.APIVersion == api.APIVersion {
		key.Name = owner.Name
	}
	return key
}

func heldFor(object any) ([]string, error) {
	if operation, ok := object.(metav1.Object); ok && slices.Contains(operation.GetFinalizers(), api.FinalizerRecord) {
		return []string{recommendationOf(operation).String()}, nil
	}
	return nil, nil
}

func slim(object any) (any, error) {
	if operation, ok := object.(metav1.Object); ok {
		operation.SetManagedFields(nil)
	}
	return object, nil
}

// release takes the finalizer off a Recommendation's operations. One that is not in the cache yet brings its own event.
func (o *operations) release(ctx context.Context, key client.ObjectKey) error {
	o.mu.Lock()
	watched := maps.Clone(o.watched)
	o.mu.Unlock()
	for resource, index := range watched {
		held, err := index.ByIndex(heldIndex, key.String())
		if err != nil {
			return err
		}
		for _, object := range held {
			operation := object.(metav1.Object)
			path := fmt.Sprintf("/metadata/finalizers/%d", slices.Index(operation.GetFinalizers(), api.FinalizerRecord))
			patch := fmt.Appendf(nil, `[{"op":"test","path":%[1]q,"value":%[2]q},{"op":"remove","path":%[1]q}]`, path, api.FinalizerRecord)
			_, err := o.client.Resource(resource).Namespace(key.Namespace).Patch(ctx, operation.GetName(), types.JSONPatchType, patch, metav1.PatchOptions{})
			// A failed test is Invalid: the finalizers have changed, and that event is on its way.
			if client.IgnoreNotFound(err) != nil && !apierrors.IsInvalid(err) {
				return fmt.Errorf("releasing the operation %s: %w", operation.GetName(), err)
			}
		}
	}
	return nil
}
