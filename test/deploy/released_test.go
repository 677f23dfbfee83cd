package deploy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	strictjson "sigs.k8s.io/json"

	"github.com/sluice-gitops/sluice/test/harness/kube"
)

// The fixtures were written by the first release. They are never regenerated.
func TestReleasedResourcesLoseNothing(t *testing.T) {
	c := kube.Shared(t)
	namespace, kinds := c.Namespace(t), map[string]bool{}
	for _, object := range append(kube.Released(t, "resources-1.yaml"), kube.Released(t, "inventory-1.yaml")...) {
		if group := object.GroupVersionKind().Group; group == "" || strings.HasSuffix(group, ".k8s.io") {
			continue
		}
		kinds[object.GetKind()] = true
		t.Run(object.GetKind()+"/"+object.GetName(), func(t *testing.T) {
			data, err := object.MarshalJSON()
			must(t, err)
			typed, err := c.Client.Scheme().New(object.GroupVersionKind())
			must(t, err)
			faults, err := strictjson.UnmarshalStrict(data, typed)
			must(t, errors.Join(append(faults, err)...))
			data, err = json.Marshal(typed)
			must(t, err)
			var again unstructured.Unstructured
			must(t, again.UnmarshalJSON(data))
			wantKept(t, "the Go type's ", object.Object, again.Object, false, int64(0)) // omitempty

			object.SetOwnerReferences(nil) // Without its owner, it would be collected.
			if object.GetNamespace() != "" {
				object.SetNamespace(namespace)
			}
			stored := c.Restore(t, object)
			t.Cleanup(func() {
				must(t, c.Client.Patch(context.Background(), stored, mergePatch(t, "metadata: {finalizers: null}")))
				must(t, client.IgnoreNotFound(c.Client.Delete(context.Background(), stored)))
			})
			metadata := object.Object["metadata"].(map[string]any)
			object.Object["metadata"] = map[string]any{"labels": metadata["labels"], "annotations": metadata["annotations"], "finalizers": metadata["finalizers"]}
			wantKept(t, "the API server's ", object.Object, stored.Object)
		})
	}
	if len(kinds) != 14 {
		t.Errorf("the first release had 14 kinds, and its fixtures hold %v", kinds)
	}
}

// wantKept wants every value of before in after, which may have new fields, such as defaults, and may lack the implied values.
func wantKept(t *testing.T, path string, before, after any, implied ...any) {
	t.Helper()
	switch before := before.(type) {
	case map[string]any:
		fields, ok := after.(map[string]any)
		if !ok {
			t.Errorf("%s is lost", path)
			return
		}
		for key, value := range before {
			wantKept(t, path+"."+key, value, fields[key], implied...)
		}
	case []any:
		items, _ := after.([]any)
		if len(items) != len(before) {
			t.Errorf("%s has %d items, and had %d", path, len(items), len(before))
			return
		}
		for i, item := range before {
			wantKept(t, fmt.Sprintf("%s[%d]", path, i), item, items[i], implied...)
		}
	default:
		if before != after && (after != nil || !slices.Contains(implied, before)) {
			t.Errorf("%s is %#v, and was %#v", path, after, before)
		}
	}
}
