package kafka

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/kafka"
)

// writeClusterStatus writes the KafkaCluster's status if it has changed, and on a resync.
func (c *cluster) writeClusterStatus(ctx context.Context, resync bool, began time.Time) {
	if c.object == nil {
		c.statusRetry = backoff{}
		return
	}
	next := c.object.DeepCopy()
	s := statusEditor{next.CommonStatus(), next.Generation}
	summary := c.noLink
	if c.link == nil {
		c.assessUnlinked(s)
	} else {
		summary = c.assessLinked(s, &next.Status)
	}
	s.summarise(summary)
	s.setWhile(len(c.twins.keys) > 0, api.ConditionSharedCluster, c.twins.finding())
	observeCluster(c.key, meta.IsStatusConditionTrue(s.Conditions, api.ConditionClusterReachable) && meta.IsStatusConditionTrue(s.Conditions, api.ConditionAuthenticated))

	changed := !equality.Semantic.DeepEqual(c.object.Status, next.Status)
	if !changed && !resync {
		c.statusRetry = backoff{}
		return
	}
	observeReconcile(api.KindCluster, summary)
	observeDuration(api.KindCluster, time.Since(began))
	s.LastCheckedTime = new(metav1.Now())
	if err := c.client.Status().Patch(ctx, next, patchFrom(c.object)); client.IgnoreNotFound(err) != nil {
		c.log.Debug("cannot write the cluster's status", "error", err)
		c.statusRetry.fail()
		return
	}
	if changed && summary.severity > unsettled {
		c.events.Event(next, corev1.EventTypeWarning, summary.reason, brief(summary.message))
		c.log.Warn(summary.reason, "message", summary.message)
	}
	c.object, c.statusRetry = next, backoff{}
}

func (c *cluster) assessUnlinked(s statusEditor) {
	f := c.noLink
	s.setValid(f, f.reason == api.ReasonInvalidSpec)
	s.set(api.ConditionClusterReachable, metav1.ConditionUnknown, f.reason, f.message)
	s.set(api.ConditionAuthenticated, metav1.ConditionFalse, f.reason, f.message)
	s.remove(api.ConditionSchemaRegistryReachable)
	s.remove(api.ConditionMDSReachable)
}

func (c *cluster) assessLinked(s statusEditor, status *api.ClusterStatus) finding {
	s.setValid(finding{}, false)
	err := c.link.kafka.last()
	f := findingOfProbe(err)
	switch {
	case kafka.SignInRefused(err):
		f.reason = api.ReasonSignInRefused
		s.setReached(api.ConditionClusterReachable, findingOfProbe(nil))
		s.setReached(api.ConditionAuthenticated, f)
	case f.severity == broken:
		s.setReached(api.ConditionClusterReachable, f)
		s.set(api.ConditionAuthenticated, metav1.ConditionUnknown, f.reason, f.message)
	default:
		s.setReached(api.ConditionClusterReachable, f)
		s.setReached(api.ConditionAuthenticated, f)
	}
	if err == nil {
		status.ClusterID = *c.link.probedID.Load()
	}

	// Ready is about Kafka: with a registry or MDS down, topics still work, and so must whatever waits for the cluster.
	s.setService(api.ConditionSchemaRegistryReachable, c.link.registry)
	s.setService(api.ConditionMDSReachable, c.link.mds)
	return f
}

func (s statusEditor) setService(condition string, p *probe) {
	if p == nil {
		s.remove(condition)
	} else {
		s.setReached(condition, findingOfProbe(p.last()))
	}
}

func (s statusEditor) setReached(condition string, f finding) {
	s.setAspect(aspect{condition: condition, declared: true}, f)
}

func findingOfProbe(err error) finding {
	switch {
	case err == nil:
		return finding{reason: api.ReasonConnected, message: "the server answers"}
	case errors.Is(err, errPending):
		f := pending(api.ReasonProgressing, "connecting")
		f.awaited = true
		return f
	}
	return failing(api.ReasonUnreachable, err.Error())
}
