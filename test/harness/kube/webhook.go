package kube

import (
	"context"
	"errors"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// RegisterWebhook installs the chart's webhook configuration, with addr in place of its Service,
// for some namespaces or else all. The API server heeds it a moment later.
func (c *Cluster) RegisterWebhook(ctx context.Context, addr string, caPEM []byte, namespaces ...string) (unregister func() error, err error) {
	objects, err := c.Render(Release, OperatorNamespace, "--set", "webhook.enabled=true,crds.install=false")
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == "ValidatingWebhookConfiguration" })
	if i < 0 {
		return nil, errors.New("the chart renders no webhook")
	}
	config := &admissionv1.ValidatingWebhookConfiguration{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(objects[i].Object, config); err != nil {
		return nil, err
	}
	config.ObjectMeta = metav1.ObjectMeta{GenerateName: config.Name + "-"}
	for i := range config.Webhooks {
		hook := &config.Webhooks[i]
		hook.ClientConfig = admissionv1.WebhookClientConfig{URL: new("https://" + addr + *hook.ClientConfig.Service.Path), CABundle: caPEM}
		if len(namespaces) > 0 {
			hook.NamespaceSelector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
				{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: namespaces},
			}}
		}
	}
	if err := c.Client.Create(ctx, config); err != nil {
		return nil, err
	}
	return func() error { return client.IgnoreNotFound(c.Client.Delete(context.Background(), config)) }, nil
}
