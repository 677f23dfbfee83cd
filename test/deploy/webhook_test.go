package deploy

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/kube"
)

func TestABrokenWebhookHoldsUpOnlyEditsOfTheSpec(t *testing.T) {
	c, ctx := kube.Shared(t), t.Context()
	namespace := c.Namespace(t)
	topic := create(t, c, namespace, manifest(api.KindTopic, "a"))

	broken := httptest.NewUnstartedServer(http.NotFoundHandler())
	broken.Config.ErrorLog = log.New(io.Discard, "", 0)
	broken.StartTLS()
	defer broken.Close()
	unregister, err := c.RegisterWebhook(ctx, broken.Listener.Addr().String(), c.Config.CAData, namespace)
	must(t, err)
	defer func() { must(t, unregister()) }()

	const refusal = "failed calling webhook"
	edit := mergePatch(t, `spec: {deletionPolicy: Orphan}`)
	harness.Eventually(t, func() error {
		if c.Client.Patch(ctx, topic.DeepCopy(), edit, client.DryRunAll) == nil {
			return errors.New("the webhook is not asked")
		}
		return nil
	})
	wantError(t, "edit", c.Client.Patch(ctx, topic, edit), refusal)
	for kind := range specs {
		_, err := c.TryKubectl(manifest(kind, "b"), "create", "-n", namespace, "-f", "-")
		wantError(t, "create "+string(kind), err, refusal)
	}
	must(t, c.Client.Patch(ctx, topic, mergePatch(t, `metadata: {finalizers: [`+api.Finalizer+`], annotations: {a: b}}`)))
	must(t, c.Client.Status().Patch(ctx, topic, mergePatch(t, `status: {phase: Ready}`)))
	must(t, c.Client.Delete(ctx, topic))
	must(t, c.Client.Patch(ctx, topic, edit))
	must(t, c.Client.Patch(ctx, topic, mergePatch(t, `metadata: {finalizers: null}`)))
}
