package kube

import (
	"bytes"
	"context"
	"slices"
	"testing"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// Metrics is one scrape, by metric name.
type Metrics map[string]*dto.MetricFamily

// Scrape reads the operator's /metrics over plain HTTP.
func (o *Operator) Scrape(ctx context.Context) (Metrics, error) {
	text, err := get(ctx, nil, "http://"+o.MetricsAddr+"/metrics")
	if err != nil {
		return nil, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	return parser.TextToMetricFamilies(bytes.NewReader(text))
}

// Metrics is a [Operator.Scrape] that must succeed.
func (o *Operator) Metrics(t testing.TB) Metrics {
	t.Helper()
	metrics, err := o.Scrape(t.Context())
	must(t, err)
	return metrics
}

// Value sums the series of a metric that have all the labels, each written name=value,
// and reports whether there is any. A histogram counts as its number of observations.
func (m Metrics) Value(name string, labels ...string) (sum float64, found bool) {
	for _, series := range m[name].GetMetric() {
		lacks := func(label string) bool {
			return !slices.ContainsFunc(series.GetLabel(), func(l *dto.LabelPair) bool { return l.GetName()+"="+l.GetValue() == label })
		}
		if !slices.ContainsFunc(labels, lacks) {
			sum += series.GetCounter().GetValue() + series.GetGauge().GetValue() + float64(series.GetHistogram().GetSampleCount())
			found = true
		}
	}
	return sum, found
}
