package sync

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	configsync "github.com/sluice-gitops/sluice/api/configsync/v1beta1"
	kpt "github.com/sluice-gitops/sluice/api/kpt/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/inventory"
	"github.com/sluice-gitops/sluice/internal/source"
)

// declared is one object that a commit wants.
type declared struct {
	place
	// object is the source's own, and read-only. Its namespace may differ from the ID's.
	object *unstructured.Unstructured
	node   inventory.Node
	hash   string
	// implicit marks a Namespace that the source uses without declaring it.
	implicit, ignoreMutation bool
	// fault holds the object back: its depends-on is bad.
	fault *problem
}

// declaration is what one commit wants, checked and put in order.
type declaration struct {
	commit, gitContext string
	objects            map[inventory.ID]*declared
	disabled           map[inventory.ID]bool
	// borrowed holds the namespaces that are used, and existed without being this Sync's.
	borrowed []string
	graph    inventory.Graph
	waves    [][]inventory.ID
	// defined says of each kind that a CRD of the commit defines whether it is namespaced.
	defined map[schema.GroupKind]bool
}

// declare checks a commit's objects. Any problem refuses the whole commit.
func (p *pass) declare(ctx context.Context, commit string, objects []source.Object) (*declaration, []*problem) {
	d := &declaration{
		commit: commit, gitContext: gitContext(p.settings), objects: make(map[inventory.ID]*declared, len(objects)),
		disabled: map[inventory.ID]bool{}, defined: map[schema.GroupKind]bool{},
	}
	objects = slices.DeleteFunc(slices.Clone(objects), func(o source.Object) bool {
		local, set := annotation(o.Unstructured, inventory.AnnotationLocalConfig)
		return set && local != "false"
	})
	for _, o := range objects {
		if id := inventory.IDOf(o.Unstructured); id.GroupKind() == inventory.CRD {
			scope, _, _ := unstructured.NestedString(o.Object, "spec", "scope")
			d.defined[inventory.NodeOf(id, o.Unstructured, "").Defines] = scope != "Cluster"
		}
	}
	var problems []*problem
	seen := make(map[inventory.ID]place, len(objects))
	for _, o := range objects {
		at := place{id: inventory.IDOf(o.Unstructured), version: o.GroupVersionKind().Version, path: o.Path, line: o.Line}
		bad := p.setScope(&at, o.Unstructured, d)
		if bad = cmp.Or(bad, checkMetadata(at, o.Unstructured), p.checkSync(at, o.Unstructured)); bad != nil {
			problems = append(problems, bad)
			continue
		}
		if first, twice := seen[at.id]; twice {
			bad = at.problemf(configsync.CodeDuplicate, "also declared in %s: remove or rename one", first.file())
			bad.places = append(bad.places, first)
			problems = append(problems, bad)
			continue
		}
		seen[at.id] = at
		if managed, _ := annotation(o.Unstructured, inventory.AnnotationManaged); managed == inventory.ManagedDisabled {
			d.disabled[at.id] = true
		} else {
			d.objects[at.id] = p.newDeclared(at, o.Unstructured)
		}
	}
	if len(problems) > 0 {
		return nil, problems
	}
	if p.id.Root() && p.settings.Override.NamespaceStrategy != configsync.NamespaceStrategyExplicit {
		p.addImplicitNamespaces(ctx, d)
	}
	d.order()
	return d, nil
}

func annotation(u *unstructured.Unstructured, key string) (value string, set bool) {
	value, set, _ = unstructured.NestedString(u.Object, "metadata", "annotations", key)
	return value, set
}

func (p *pass) newDeclared(at place, u *unstructured.Unstructured) *declared {
	// The source hands back the very same object for a file that has not changed.
	if p.current != nil {
		if old := p.current.objects[at.id]; old != nil && old.object == u && old.place == at {
			same := *old
			same.fault = nil
			return &same
		}
	}
	mutation, _ := annotation(u, inventory.AnnotationMutation)
	return &declared{
		place: at, object: u, node: inventory.NodeOf(at.id, u, p.ClusterNamespace),
		hash: hashOf([]any{at.path, u.Object}), ignoreMutation: mutation == "ignore",
	}
}

