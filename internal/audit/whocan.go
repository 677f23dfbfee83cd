package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/authz"
	"github.com/sluice-gitops/sluice/internal/diag"
	"github.com/sluice-gitops/sluice/internal/report"
	"github.com/sluice-gitops/sluice/internal/state"
)

// Access is one principal's part of an answer. User:* stands for all that have no entry.
type Access struct {
	Principal string `json:"principal"`
	// Hosts are those from which it holds, save for ExceptHosts.
	Hosts       []string `json:"hosts"`
	ExceptHosts []string `json:"exceptHosts,omitempty"`
	// ACLs decide it: the grants of an allowed principal, or the Deny ACLs of a denied one.
	ACLs []state.ACL `json:"acls"`
}

// Answer says whom Kafka's authorizer allows, and whom a Deny stops. A principal
// is in both lists where that depends on its host.
type Answer struct {
	Heading
	Question
	Allowed  []Access `json:"allowed"`
	Denied   []Access `json:"denied"`
	Note     string   `json:"note"`
	Warnings []Notice `json:"warnings"`
}

// WhoCan answers the question from all of a cluster's ACLs, for the principals that those on the resource name.
func WhoCan(acls []state.ACL, q Question) (Answer, diag.Problems) {
	// Kafka takes either right to create a topic.
	ways := []state.Pattern{q.Resource}
	if q.Operation == api.OpCreate && q.Resource.Type == api.ResourceTopic {
		ways = append(ways, state.TheCluster)
	}
	var (
		notices     diag.Problems
		guarded     bool
		byPrincipal = map[string][]state.ACL{}
	)
	warn := func(message string) {
		notices = append(notices, diag.Problem{Severity: diag.Warning, Message: message})
	}
	for _, acl := range acls {
		way := slices.IndexFunc(ways, acl.Resource.Covers)
		if way < 0 {
			continue
		}
		guarded = true
		deciding := byPrincipal[acl.Principal]
		switch {
		case !authz.Matches(acl, authz.Request{Principal: acl.Principal, Host: acl.Host, Operation: q.Operation, Resource: ways[way]}):
		case !canMatch(acl.Host):
			warn(acl.String() + " has no effect: Kafka compares a host only with the client's IP address, written in full")
		default:
			deciding = append(deciding, acl)
		}
		byPrincipal[acl.Principal] = deciding
	}
	slices.SortFunc(notices, func(a, b diag.Problem) int { return strings.Compare(a.Message, b.Message) })

	answer := Answer{Question: q, Allowed: []Access{}, Denied: []Access{}, Note: "Only principals named in ACLs are listed. Super users are not, and may do everything."}
	for _, principal := range slices.Sorted(maps.Keys(byPrincipal)) {
		deciding := byPrincipal[principal]
		if principal != state.AnyPrincipal {
			deciding = slices.Concat(deciding, byPrincipal[state.AnyPrincipal])
		}
		answer.add(principal, slices.SortedFunc(slices.Values(deciding), state.ACL.Compare), ways)
	}
	if !guarded {
		answer.Note += " No ACL covers this resource, so brokers with allow.everyone.if.no.acl.found=true allow everyone."
	}
	if strings.Contains(q.Resource.Name, state.AnyName) {
		warn("* in the name is no wildcard: the answer is for a " + string(q.Resource.Type) + " with just that name")
	}
	if q.Operation == api.OpIdempotentWrite {
		answer.Note += " Kafka also lets whoever may write to any topic write idempotently."
	}
	return answer, notices
}

// add decides for one principal, host by host, from the ACLs that bear on it.
func (a *Answer) add(principal string, acls []state.ACL, ways []state.Pattern) {
	hosts := authz.Hosts(acls)
	if a.Host != "" {
		hosts = []string{a.Host}
	}
	allowed, denied := Access{Principal: principal}, Access{Principal: principal}
	for _, host := range slices.Sorted(slices.Values(hosts)) {
		var grants, denials []state.ACL
		for _, way := range ways {
			matching := slices.DeleteFunc(slices.Clone(acls), func(acl state.ACL) bool { return !acl.Resource.Covers(way) || !authz.Admits(acl.Host, host) })
			if stopping := slices.DeleteFunc(slices.Clone(matching), func(acl state.ACL) bool { return acl.Permission != api.Deny }); len(stopping) > 0 {
				denials = append(denials, stopping...)
			} else {
				grants = append(grants, matching...)
			}
		}
		if len(grants) > 0 {
			allowed.include(host, grants)
		} else if len(denials) > 0 {
			denied.include(host, denials)
		}
	}
	allowed.ExceptHosts, denied.ExceptHosts = within(allowed.Hosts, denied.Hosts), within(denied.Hosts, allowed.Hosts)
	allowed.Hosts, denied.Hosts = widest(allowed.Hosts), widest(denied.Hosts)
	if len(allowed.Hosts) > 0 {
		a.Allowed = append(a.Allowed, allowed)
	}
	if len(denied.Hosts) > 0 {
		a.Denied = append(a.Denied, denied)
	}
}

func (a *Access) include(host string, acls []state.ACL) {
	a.Hosts = append(a.Hosts, host)
	a.ACLs = slices.Compact(slices.SortedFunc(slices.Values(append(a.ACLs, acls...)), state.ACL.Compare))
}

// within returns the widest of the hosts that lie in one of outer.
func within(outer, hosts []string) []string {
	return widest(slices.DeleteFunc(slices.Clone(hosts), func(host string) bool {
		return !slices.ContainsFunc(outer, func(o string) bool { return authz.Admits(o, host) })
	}))
}

// widest drops the hosts that lie in another.
func widest(hosts []string) []string {
	return slices.DeleteFunc(slices.Clone(hosts), func(host string) bool {
		return slices.ContainsFunc(hosts, func(other string) bool { return authz.Admits(other, host) && !authz.Admits(host, other) })
	})
}

// For returns the answer as a document about one cluster, with all notices of the run.
func (a Answer) For(cluster string, sandbox bool, notices diag.Problems) Answer {
	a.Heading, a.Warnings = Heading{"WhoCanOutput", cluster, sandbox}, noticesOf(notices)
	return a
}

// Human lists each principal with the ACLs that decide.
func (a Answer) Human() string {
	var b strings.Builder
	what := string(a.Operation) + " " + a.Resource.String()
	if a.Host != "" {
		what += " from " + a.Host
	}
	fmt.Fprintf(&b, "Who can %s, on %s\n\n", report.Text(what), a.place())
	if len(a.Allowed) == 0 {
		b.WriteString("No ACL allows it to anyone.\n\n")
	}
	list := func(title string, entries []Access) {
		if len(entries) == 0 {
			return
		}
		b.WriteString(title + "\n")
		for _, e := range entries {
			fmt.Fprintf(&b, "  %s\n", report.Text(e.line()))
			for _, acl := range e.ACLs {
				fmt.Fprintf(&b, "    by %s\n", report.Text(acl.String()))
			}
		}
		b.WriteString("\n")
	}
	list("Allowed", a.Allowed)
	list("Denied", a.Denied)
	return b.String() + a.Note
}

func (a Access) line() string {
	line := a.Principal
	if a.Principal == state.AnyPrincipal {
		line += " (everyone else)"
	}
	if !slices.Contains(a.Hosts, state.AnyHost) {
		line += " from " + strings.Join(a.Hosts, ", ")
	}
	if len(a.ExceptHosts) > 0 {
		line += ", but not from " + strings.Join(a.ExceptHosts, ", ")
	}
	return line
}
