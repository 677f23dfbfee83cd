package parse

import (
	"maps"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/sluice-gitops/sluice/internal/source/tree"
)

// Object is an object and where it was declared.
type Object struct {
	*unstructured.Unstructured
	// Path is the file, from the root of the source.
	Path string
	// Line is where the object starts; 0 if it was rendered.
	Line int
}

// place is a part of a document.
type place struct {
	*document
	at *yamlv3.Node
}

// lineOf returns the line of a field, or of as much of its path as there is.
func (p place) lineOf(keys ...string) int {
	line, node := p.line, p.at
	for i := 0; node != nil; i++ {
		if line = node.Line + p.shift; i == len(keys) {
			break
		}
		node = field(node, keys[i])
	}
	return line
}

func (p *parser) object(value any, where place) {
	fields, _ := value.(map[string]any)
	object := &unstructured.Unstructured{Object: fields}
	refuse := func(message string, keys ...string) {
		p.faults = append(p.faults, tree.Faultf(p.name, where.lineOf(keys...), "%s", message))
	}
	version, err := schema.ParseGroupVersion(object.GetAPIVersion())
	_, hasItems := fields["items"]
	switch {
	case fields["apiVersion"] == nil && fields["kind"] == nil:
		refuse("this is no Kubernetes object: it needs apiVersion and kind, or a place outside the synced folder")
	case err != nil || version.Version == "":
		refuse("apiVersion must be a version or group/version", "apiVersion")
	case object.GetKind() == "":
		refuse("kind is missing, or is not text", "kind")
	case hasItems && strings.HasSuffix(object.GetKind(), "List"):
		if !p.list(object, where) {
			refuse("items must be a list", "items")
		}
	default:
		if message, keys := p.checkMetadata(object); message != "" {
			refuse(message, append([]string{"metadata"}, keys...)...)
			return
		}
		p.objects = append(p.objects, Object{Unstructured: object, Path: p.name, Line: where.lineOf()})
	}
}

func (p *parser) list(list *unstructured.Unstructured, where place) bool {
	items, ok := list.Object["items"].([]any)
	nodes := field(where.at, "items")
	for i, item := range items {
		// The API server leaves the type out of the items of a typed list.
		if fields, ok := item.(map[string]any); ok && fields["apiVersion"] == nil && fields["kind"] == nil && list.GetKind() != "List" {
			fields["apiVersion"], fields["kind"] = list.GetAPIVersion(), strings.TrimSuffix(list.GetKind(), "List")
		}
		itemPlace := place{document: where.document}
		if nodes != nil && i < len(nodes.Content) {
			itemPlace.at = nodes.Content[i]
		}
		p.object(item, itemPlace)
	}
	return ok || list.Object["items"] == nil
}

// checkMetadata refuses what the getters of an unstructured object would silently read as empty.
func (p *parser) checkMetadata(object *unstructured.Unstructured) (message string, keys []string) {
	metadata, _ := object.Object["metadata"].(map[string]any)
	for _, key := range []string{"name", "namespace"} {
		if !isText(metadata[key]) {
			return "metadata." + key + " must be text: quote it", []string{key}
		}
	}
	for _, key := range []string{"labels", "annotations"} {
		pairs, ok := metadata[key].(map[string]any)
		if !ok && metadata[key] != nil {
			return "metadata." + key + " must be a map", []string{key}
		}
		for _, name := range slices.Sorted(maps.Keys(pairs)) {
			if !p.Unfinished && !isText(pairs[name]) {
				return "metadata." + key + "[" + name + "] must be text: quote it", []string{key, name}
			}
		}
	}
	if local, ok := object.GetAnnotations()["config.kubernetes.io/local-config"]; object.GetName() == "" && (!ok || local == "false") {
		return "metadata.name is missing", nil
	}
	return "", nil
}

func isText(value any) bool {
	_, ok := value.(string)
	return ok || value == nil
}
