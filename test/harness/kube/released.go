package kube

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// Released returns the objects of a file in test/testdata/released, which holds what kubectl get printed.
func Released(t testing.TB, name string) (objects []*unstructured.Unstructured) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, "test", "testdata", "released", name))
	must(t, err)
	for document := range strings.SplitSeq(string(text), "\n---\n") {
		var list unstructured.UnstructuredList
		must(t, yaml.Unmarshal([]byte(document), &list))
		for i := range list.Items {
			objects = append(objects, &list.Items[i])
		}
	}
	return objects
}

// Restore creates an object that another cluster held, with its status and its fields' owners, and returns it as stored.
// It drops what only the API server may set. An unknown field fails the test.
func (c *Cluster) Restore(t testing.TB, object *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	stored := object.DeepCopy()
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"} {
		unstructured.RemoveNestedField(stored.Object, "metadata", field)
	}
	strict := client.FieldValidation("Strict")
	must(t, c.Client.Create(t.Context(), stored, strict))
	if status, ok := object.Object["status"]; ok {
		stored.Object["status"] = status
		must(t, c.Client.Status().Update(t.Context(), stored, strict))
	}
	// Creating it has made this client the owner of every field.
	if owners := object.GetManagedFields(); owners != nil {
		before := stored.DeepCopy()
		stored.SetManagedFields(owners)
		must(t, c.Client.Patch(t.Context(), stored, client.MergeFrom(before)))
	}
	return stored
}
