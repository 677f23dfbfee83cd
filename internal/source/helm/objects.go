package helm

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/sluice-gitops/sluice/internal/source/parse"
	"github.com/sluice-gitops/sluice/internal/source/tree"
)

var (
	testEvents = []string{"test", "test-success"}
	hookEvents = append([]string{
		"pre-install", "post-install", "pre-delete", "post-delete", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback",
	}, testEvents...)
)

// Skip says which hooks to leave out: all, or tests.
type Skip struct{ Hooks, Tests bool }

// Objects parses a template's output. As in helm template, hooks are among the objects unless they
// are skipped or have an unknown event.
func Objects(output tree.Entry, skip Skip) ([]parse.Object, error) {
	if err := output.CheckSize(); err != nil {
		return nil, err
	}
	objects, _, err := parse.File(output.Path, output.Data, parse.Options{AllowRepeatedKeys: true})
	var faults tree.Faults
	faults.Add(output.Path, err)
	for i, fault := range faults {
		faults[i] = tree.Faultf(fault.Path, 0, "line %d of the output: %s", fault.Line, fault.Message)
	}
	return slices.DeleteFunc(objects, func(object parse.Object) bool {
		events, isHook := object.GetAnnotations()["helm.sh/hook"]
		return isHook && slices.ContainsFunc(strings.Split(events, ","), func(event string) bool {
			event = strings.ToLower(strings.TrimSpace(event))
			return skip.Hooks || !slices.Contains(hookEvents, event) || skip.Tests && slices.Contains(testEvents, event)
		})
	}), faults.Err()
}

// MoveTo sets the namespace of all objects but those whose kind has none: Kubernetes' own such
// kinds, and those of a CRD among the objects.
func MoveTo(namespace string, objects []parse.Object) {
	clusterScoped := map[schema.GroupKind]bool{}
	for _, object := range objects {
		text := func(keys ...string) string {
			value, _, _ := unstructured.NestedString(object.Object, keys...)
			return value
		}
		if object.GetKind() == "CustomResourceDefinition" && text("spec", "scope") == "Cluster" {
			clusterScoped[schema.GroupKind{Group: text("spec", "group"), Kind: text("spec", "names", "kind")}] = true
		}
	}
	for _, object := range objects {
		builtIn := openapi.IsCertainlyClusterScoped(yaml.TypeMeta{APIVersion: object.GetAPIVersion(), Kind: object.GetKind()})
		if !builtIn && !clusterScoped[object.GroupVersionKind().GroupKind()] {
			object.SetNamespace(namespace)
		}
	}
}
