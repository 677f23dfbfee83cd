package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/client/kafka"
	"github.com/sluice-gitops/sluice/internal/core/plan"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/kinds"
)

// held is what the brokers say that the principal may do.
type held struct {
	cluster kafka.Rights
	topics  state.Readings[string, kafka.Rights]
}

// allows reports whether the principal has a right, and whether that is known.
func (h held) allows(r plan.Right) (allowed, known bool) {
	known = true
	for _, way := range r.Ways() {
		rights := h.cluster
		if way.Resource != state.TheCluster {
			rights = h.topics[way.Resource.Name].Value
		}
		has, told := rights[way.Operation]
		allowed, known = allowed || has, known && told
	}
	return allowed, allowed || known
}

// rights plans the manifests, and holds what that takes against what the principal may do.
func (p Target) rights(ctx context.Context, planOnce planFunc) []Check {
	var (
		wg     sync.WaitGroup
		h      held
		reader = p.Services.Kafka
		query  = p.Claims.Query()
	)
	wg.Go(func() { h.cluster = reader.ClusterRights(ctx) })
	wg.Go(func() { h.topics = reader.TopicRights(ctx, slices.Sorted(maps.Keys(query.Topics))) })
	planned, live := planOnce()
	wg.Wait()
	needed := needsOf(p.Claims, live, planned)

	var checks []Check
	for _, r := range slices.SortedFunc(maps.Keys(needed), plan.Right.Compare) {
		if allowed, known := h.allows(r); !allowed {
			checks = append(checks, p.lack(r, needed[r], known))
		}
	}
	lacking := count(checks, Fail)
	summary := finding(checkRights, Pass, "%s has every right in Kafka that these manifests need now (%d)", reader.Who(), len(needed))
	if len(checks) > 0 {
		status := Skip
		if lacking > 0 {
			status = Fail
		}
		summary = finding(checkRights, status, "%s is known to have %d of the %d rights in Kafka that these manifests call for",
			reader.Who(), len(needed)-len(checks), len(needed))
	}
	return slices.Concat(summary, checks, unreadables(planned, lacking > 0), untestable(planned))
}

// lack describes a right that the principal lacks, or may lack.
func (p Target) lack(r plan.Right, n need, known bool) Check {
	reader, on := p.Services.Kafka, r.Resource
	acl := state.ACL{
		Principal: cmp.Or(reader.Principal(), "User:NAME"), Permission: api.Allow, Operation: r.Operation, Resource: on, Host: state.AnyHost,
	}
	c := Check{Name: fmt.Sprintf("right:%s:%s:%s", on.Type, on.Name, r.Operation), Status: Skip, ACL: &acl}
	what := fmt.Sprintf("%s on %s, %s for %s", r.Operation, on,
		map[urgency]string{optional: "needed only", possible: "perhaps needed", certain: "needed"}[n.urgency], strings.Join(n.uses, " and "))
	if !known {
		c.Message = fmt.Sprintf("cannot determine whether %s has %s", reader.Who(), what)
	} else if c.Message = fmt.Sprintf("%s lacks %s", reader.Who(), what); n.urgency != optional {
		c.Status = Fail
	}
	c.Message += "; this ACL grants it, unless a Deny applies: " + acl.String()
	return c
}

// unreadables fails once for each kind that planning could not read, unless a lacking right explains it.
func unreadables(p *plan.Plan, lacking bool) []Check {
	byFamily := map[plan.Family][]plan.Unknown{}
	for _, u := range p.Unknowns {
		if u.Fails() && (!lacking || !kafka.Unauthorized(u.Err)) {
			byFamily[u.Family] = append(byFamily[u.Family], u)
		}
	}
	var checks []Check
	for _, family := range kinds.Families() {
		unknowns, more := byFamily[family], ""
		if len(unknowns) == 0 {
			continue
		}
		if len(unknowns) > 1 {
			more = fmt.Sprintf(" and %d more", len(unknowns)-1)
		}
		checks = append(checks, finding("read:"+checkName(family), Fail, "cannot read %s%s: %v", unknowns[0].Target, more, unknowns[0].Err)...)
	}
	return checks
}

func checkName(f plan.Family) string { return strings.ReplaceAll(strings.ToLower(string(f)), " ", "-") }

// untestable names the writes that only trying would show to be allowed.
func untestable(p *plan.Plan) []Check {
	var checks []Check
	families := []plan.Family{plan.Subjects, plan.Bindings}
	for _, remote := range kinds.Remotes() {
		families = append(families, remote.Name())
	}
	for _, family := range families {
		if slices.ContainsFunc(p.Steps, func(s *plan.Step) bool { return wouldRun(s) && s.Family() == family }) {
			checks = append(checks, finding("right:"+checkName(family), Skip,
				"cannot determine whether sluice may change %s, as apply would: the server tells only when it is tried", family)...)
		}
	}
	return checks
}
