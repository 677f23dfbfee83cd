// Package approval tests the approval controller on a real API server, with made-up databases and operations.
package approval

import (
	"fmt"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	api "github.com/sluice-gitops/sluice/api/supervisor/v1alpha1"
	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/kube"
)

func TestMain(m *testing.M) { kube.Main(m) }

const (
	opsVersion = "ops.kubedb.com/v1"
	opsKind    = "ElasticsearchOpsRequest"
	opsPlural  = "elasticsearchopsrequests"
)

func crd(group, kind, plural string) string {
	return fmt.Sprintf(`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[3]s.%[1]s}
spec:
  group: %[1]s
  names: {kind: %[2]s, plural: %[3]s}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties: {spec: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {replicas: {type: integer}}}}
`, group, kind, plural)
}

var install sync.Once

// cluster returns the shared cluster, with the made-up kinds and the chart's rights on them.
func cluster(t *testing.T) *kube.Cluster {
	t.Helper()
	c := kube.Shared(t)
	install.Do(func() {
		c.Kubectl(t, crd("ops.kubedb.com", opsKind, opsPlural)+crd("ops.kubedb.com", "MongoDBOpsRequest", "mongodbopsrequests")+
			crd("kubedb.com", "Elasticsearch", "elasticsearches"), "create", "-f", "-")
		c.Helm(t, "upgrade", kube.Release, kube.Chart, "-n", kube.OperatorNamespace, "--values", "test/approval/testdata/values.yaml")
		c.Kubectl(t, "", "wait", "crd", "--all", "--for=condition=Established")
	})
	return c
}

// fixture is a namespace with an operator of its own.
type fixture struct {
	t         *testing.T
	c         *kube.Cluster
	namespace string
	proxy     *kube.Proxy
	operator  *kube.Operator
	flags     []string
}

func newFixture(t *testing.T, flags ...string) *fixture {
	t.Helper()
	f := idle(t, flags...)
	f.start()
	return f
}

// idle returns a fixture whose operator has not started.
func idle(t *testing.T, flags ...string) *fixture {
	t.Helper()
	c := cluster(t)
	f := &fixture{t: t, c: c, namespace: c.Namespace(t), flags: flags}
	f.proxy = c.Proxy(t, f.namespace)
	return f
}

func (f *fixture) options() kube.OperatorOptions {
	return kube.OperatorOptions{Proxy: f.proxy, Flags: append([]string{
		"--controllers=approval", "--retry-backoff=0", "--resync-interval=1h",
		"--operation-kinds=" + opsKind + ".ops.kubedb.com,ops.kubedb.com/MongoDBOpsRequest,Late.ops.kubedb.com",
	}, f.flags...)}
}

func (f *fixture) start() {
	f.t.Helper()
	f.operator = f.c.StartOperatorWith(f.t, f.options())
}

// in returns the fixture for another namespace.
func (f *fixture) in(namespace string) *fixture {
	other := *f
	other.namespace = namespace
	return &other
}

var (
	must      = harness.Must
	wantError = harness.WantError
)

func (f *fixture) tryCreate(manifest string, options ...client.CreateOption) error {
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(manifest), object); err != nil {
		return err
	}
	if object.GetKind() != api.KindClusterMaintenanceWindow {
		object.SetNamespace(f.namespace)
	} else {
		f.t.Cleanup(func() { _, _ = f.c.TryKubectl("", "delete", "clustermaintenancewindow", object.GetName()) }) // It may be gone.
	}
	return f.c.Client.Create(f.t.Context(), object, append(options, client.FieldValidation("Strict"))...)
}

func (f *fixture) create(manifests ...string) {
	f.t.Helper()
	for _, manifest := range manifests {
		must(f.t, f.tryCreate(manifest))
	}
}

func mergePatch(t *testing.T, text string) client.Patch {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	must(t, err)
	return client.RawPatch(types.MergePatchType, data)
}

func (f *fixture) ref(apiVersion, kind, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(apiVersion)
	object.SetKind(kind)
	object.SetName(name)
	if kind != api.KindClusterMaintenanceWindow {
		object.SetNamespace(f.namespace)
	}
	return object
}

func (f *fixture) patch(kind, name, patch string) {
	f.t.Helper()
	must(f.t, f.c.Client.Patch(f.t.Context(), f.ref(api.APIVersion, kind, name), mergePatch(f.t, patch)))
}

func (f *fixture) delete(kind, name string) {
	f.t.Helper()
	must(f.t, f.c.Client.Delete(f.t.Context(), f.ref(api.APIVersion, kind, name)))
}

func (f *fixture) setStatusAs(c client.Client, name, fields string) error {
	return c.Status().Patch(f.t.Context(), f.ref(api.APIVersion, api.KindRecommendation, name), mergePatch(f.t, "status: {"+fields+"}"))
}

func (f *fixture) setStatus(name, fields string) {
	f.t.Helper()
	must(f.t, f.setStatusAs(f.c.Client, name, fields))
}

const (
	approved  = "approvalStatus: Approved"
	immediate = approved + ", approvedWindow: {window: Immediate}"
	rejected  = "approvalStatus: Rejected"
)

func approvedFor(window string) string {
	return approved + ", approvedWindow: {maintenanceWindow: {name: " + window + "}}"
}

// propose creates a recommendation and sets fields of its status.
func (f *fixture) propose(name, status string, edits ...string) {
	f.t.Helper()
	f.create(recommendation(name, edits...))
	f.setStatus(name, status)
}
