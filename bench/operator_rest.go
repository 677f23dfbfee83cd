package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/sluice-gitops/sluice/bench/estate"
	"github.com/sluice-gitops/sluice/test/harness/kube"
)

// resyncCost is the most that any one of several resyncs cost.
type resyncCost struct {
	topics           int
	kafka, apiServer int
	// writes counts those to Kafka over all of them, and over the start before them.
	writes int
	peak   int64
}

// resyncs starts an operator that sees one namespace, and counts the requests of its resyncs.
func (s operatorSite) resyncs(ctx context.Context, namespace string, e estate.Estate) (cost resyncCost, err error) {
	const warmUps, runs = 2, 3
	apiServer, err := s.kube.StartProxy(namespace)
	if err != nil {
		return cost, err
	}
	defer apiServer.Close()
	s.proxy.Reset()
	operator, err := s.kube.RunOperator(ctx, s.operator, kube.OperatorOptions{Proxy: apiServer, Flags: []string{"--resync-interval=3s"}})
	if err != nil {
		return cost, err
	}
	defer func() { err = closeOperator(operator, err) }()

	cost.topics = e.Size
	served := 0
	for run := -warmUps; run < runs; run++ {
		if served, err = awaitServed(ctx, operator, served+e.Size); err != nil {
			return cost, err
		}
		cost.writes += len(s.proxy.Writes())
		if run >= 0 {
			cost.kafka, cost.apiServer = max(cost.kafka, s.proxy.Count()), max(cost.apiServer, apiServer.Count(kube.Request{}))
		}
		s.proxy.Reset()
		apiServer.Reset()
	}
	cost.peak, err = peakOf(operator.PID())
	return cost, err
}

// awaitServed waits until the operator has reconciled topics n times without an error, and returns how often it has.
func awaitServed(ctx context.Context, operator *kube.Operator, n int) (int, error) {
	for {
		time.Sleep(200 * time.Millisecond)
		metrics, err := operator.Scrape(ctx)
		if err != nil {
			return 0, err
		}
		if served, _ := metrics.Value("monedula_reconcile_total", "controller=kafkatopic", "result=success"); int(served) >= n {
			return int(served), nil
		}
	}
}

// count is a number of requests, with its limit.
type count struct {
	title     string
	got, most int
}

func (r operatorRound) counts() []count {
	return []count{
		{"To Kafka, until all are Ready", r.converged.requests, maxConvergeRequests},
		{"To Kafka, per resync at rest", r.full.kafka, maxResyncRequests},
		{"Writes to Kafka, in a restart and at rest", r.full.writes + r.few.writes, 0},
		{fmt.Sprintf("To the API server, per resync at rest (limit: those for %d topics)", r.few.topics), r.full.apiServer, r.few.apiServer},
	}
}

// judgeCounts writes a table, and returns an error with a line for each limit that was missed.
func judgeCounts(w io.Writer, counts []count) error {
	var missed []error
	fmt.Fprintln(w, "| The operator's requests | Sent | At most |\n|---|--:|--:|")
	for _, c := range counts {
		fmt.Fprintf(w, "| %s | %d | %d |\n", c.title, c.got, c.most)
		if c.got > c.most {
			missed = append(missed, fmt.Errorf("too many requests: %s: %d", c.title, c.got))
		}
	}
	fmt.Fprintln(w)
	return errors.Join(missed...)
}
