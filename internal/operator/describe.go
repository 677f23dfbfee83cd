package operator

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/sluice-gitops/sluice/internal/operator/approval"
)

// Metric is the definition of one of the operator's own metrics.
type Metric struct {
	Name, Type, Help string
	Labels           []string
}

// A Desc shows its fields only as text.
var ownDesc = regexp.MustCompile(`fqName: "((?:monedula|sluice)_\w+)", help: ("(?:[^"\\]|\\.)*").*variableLabels: \{(.*)\}\}$`)

// Metrics returns the definitions, by name, of the metrics of all controllers. Gathering
// would miss those that have no series yet.
func Metrics() ([]Metric, error) {
	registry, ok := metrics.Registry.(prometheus.Collector)
	if !ok {
		return nil, errors.New("the registry does not describe its metrics")
	}
	descs := make(chan *prometheus.Desc)
	go func() {
		registry.Describe(descs)
		approval.Metrics().Describe(descs)
		close(descs)
	}()
	var all []*prometheus.Desc
	for desc := range descs {
		all = append(all, desc)
	}
	var found []Metric
	for _, desc := range all {
		m := ownDesc.FindStringSubmatch(desc.String())
		if m == nil {
			continue
		}
		help, err := strconv.Unquote(m[2])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m[1], err)
		}
		found = append(found, Metric{Name: m[1], Type: metricType(desc), Help: help, Labels: strings.Fields(strings.ReplaceAll(m[3], ",", " "))})
	}
	if len(found) == 0 {
		return nil, errors.New("no description of a metric could be read")
	}
	slices.SortFunc(found, func(a, b Metric) int { return cmp.Compare(a.Name, b.Name) })
	return found, nil
}

// metricType finds the collector of a Desc: the registry names it when it refuses a second one.
func metricType(desc *prometheus.Desc) string {
	twin := standIn{desc}
	taken, ok := errors.AsType[prometheus.AlreadyRegisteredError](metrics.Registry.Register(twin))
	if !ok {
		metrics.Registry.Unregister(twin)
	}
	switch taken.ExistingCollector.(type) {
	case prometheus.Gauge: // which has a Counter's methods too
	case *prometheus.CounterVec, prometheus.Counter:
		return "counter"
	case *prometheus.HistogramVec, prometheus.Histogram:
		return "histogram"
	}
	return "gauge"
}

type standIn struct{ desc *prometheus.Desc }

func (s standIn) Describe(out chan<- *prometheus.Desc) { out <- s.desc }
func (standIn) Collect(chan<- prometheus.Metric)       {}
