package operator

import (
	"testing"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/test/harness"
)

func TestTopicLivesAndDies(t *testing.T) {
	f := newFixture(t, resyncOften)
	orders := topic("~orders", "partitions: 2, deletionPolicy: Delete, config: {retention.ms: 600000}")
	f.converge(orders)
	wantSame(t, "topic", f.admin.Topic(f.expand("~orders")), harness.Topic{Partitions: 2, Replicas: 1, Overrides: map[string]string{"retention.ms": "600000"}})

	f.remove(orders)
	f.waitEvent(orders, "Warning DeleteNotApproved", api.AnnotationAllowDelete)
	f.settle(orders)
	f.wantTopics("~orders")

	f.annotate(orders, api.AnnotationAllowDelete)
	f.waitGone(orders)
	f.wantTopics()
}
