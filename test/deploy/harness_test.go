package deploy

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/kube"
)

func TestTheProxy(t *testing.T) {
	c, ctx := kube.Shared(t), t.Context()
	mine, other := c.Namespace(t), c.Namespace(t)
	p := c.Proxy(t, mine)
	proxied := kube.ClientFor(t, p.Kubeconfig(t))
	createBoth := func(name string) client.Object {
		create(t, c, other, manifest(api.KindTopic, name))
		return create(t, c, mine, manifest(api.KindTopic, name))
	}
	topic := createBoth("a")
	var list api.KafkaTopicList
	must(t, proxied.List(ctx, &list))
	if len(list.Items) != 1 || list.Items[0].Namespace != mine {
		t.Errorf("listed %v", list.Items)
	}

	watch, err := proxied.Watch(ctx, &api.KafkaTopicList{})
	must(t, err)
	defer watch.Stop()
	wantEvent := func(name string) {
		t.Helper()
		event := <-watch.ResultChan()
		if got, ok := event.Object.(*api.KafkaTopic); !ok || got.Namespace != mine || got.Name != name {
			t.Fatalf("got the event %v, want %s", event, name)
		}
	}
	wantEvent("a")
	release := p.HoldEvents("kafkatopics")
	createBoth("b")
	c.Kubectl(t, "", "get", "kafkatopics", "-A")
	select {
	case event := <-watch.ResultChan():
		t.Fatalf("a held event arrived: %v", event)
	default:
	}
	release()
	wantEvent("b")

	p.Reset()
	status := kube.Request{Verb: "patch", Resource: "kafkatopics/status", Namespace: mine, Name: "a"}
	patch := mergePatch(t, `status: {phase: Ready}`)
	remove := p.Fail(kube.Request{Resource: "kafkatopics/status"}, http.StatusConflict)
	if err := proxied.Status().Patch(ctx, topic, patch); !apierrors.IsConflict(err) {
		t.Errorf("got %v, want a conflict", err)
	}
	remove()
	release = p.Hold(status)
	done := make(chan error, 1)
	go func() { done <- proxied.Status().Patch(ctx, topic, patch) }()
	harness.Eventually(t, func() error {
		if got := p.Writes(); !slices.Equal(got, []kube.Request{status, status}) {
			return fmt.Errorf("recorded %v", got)
		}
		return nil
	})
	if phase := c.Kubectl(t, "", "get", "kafkatopic", "a", "-n", mine, "-o", "jsonpath={.status.phase}"); phase != "" {
		t.Errorf("a held request set the phase %s", phase)
	}
	release()
	must(t, <-done)
}

func TestTheOperatorStartsWithTheChartsRights(t *testing.T) {
	c := kube.Shared(t)
	p := c.Proxy(t, c.Namespace(t))
	operator := c.StartOperatorWith(t, kube.OperatorOptions{Proxy: p, Webhook: true, Flags: []string{"--leader-elect"}})
	harness.Eventually(t, func() error {
		if leads, _ := operator.Metrics(t).Value("leader_election_master_status", "name=sluice-operator"); leads != 1 {
			return fmt.Errorf("it does not lead, after %v", p.Writes())
		}
		return nil
	})
	must(t, operator.Stop())
}
