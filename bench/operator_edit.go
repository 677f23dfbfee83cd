package main

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/bench/estate"
	"github.com/sluice-gitops/sluice/test/harness/proxy"
)

func (s operatorSite) editTopic(ctx context.Context, namespace, name, spec string) error {
	topic := &api.KafkaTopic{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	return s.kube.Client.Patch(ctx, topic, client.RawPatch(types.MergePatchType, []byte(`{"spec": `+spec+`}`)))
}

// timeEdit lengthens a topic's retention, once for each topic, and times that until its write leaves for Kafka.
func (s operatorSite) timeEdit(ctx context.Context, namespace, name string) (sample, error) {
	longer := fmt.Sprintf(`{"config": {%q: %q}}`, estate.RetentionKey, estate.Estate{Revision: 1}.Configs()[estate.RetentionKey])
	return timeUntil[*kmsg.IncrementalAlterConfigsRequest](ctx, s.proxy, func() error { return s.editTopic(ctx, namespace, name, longer) })
}

// timeUntil rests, and then times act until Kafka is sent a request of type Write.
func timeUntil[Write kmsg.Request](ctx context.Context, p *proxy.Proxy, act func() error) (sample, error) {
	time.Sleep(rest)
	sent := make(chan time.Time, 1)
	defer proxy.Intercept(p, func(Write) proxy.Action {
		select {
		case sent <- time.Now():
		default:
		}
		return proxy.Forward()
	})()
	p.Reset()
	start := time.Now()
	if err := act(); err != nil {
		return sample{}, err
	}
	select {
	case at := <-sent:
		return sample{elapsed: at.Sub(start), requests: p.Count()}, nil
	case <-ctx.Done():
		return sample{}, ctx.Err()
	}
}