// setScope gives the object the namespace that it will have.
func (p *pass) setScope(at *place, u *unstructured.Unstructured, d *declaration) *problem {
	namespaced, defined := d.defined[at.id.GroupKind()]
	if !defined {
		_, ordered := annotation(u, inventory.AnnotationDependsOn)
		switch k, err := p.kinds.find(u.GroupVersionKind()); {
		case err == nil:
			namespaced = k.namespaced
		case errors.Is(err, errUnknownKind) && !ordered:
			return at.problemf(configsync.CodeUnknownKind, "%v", err)
		case ordered: // What it depends on may bring the kind.
			namespaced = at.id.Namespace != "" || !p.id.Root()
		default:
			return at.problemf(configsync.CodeSource, "%v", err)
		}
	}
	switch {
	case !p.id.Root() && !namespaced:
		return at.problemf(configsync.CodeBadScope, "a RepoSync cannot declare a cluster-scoped object: move it to a RootSync")
	case !p.id.Root() && at.id.Namespace != "" && at.id.Namespace != p.id.Namespace:
		return at.problemf(configsync.CodeBadScope, "a RepoSync declares objects only in its own namespace, %s: remove metadata.namespace", p.id.Namespace)
	case !p.id.Root():
		at.id.Namespace = p.id.Namespace
	case !namespaced:
		at.id.Namespace = ""
	case p.settings.SourceType == configsync.SourceHelm && p.settings.Helm.DeployNamespace != "":
		at.id.Namespace = p.settings.Helm.DeployNamespace
	default:
		at.id.Namespace = cmp.Or(at.id.Namespace, "default")
	}
	return nil
}

func reserved(key string) bool {
	return strings.HasPrefix(key, "configmanagement.gke.io/") || strings.HasPrefix(key, configsync.Group+"/")
}

func checkMetadata(at place, u *unstructured.Unstructured) *problem {
	if at.id.Name == "" || len(content.IsPathSegmentName(at.id.Name))+len(content.IsPathSegmentName(at.id.Namespace)) > 0 {
		return at.problemf(configsync.CodeSource, "metadata.name is required, and neither it nor the namespace can hold / or %%")
	}
	for _, field := range []string{"annotations", "labels"} {
		value, _, _ := unstructured.NestedFieldNoCopy(u.Object, "metadata", field)
		entries, isMap := value.(map[string]any)
		if value != nil && !isMap {
			return at.problemf(configsync.CodeSource, "metadata.%s must be a map", field)
		}
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			switch value, isText := entries[key].(string); {
			case !isText && entries[key] != nil:
				return at.problemf(configsync.CodeSource, "metadata.%s: the value of %s must be a string: put it in quotes", field, key)
			case !reserved(key):
			case field == "labels":
				return at.problemf(configsync.CodeReservedLabel, "the label %s is the Sync's to set: remove it", key)
			case key == inventory.AnnotationManaged && value != inventory.ManagedDisabled:
				return at.problemf(configsync.CodeBadManagedValue, "the annotation %s can only be %s in a source", key, inventory.ManagedDisabled)
			case key != inventory.AnnotationManaged && key != configsync.AnnotationDeletionPolicy:
				return at.problemf(configsync.CodeReservedAnnotation, "the annotation %s is the Sync's to set: remove it", key)
			}
		}
	}
	return nil
}

// checkSync checks a Sync that the source declares.
func (p *pass) checkSync(at place, u *unstructured.Unstructured) *problem {
	id := configsync.Identity{Kind: at.id.Kind, Namespace: at.id.Namespace, Name: at.id.Name}
	isSync := at.id.Group == configsync.Group && (id.Root() || id.Kind == configsync.KindRepoSync)
	ownGroup := at.id == inventory.ID{Group: kpt.GroupVersion.Group, Kind: "ResourceGroup", Namespace: p.id.Namespace, Name: p.id.Name}
	switch {
	case isSync && id == p.id || ownGroup:
		return at.problemf(configsync.CodeSelfManaged, "a Sync cannot manage itself or its inventory: remove it from this source")
	case !isSync:
		return nil
	}
	child := id.New()
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, child)
	if err == nil {
		child.SetNamespace(id.Namespace)
		_, err = validate(child)
	}
	if err != nil {
		return at.problemf(configsync.CodeInvalidSync, "%v", err)
	}
	return nil
}

func (p *pass) addImplicitNamespaces(ctx context.Context, d *declaration) {
	used := map[string]bool{}
	for id := range d.objects {
		used[id.Namespace] = true
	}
	delete(used, "")
	for name := range used {
		id := inventory.NewID(inventory.Namespace, "", name)
		if d.objects[id] != nil || d.disabled[id] {
			continue
		}
		if live := p.namespace(ctx, name); live != nil && inventory.MarksOf(id, live.Annotations).Manager != p.id {
			d.borrowed = append(d.borrowed, name)
			continue
		}
		u := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": id.Kind}}
		u.SetName(name)
		u.SetAnnotations(map[string]string{inventory.AnnotationDeletion: inventory.Detach})
		d.objects[id] = p.newDeclared(place{id: id, version: "v1"}, u)
		d.objects[id].implicit = true
	}
}
