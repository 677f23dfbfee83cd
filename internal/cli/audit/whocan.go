package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/cli/report"
	"github.com/sluice-gitops/sluice/internal/domain/authz"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/text/diag"
)

// Access is one principal's part of an answer. User:* stands for all that have no entry.
type Access struct {
	Principal string `json:"principal"`
	// Hosts are those from which it holds, save for ExceptHosts.
	Hosts       []string `json:"hosts"`
	ExceptHosts []string `json:"exceptHosts,omitempty"`
	// ACLs decide it: the grants of an allowed principal, or the Deny ACLs of a denied one.
	ACLs []state.ACL `json:"acls"`
	// RoleBindings grant it beside the ACLs.
	RoleBindings []state.Binding `json:"roleBindings,omitempty"`
}

// Answer says whom Kafka's authorizer allows, and whom a Deny stops. A principal
// is in both lists where that depends on its host.
type Answer struct {
	Heading
	Question
	Allowed  []Access        `json:"allowed"`
	Denied   []Access        `json:"denied"`
	Note     string          `json:"note"`
	Warnings report.Warnings `json:"warnings"`
}

// Grants are all that decides access on a cluster.
type Grants struct {
	ACLs     []state.ACL
	Bindings []state.Binding
	Openness state.Openness
}

// WhoCan answers the question for the principals that the grants on the resource name.
func WhoCan(grants Grants, q Question) (Answer, diag.Problems) {
	// Kafka takes either right to create a topic.
	ways := []state.Pattern{q.Resource}
	if q.Operation == api.OpCreate && q.Resource.Type == api.ResourceTopic {
		ways = append(ways, state.TheCluster)
	}
	var (
		notices     diag.Problems
		ranged      bool
		byPrincipal = map[string][]state.ACL{}
	)
	warn := func(message string) {
		notices = append(notices, diag.Problem{Severity: diag.Warning, Message: message})
	}
	roles, unknownRoles := RoleACLs(grants.Bindings)
	if len(unknownRoles) > 0 {
		warn("the view is partial: sluice does not know the rights of " + strings.Join(unknownRoles, ", ") + ", and does not count them")
	}
	for _, acl := range slices.AppendSeq(slices.Clone(grants.ACLs), maps.Keys(roles)) {
		way := slices.IndexFunc(ways, acl.Resource.Covers)
		if way < 0 {
			continue
		}
		deciding := byPrincipal[acl.Principal]
		switch {
		case !authz.Matches(acl, authz.Request{Principal: acl.Principal, Host: acl.Host, Operation: q.Operation, Resource: ways[way]}):
		case !canMatch(acl.Host):
			warn(acl.String() + " has no effect: Kafka compares a host only with the client's IP address, written in full")
		default:
			deciding, ranged = append(deciding, acl), ranged || authz.OnRange(acl)
		}
		byPrincipal[acl.Principal] = deciding
	}
	slices.SortFunc(notices, func(a, b diag.Problem) int { return strings.Compare(a.Message, b.Message) })

	answer := Answer{Question: q, Allowed: []Access{}, Denied: []Access{}, Note: "Only principals named in ACLs are listed. Super users are not, and may do everything."}
	if len(roles) > 0 {
		answer.Note = "Only principals named in ACLs and role bindings are listed. Super users and the members of groups are not."
	}
	for _, principal := range slices.Sorted(maps.Keys(byPrincipal)) {
		deciding := byPrincipal[principal]
		if principal != state.AnyPrincipal {
			deciding = slices.Concat(deciding, byPrincipal[state.AnyPrincipal])
		}
		answer.add(principal, slices.SortedFunc(slices.Values(deciding), state.ACL.Compare), ways)
	}
	for i := range answer.Allowed {
		answer.Allowed[i].nameRoles(roles, grants.ACLs)
	}
	if slices.ContainsFunc(ways, func(way state.Pattern) bool {
		return !slices.ContainsFunc(grants.ACLs, func(acl state.ACL) bool { return acl.Resource.Covers(way) })
	}) {
		switch grants.Openness {
		case state.Open:
			answer.Allowed, answer.Denied = []Access{{Principal: state.AnyPrincipal, Hosts: []string{cmp.Or(q.Host, state.AnyHost)}, ACLs: []state.ACL{}}}, []Access{}
			answer.Note = "Everyone may: no ACL covers this, and the brokers set " + state.AllowEveryone + "."
		case state.MaybeOpen:
			warn("everyone may be allowed: no ACL covers this, and the brokers do not show " + state.AllowEveryone + " to be off")
		case state.Closed:
		}
	}
	if strings.Contains(q.Resource.Name, state.AnyName) {
		warn("* in the name is no wildcard: the answer is for a " + string(q.Resource.Type) + " with just that name")
	}
	if ranged {
		answer.Note += " Address ranges are counted, and have no effect before Kafka 4.4."
	}
	if q.Operation == api.OpIdempotentWrite {
		answer.Note += " Kafka also lets whoever may write to any topic write idempotently."
	}
	return answer, notices
}

// RoleACLs returns the ACLs that the bindings in Kafka amount to, and the roles that are left out.
func RoleACLs(bindings []state.Binding) (roles map[state.ACL][]state.Binding, unknown []string) {
	roles = map[state.ACL][]state.Binding{}
	for _, b := range bindings {
		if b.ScopeType != api.ScopeKafka {
			continue
		}
		for _, acl := range authz.RoleACLs(b) {
			if acl.Operation == api.Operation(b.Role) {
				unknown = append(unknown, b.Role)
			} else {
				roles[acl] = append(roles[acl], b)
			}
		}
	}
	slices.Sort(unknown)
	return roles, slices.Compact(unknown)
}

// nameRoles puts the role bindings in place of the ACLs that only stand for them.
func (a *Access) nameRoles(roles map[state.ACL][]state.Binding, acls []state.ACL) {
	a.ACLs = slices.DeleteFunc(a.ACLs, func(acl state.ACL) bool {
		a.RoleBindings = append(a.RoleBindings, roles[acl]...)
		return roles[acl] != nil && !slices.Contains(acls, acl)
	})
	slices.SortFunc(a.RoleBindings, state.Binding.Compare)
	a.RoleBindings = slices.Compact(a.RoleBindings)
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
	a.Heading, a.Warnings = Heading{"WhoCanOutput", cluster, sandbox}, report.Warnings(notices)
	return a
}

// Human lists each principal with the ACLs that decide.
func (a Answer) Human() string {
	var b strings.Builder
	what := string(a.Operation) + " " + a.Resource.String()
	if a.Host != "" {
		what += " from " + a.Host
	}
	fmt.Fprintf(&b, "Who can %s, on %s\n\n", report.Text(what), a.Place())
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
			for _, binding := range e.RoleBindings {
				fmt.Fprintf(&b, "    by %s\n", report.Text(binding.String()))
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
