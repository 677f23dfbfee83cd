package catalog

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/sluice-gitops/sluice/internal/cli/audit"
	"github.com/sluice-gitops/sluice/internal/client/kafka"
	"github.com/sluice-gitops/sluice/internal/core/plan"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/domain/usage"
	"github.com/sluice-gitops/sluice/internal/pipeline"
	"github.com/sluice-gitops/sluice/internal/pipeline/clients"
	"github.com/sluice-gitops/sluice/internal/text/diag"
)

// Live is what was read of a cluster. Each error says why a part is missing.
type Live struct {
	Time   time.Time
	Topics state.Readings[string, state.Topic]
	Logs   state.Readings[string, *usage.Log]
	Groups usage.Groups
	Grants audit.Grants
	// Connectors are read only for the page.
	Connectors []*Connector
	// Plan holds the drift. It is nil without manifests.
	Plan    *plan.Plan
	Notices diag.Problems
	// HidesTopics is set where Kafka may have left topics out of its list.
	HidesTopics bool

	TopicsErr, ViewErr, ACLsErr, RolesErr, ConnectorsErr error
}

// Read reads all that the catalog shows. What fails leaves an error, and the rest is read regardless.
func Read(ctx context.Context, from *clients.Services, claims *state.Claims, o Options) *Live {
	live := &Live{Time: time.Now()}
	var listings, rest sync.WaitGroup
	listings.Go(func() {
		live.Topics, live.TopicsErr = from.Kafka.Topics(ctx)
		queries := map[string]usage.LogQuery{}
		for name := range live.Topics {
			if o.Filter.SelectsTopic(name) {
				queries[name] = usage.LogQuery{Size: true, Writes: true}
			}
		}
		rest.Go(func() { live.Logs = from.Kafka.Logs(ctx, queries) })
	})
	listings.Go(func() {
		principals := append(make([]string, 0, len(claims.ACLs)), o.Principals...)
		for _, c := range claims.ACLs {
			principals = append(principals, c.Want.Principal)
		}
		live.Grants.ACLs, live.ACLsErr = from.Kafka.ACLs(ctx, principals...)
	})
	rest.Go(func() { live.Grants.Openness = from.Kafka.Openness(ctx) })
	rest.Go(func() { live.Groups = from.Kafka.Groups(ctx) })
	if from.MDS != nil {
		rest.Go(func() { live.Grants.Bindings, live.RolesErr = from.MDS.All(ctx) })
	}
	if o.ForPage {
		rest.Go(func() { live.Connectors, live.ConnectorsErr = readConnectors(ctx, from.Connect) })
	}
	if o.HasManifests {
		rest.Go(func() { live.Plan, _ = pipeline.Planner{Observer: from.Observer}.Plan(ctx, claims) })
	}
	listings.Wait()
	if live.TopicsErr == nil {
		listed := audit.Live{Principal: from.Kafka.Principal(), Topics: live.Topics, ACLs: live.Grants.ACLs}
		live.HidesTopics, _, live.ViewErr = listed.HidesTopics(ctx, from.Kafka, claims, audit.Options{})
	}
	rest.Wait()

	if live.HidesTopics {
		live.Notices = append(live.Notices, notice(diag.Warning, "topics may be missing: Kafka lists only those that %s may describe; "+
			"for the whole cluster, %s", from.Kafka.Who(), kafka.ToListAll))
	}
	if state.NoAuthorizer(live.ACLsErr) {
		live.ACLsErr, live.Grants.Openness = nil, state.Open
		live.Notices = append(live.Notices, notice(diag.Warning, "the cluster has no authorizer, so every client that can connect may do everything"))
	}
	return live
}

func notice(severity diag.Severity, format string, args ...any) diag.Problem {
	return diag.Problem{Severity: severity, Message: fmt.Sprintf(format, args...)}
}
