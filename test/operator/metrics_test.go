package operator

import (
	"fmt"
	"testing"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
)

// waitMetric waits until a sum of series is as wanted: a number, "some" or "absent".
func (f *fixture) waitMetric(want, name string, labels ...string) {
	f.t.Helper()
	f.eventually(func() error {
		value, found := f.operator.Metrics(f.t).Value("monedula_"+name, labels...)
		got := fmt.Sprint(value)
		if !found {
			got = "absent"
		} else if value > 0 && want == "some" {
			got = want
		}
		return same(fmt.Sprint(name, labels), got, want)
	})
}

func TestMetricsFollowTheResources(t *testing.T) {
	f := newIdleFixture(t, setup{})
	_, field := f.withMDS("acl")
	prod, e := f.cluster(field), newOneOfEach()
	f.apply(prod)
	f.start()
	labels := func(m manifest) []string { return []string{"namespace=" + f.namespace, "name=" + f.key(m).Name} }
	wantGauges := func(drift, managed string) {
		t.Helper()
		for i, name := range []string{"kafka_topic", "access_policy", "kafka_quota", "kafka_user", "kafka_rolebinding"} {
			f.waitMetric(drift, name+"_drift_detected", labels(e.all()[i])...)
		}
		for _, name := range []string{"topics", "quotas", "users", "rolebindings"} {
			f.waitMetric(managed, "managed_"+name)
		}
	}

	f.apply(mapped(e.all(), func(m manifest) manifest { return m.with("reconciliation: {mode: DetectOnly}") })...)
	wantGauges("1", "1")
	f.converge(e.all()...)
	wantGauges("0", "1")
	f.waitMetric("1", "kafka_cluster_reachable", labels(prod)...)
	for _, kind := range []string{"kafkacluster", "kafkatopic", "kafkaaccesspolicy", "kafkaquota", "kafkauser", "kafkarolebinding"} {
		f.waitMetric("some", "reconcile_total", "controller="+kind, "result=success")
		f.waitMetric("some", "reconcile_duration_seconds", "controller="+kind)
		f.waitMetric("0", "reconcile_errors_total", "controller="+kind)
	}

	failing, invalid := user("~failing", "password: "+inSecret("missing")), topic("~invalid", "partitions: 1, config: {retention.ms: 7d}")
	f.apply(failing, invalid)
	f.waitMetric("some", "reconcile_total", "controller=kafkauser", "result=error")
	f.waitMetric("some", "reconcile_errors_total", "controller=kafkauser")
	f.waitMetric("some", "reconcile_terminal_total", "kind=KafkaTopic", "reason=InvalidSpec")

	f.annotate(e.policy, api.AnnotationAllowDelete)
	f.remove(append(e.all(), failing, invalid)...)
	wantGauges("absent", "0")

	f.apply(f.cluster(scramAuth(inSecret("missing"), inSecret("missing"))))
	f.waitMetric("0", "kafka_cluster_reachable", labels(prod)...)
	f.remove(prod)
	f.waitMetric("absent", "kafka_cluster_reachable")
}
