package sync

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// object is a manifest. Its methods return changed copies.
type object struct {
	apiVersion, kind, namespace, name string
	annotations, metadata, body       string
}

const rbac = "rbac.authorization.k8s.io"

func configMap(name string) object {
	return object{apiVersion: "v1", kind: "ConfigMap", namespace: "~", name: name, body: "data: {v: one}"}
}

func secret(name, data string) object {
	return object{apiVersion: "v1", kind: "Secret", namespace: "~", name: name, body: "stringData: {" + data + "}"}
}

func namespace(name string) object { return object{apiVersion: "v1", kind: "Namespace", name: name} }

// deployment is never healthy by itself, since the cluster runs no pods. See makeHealthy.
func deployment(name string) object {
	return object{apiVersion: "apps/v1", kind: "Deployment", namespace: "~", name: name, body: `spec:
  selector: {matchLabels: {app: a}}
  template:
    metadata: {labels: {app: a}}
    spec: {containers: [{name: a, image: a, resources: {limits: {cpu: 0.5}}}]}`}
}

// roleBinding grants a ClusterRole in ~ to a Sync's ServiceAccount.
func roleBinding(role, account string) object {
	return object{apiVersion: rbac + "/v1", kind: "RoleBinding", namespace: "~", name: account, body: fmt.Sprintf(
		"roleRef: {apiGroup: %s, kind: ClusterRole, name: %s}\nsubjects: [{kind: ServiceAccount, namespace: config-management-system, name: %s}]", rbac, role, account)}
}

func kafka(kind, name, spec string) object {
	return object{apiVersion: "gitops.monedula.dev/v1alpha1", kind: kind, namespace: "~", name: name, body: "spec: {" + spec + "}"}
}

func (o object) in(namespace string) object {
	o.namespace = namespace
	return o
}

func (o object) with(body string) object {
	o.body = body
	return o
}

func (o object) annotated(key, value string) object {
	o.annotations += fmt.Sprintf("%q: %q, ", key, value)
	return o
}

func (o object) after(needs ...object) object {
	references := make([]string, len(needs))
	for i, need := range needs {
		group, _, grouped := strings.Cut(need.apiVersion, "/")
		if !grouped {
			group = ""
		}
		if need.namespace != "" {
			group += "/namespaces/" + need.namespace
		}
		references[i] = group + "/" + need.kind + "/" + need.name
	}
	return o.annotated("config.kubernetes.io/depends-on", strings.Join(references, " , "))
}

// sticky has a finalizer, which only unstick removes.
func (o object) sticky() object {
	o.metadata += "finalizers: [example.com/hold], "
	return o
}

func (o object) String() string { return o.kind + " " + o.name }

func (o object) yaml() string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %q, namespace: %q, %sannotations: {%s}}\n%s\n",
		o.apiVersion, o.kind, o.name, o.namespace, o.metadata, o.annotations, o.body)
}

// file is where a commit puts the object.
func (o object) file() string { return strings.ToLower(o.kind) + "-" + o.name + ".yaml" }

func (f *fixture) decode(o object) *unstructured.Unstructured {
	f.t.Helper()
	u := &unstructured.Unstructured{}
	must(f.t, yaml.Unmarshal([]byte(f.expand(o.yaml())), u))
	return u
}

// apply applies objects as the administrator.
func (f *fixture) apply(objects ...object) {
	f.t.Helper()
	for _, o := range objects {
		must(f.t, f.kube.Client.Apply(f.t.Context(), client.ApplyConfigurationFromUnstructured(f.decode(o)), client.FieldOwner("test"), client.ForceOwnership))
	}
}

func (f *fixture) mergePatch(text string) client.Patch {
	f.t.Helper()
	data, err := yaml.YAMLToJSON([]byte(f.expand(text)))
	must(f.t, err)
	return client.RawPatch(types.MergePatchType, data)
}

// patch merges YAML into an object.
func (f *fixture) patch(o object, text string) {
	f.t.Helper()
	must(f.t, f.kube.Client.Patch(f.t.Context(), f.decode(o), f.mergePatch(text)))
}

// patchStatus plays the part of an object's controller.
func (f *fixture) patchStatus(o object, fields string) {
	f.t.Helper()
	patch := fmt.Sprintf("status: {observedGeneration: %d, %s}", f.read(o).GetGeneration(), fields)
	must(f.t, f.kube.Client.Status().Patch(f.t.Context(), f.decode(o), f.mergePatch(patch)))
}

func (f *fixture) makeHealthy(deployment object) {
	f.t.Helper()
	f.patchStatus(deployment, `replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1,
  conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", reason: NewReplicaSetAvailable}]`)
}

func (f *fixture) unstick(o object) {
	f.t.Helper()
	f.patch(o, "metadata: {finalizers: null}")
}

// delete does not wait.
func (f *fixture) delete(o object) {
	f.t.Helper()
	must(f.t, f.kube.Client.Delete(f.t.Context(), f.decode(o)))
}

func (f *fixture) tryRead(o object) (*unstructured.Unstructured, error) {
	u := f.decode(o)
	return u, f.kube.Client.Get(context.Background(), client.ObjectKeyFromObject(u), u)
}

// read returns an object, which must exist.
func (f *fixture) read(o object) *unstructured.Unstructured {
	f.t.Helper()
	u, err := f.tryRead(o)
	must(f.t, err)
	return u
}

// has fails unless the object's field has the value.
func (f *fixture) has(o object, want string, path ...string) error {
	u, err := f.tryRead(o)
	if err != nil {
		return err
	}
	got, _, _ := unstructured.NestedString(u.Object, path...)
	return same(fmt.Sprint(o, path), f.fold(got), want)
}

// managedBy fails unless the objects name this manager. With none, they must have no mark of a Sync.
func (f *fixture) managedBy(manager string, objects ...object) error {
	for _, o := range objects {
		if err := f.has(o, manager, "metadata", "annotations", "configsync.gke.io/manager"); err != nil {
			return err
		}
		u := f.read(o)
		for _, mark := range []string{"gke.io", "sluice.dev", "owning-inventory", "applyset"} {
			if marks := fmt.Sprint(u.GetAnnotations(), u.GetLabels()); manager == "" && strings.Contains(marks, mark) {
				return fmt.Errorf("%s is still marked: %s", o, marks)
			}
		}
	}
	return nil
}

// state is how far an object has come on its way out.
type state string

const (
	alive       state = "alive"
	terminating state = "terminating"
	gone        state = "gone"
)

func (f *fixture) are(want state, objects ...object) error {
	for _, o := range objects {
		got := alive
		switch u, err := f.tryRead(o); {
		case apierrors.IsNotFound(err):
			got = gone
		case err != nil:
			return err
		case u.GetDeletionTimestamp() != nil:
			got = terminating
		}
		if err := same(o.String(), got, want); err != nil {
			return err
		}
	}
	return nil
}

// want checks the state of objects now.
func (f *fixture) want(s state, objects ...object) {
	f.t.Helper()
	must(f.t, f.are(s, objects...))
}

// wait waits for the state of objects.
func (f *fixture) wait(s state, objects ...object) {
	f.t.Helper()
	f.eventually(func() error { return f.are(s, objects...) })
}
