// Package doctor checks, without writing, that sluice can do its work on a cluster.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/sluice-gitops/sluice/internal/cli/report"
	"github.com/sluice-gitops/sluice/internal/client/kafka"
	"github.com/sluice-gitops/sluice/internal/core/plan"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/pipeline"
	"github.com/sluice-gitops/sluice/internal/pipeline/clients"
)

// Status is a check's result. Skip is for what does not apply, or cannot be determined.
type Status string

// The statuses.
const (
	Pass Status = "pass"
	Fail Status = "fail"
	Skip Status = "skip"
)

// Check is one finding.
type Check struct {
	Name    string `json:"name"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	// ACL would grant the right that the check is about.
	ACL *state.ACL `json:"acl,omitempty"`
}

// Report is all findings on one cluster.
type Report struct {
	Kind    string  `json:"kind"`
	Cluster string  `json:"cluster"`
	Checks  []Check `json:"checks"`
	Healthy bool    `json:"healthy"`
}

// Target is a cluster, as far as it could be reached.
type Target struct {
	Cluster string
	// ConfigErr is why the cluster or the manifests could not be loaded; ConnectErr, why Kafka could not be reached.
	ConfigErr, ConnectErr error
	// Services may be nil after either.
	Services *clients.Services
	// History is the topic that changes are recorded in, or "".
	History string
	// Manifests asks for the rights that Claims need.
	Manifests bool
	Claims    *state.Claims
}

// The names of the checks.
const (
	checkConfig   = "config"
	checkConnect  = "kafka-connect"
	checkAdmin    = "kafka-admin"
	checkACLs     = "acl-read"
	checkRegistry = "schema-registry"
	checkMDS      = "mds"
	checkRights   = "rights"
	checkLimit    = "limit"
)

// planFunc plans the manifests, once for all checks.
type planFunc func() (*plan.Plan, *state.Snapshot)

// Examine runs all checks at once.
func Examine(ctx context.Context, p Target) Report {
	acls := sync.OnceValues(func() ([]state.ACL, error) { return p.Services.Kafka.ACLs(ctx) })
	exams := []func(context.Context) []Check{
		p.config, p.connection,
		p.onKafka(checkAdmin, func(ctx context.Context) []Check { return p.admin(ctx, acls) }),
		p.onKafka(checkACLs, func(context.Context) []Check { return aclListing(acls()) }),
		p.registry, p.mds, p.connect,
	}
	planned := sync.OnceValues(func() (*plan.Plan, *state.Snapshot) {
		return pipeline.Planner{Observer: p.Services.Observer}.Plan(ctx, p.Claims)
	})
	if p.ConfigErr == nil && p.ConnectErr == nil {
		exams = append(exams, func(ctx context.Context) []Check { return p.limits(ctx, planned) })
	}
	if p.History != "" {
		exams = append(exams, func(ctx context.Context) []Check { return p.history(ctx, planned) })
	}
	if p.Manifests {
		exams = append(exams, p.onKafka(checkRights, func(ctx context.Context) []Check { return p.rights(ctx, planned) }))
	}
	found := make([][]Check, len(exams))
	var wg sync.WaitGroup
	for i, exam := range exams {
		wg.Go(func() { found[i] = exam(ctx) })
	}
	wg.Wait()
	checks := slices.Concat(found...)
	return Report{Kind: "DoctorOutput", Cluster: p.Cluster, Checks: checks, Healthy: count(checks, Fail) == 0}
}

func count(checks []Check, status Status) (n int) {
	for _, c := range checks {
		if c.Status == status {
			n++
		}
	}
	return n
}

func finding(name string, status Status, format string, args ...any) []Check {
	return []Check{{Name: name, Status: status, Message: fmt.Sprintf(format, args...)}}
}

// outcome fails with err, or else passes with the message.
func outcome(name string, err error, format string, args ...any) []Check {
	if err != nil {
		return finding(name, Fail, "%v", err)
	}
	return finding(name, Pass, format, args...)
}

// blocked skips a check because an earlier one failed.
func (p Target) blocked(name string) []Check {
	if p.ConfigErr != nil {
		return finding(name, Skip, "%s failed", checkConfig)
	}
	return finding(name, Skip, "%s failed", checkConnect)
}

func (p Target) onKafka(name string, exam func(context.Context) []Check) func(context.Context) []Check {
	if p.ConfigErr != nil || p.ConnectErr != nil {
		return func(context.Context) []Check { return p.blocked(name) }
	}
	return exam
}

func (p Target) config(context.Context) []Check {
	if p.Manifests {
		return outcome(checkConfig, p.ConfigErr, "the cluster's settings and the manifests are valid")
	}
	return outcome(checkConfig, p.ConfigErr, "the cluster's settings are valid")
}

func (p Target) connection(context.Context) []Check {
	switch {
	case p.ConfigErr != nil:
		return p.blocked(checkConnect)
	case p.ConnectErr != nil:
		return finding(checkConnect, Fail, "%v", p.ConnectErr)
	}
	cluster, as := p.Services.Kafka.Cluster(), ""
	if principal := p.Services.Kafka.Principal(); principal != "" {
		as = " as " + principal
	}
	return finding(checkConnect, Pass, "connected%s; cluster ID %s, brokers: %d", as, cluster.ID, len(cluster.Brokers))
}

func (p Target) admin(ctx context.Context, listACLs func() ([]state.ACL, error)) []Check {
	reader := p.Services.Kafka
	topics, err := reader.Topics(ctx)
	if err != nil {
		return finding(checkAdmin, Fail, "%v", err)
	}
	acls, _ := listACLs() // the next check reports a failure
	hidden, err := reader.HidesTopics(ctx, state.SuspectsIn(acls, topics, nil))
	if hidden {
		return finding(checkAdmin, Pass, "topics listed: %d; there may be more, which %s may not describe", len(topics), reader.Who())
	}
	return outcome(checkAdmin, err, "topics listed: %d", len(topics))
}

func aclListing(acls []state.ACL, err error) []Check {
	if errors.Is(err, state.ErrNoAuthorizer) {
		return finding(checkACLs, Skip, "the cluster has no authorizer, so it holds no ACLs")
	}
	if errors.Is(err, kafka.ErrNotOffered) {
		return finding(checkACLs, Skip, "the cluster does not offer ACLs")
	}
	return outcome(checkACLs, err, "ACLs listed: %d", len(acls))
}

func (p Target) limits(ctx context.Context, planned planFunc) []Check {
	reasons, err := p.Services.Kafka.Inabilities(ctx)
	if err != nil {
		return finding(checkLimit, Skip, "cannot determine what this cluster can do: %v", err)
	}
	if !p.Manifests {
		return limits(reasons, nil)
	}
	work, _ := planned()
	return limits(reasons, work.Steps)
}

func (p Target) registry(ctx context.Context) []Check {
	switch {
	case p.Services == nil:
		return p.blocked(checkRegistry)
	case p.Services.Registry == nil:
		return finding(checkRegistry, Skip, "the cluster has no schemaRegistry")
	}
	return outcome(checkRegistry, p.Services.Registry.Ping(ctx), "the registry answers")
}

func (p Target) mds(ctx context.Context) []Check {
	if p.Services == nil || p.Services.MDS == nil {
		return nil
	}
	return outcome(checkMDS, p.Services.MDS.Ping(ctx), "MDS answers")
}

func (p Target) connect(ctx context.Context) (checks []Check) {
	if p.Services == nil {
		return nil
	}
	for _, worker := range p.Services.Connect {
		// The simulator's has no name, and was not asked for.
		if name := worker.Name(); name != "" {
			checks = append(checks, outcome("connectors:"+name, worker.Ping(ctx), "Connect cluster %s answers", name)...)
		}
	}
	return checks
}

// Human returns a line for each check, and the verdict.
func (r Report) Human() string {
	var b strings.Builder
	for _, c := range r.Checks {
		// The message of a right or a limit says all that its name does.
		name, _, _ := strings.Cut(c.Name, ":")
		fmt.Fprintf(&b, "%s  %-*s  %s\n", c.Status, len(checkRegistry), name, report.Text(c.Message))
	}
	verdict := "Healthy"
	if !r.Healthy {
		verdict = "Not healthy"
	}
	fmt.Fprintf(&b, "%s: %d passed, %d failed, %d skipped.", verdict, count(r.Checks, Pass), count(r.Checks, Fail), count(r.Checks, Skip))
	return b.String()
}
