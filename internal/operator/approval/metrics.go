package approval

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/sluice-gitops/sluice/api/supervisor/v1alpha1"
)

var (
	waitingCount = prometheus.NewDesc("sluice_recommendations_waiting",
		"Recommendations that are neither running nor finished, by what they wait for: approval, window, execution, retry, or stalled for Pending with an error.", []string{"namespace", "state"}, nil)
	waitingAge = prometheus.NewDesc("sluice_recommendation_oldest_waiting_seconds",
		"The age of the oldest Recommendation that is neither running nor finished.", []string{"namespace", "state"}, nil)
)

// waiting counts from the cache at each scrape, so that ages grow without any work in between.
type waiting struct{ cache client.Reader }

// Metrics returns the controller's collector, only to be described: it has no cache to collect from.
func Metrics() prometheus.Collector { return waiting{} }

func (waiting) Describe(out chan<- *prometheus.Desc) {
	out <- waitingCount
	out <- waitingAge
}

func (w waiting) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	var list api.RecommendationList
	if w.cache.List(ctx, &list, client.UnsafeDisableDeepCopy) != nil {
		return // The cache is not filled yet, which must not cost the other metrics.
	}
	type group struct{ namespace, state string }
	counts, ages := map[group]float64{}, map[group]float64{}
	for i := range list.Items {
		if rec := &list.Items[i]; !rec.Status.Finished() && !running(rec) {
			g := group{rec.Namespace, waitingState(&rec.Status)}
			counts[g]++
			ages[g] = max(ages[g], time.Since(rec.CreationTimestamp.Time).Seconds())
		}
	}
	for g, count := range counts {
		out <- prometheus.MustNewConstMetric(waitingCount, prometheus.GaugeValue, count, g.namespace, g.state)
		out <- prometheus.MustNewConstMetric(waitingAge, prometheus.GaugeValue, ages[g], g.namespace, g.state)
	}
}

func waitingState(status *api.RecommendationStatus) string {
	switch {
	case status.Phase == api.PhaseFailed:
		return "retry"
	case status.Reason == api.ReasonWaitingForApproval:
		return "approval"
	case status.Reason == api.ReasonWaitingForWindow:
		return "window"
	case status.Reason == api.ReasonWaitingForExecution:
		return "execution"
	}
	return "stalled"
}
