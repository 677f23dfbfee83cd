package approval

import (
	"fmt"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/sluice-gitops/sluice/api/supervisor/v1alpha1"
	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/kube"
)

func TestNobodyDecidesUnderAnothersName(t *testing.T) {
	t.Parallel()
	f := idle(t)
	f.c.Kubectl(t, "", "create", "rolebinding", "reviewers", "-n", f.namespace, "--clusterrole", "sluice-reviewer",
		"--group", "reviewers", "--serviceaccount", f.namespace+":bot")
	f.c.Kubectl(t, "", "create", "rolebinding", "authors", "-n", f.namespace, "--clusterrole", "sluice-author", "--user", "author")
	one, two := kube.ClientFor(t, f.c.UserKubeconfig(t, "one", "reviewers")), kube.ClientFor(t, f.c.UserKubeconfig(t, "two", "reviewers"))
	bot, author := kube.ClientFor(t, f.c.AccountKubeconfig(t, f.namespace, "bot")), kube.ClientFor(t, f.c.UserKubeconfig(t, "author"))
	operator := kube.ClientFor(t, f.c.AccountKubeconfig(t, kube.OperatorNamespace, kube.OperatorAccount))
	f.create(recommendation("probe"))
	harness.Eventually(t, func() error { return f.setStatusAs(one, "probe", "comments: hello") })

	const (
		byOne    = ", reviewer: {kind: User, name: one}"
		mustName = "status.reviewer must name you"
		owned    = "only the approval controller writes status."
	)
	account := func(namespace, name string) string {
		return fmt.Sprintf("%s, reviewer: {kind: ServiceAccount, namespace: %q, name: %s}", approved, namespace, name)
	}
	for i, c := range []struct {
		before         string // by the user one
		who            client.Client
		patch, refusal string
	}{
		{"", one, immediate + byOne + `, comments: fine, reviewTimestamp: "2026-01-01T00:00:00Z", parallelism: Target`, ""},
		{"", one, approved, ""},
		{"", two, approved + byOne, mustName + ", two"},
		{"", f.c.Client, approved + byOne, mustName},
		{"", operator, approved + byOne, mustName},
		{"", one, approved + ", reviewer: {kind: Group, name: reviewers}", ""},
		{"", one, approved + ", reviewer: {kind: Group, name: one}", mustName},
		{"", bot, account(f.namespace, "bot"), ""},
		{"", bot, account("default", "bot"), mustName},
		{"", bot, approved + ", reviewer: {kind: ServiceAccount, name: bot}", mustName},
		{"", bot, approved + ", reviewer: {kind: User, name: bot}", mustName},
		{"", one, account(f.namespace, "bot"), mustName},
		{rejected + byOne, two, approved, mustName},
		{approved + byOne, two, "approvedWindow: {window: Immediate}", mustName},
		{approvedFor("a") + byOne, two, approvedFor("b"), mustName},
		{approved + byOne, two, "comments: I never looked", mustName},
		{approved + byOne, two, rejected + ", reviewer: {kind: User, name: two}", ""},
		{approved + byOne, one, rejected, ""},
		{approved + byOne, operator, "phase: Waiting, outdated: true, parallelism: Target", ""},
		{"", one, "phase: Succeeded", owned + "phase"},
		{"", one, "reason: Fine", owned + "reason"},
		{"", one, "createdOperationRef: {name: mine}", owned + "createdOperationRef"},
		{"", one, "failedAttempt: 1", owned + "failedAttempt"},
		{"", one, "observedGeneration: 1", owned + "observedGeneration"},
		{"", one, `nextWindowStart: "2026-01-01T00:00:00Z"`, owned + "nextWindowStart"},
		{"", one, `conditions: [{type: ApprovedByPolicy, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}]`, owned + "conditions"},
		{"outdated: true", one, "outdated: false", "stays outdated"},
		{"outdated: true", one, "outdated: null", "stays outdated"},
		{"", author, approved, "cannot patch"},
	} {
		name := fmt.Sprint("r", i)
		f.create(recommendation(name))
		must(t, f.setStatusAs(one, name, c.before))
		wantError(t, fmt.Sprintf("case %d, %s", i, c.patch), f.setStatusAs(c.who, name, c.patch), c.refusal)
	}

	// What the controller has written stays through a decision, and cannot be wiped.
	must(t, f.setStatusAs(operator, "probe", `phase: Failed, failedAttempt: 2, createdOperationRef: {name: a}, nextWindowStart: "2026-01-01T00:00:00Z",`+
		` conditions: [{type: A, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}]`))
	must(t, f.setStatusAs(one, "probe", approved+byOne))
	wantError(t, "wiping the status", one.Status().Patch(t.Context(), f.get("probe"), mergePatch(t, "status: null")), owned)
	wantError(t, "editing a condition", f.setStatusAs(one, "probe", `conditions: [{type: A, status: "False", lastTransitionTime: "2026-01-01T00:00:00Z"}]`), owned)
}

func TestTheSpecIsImmutable(t *testing.T) {
	t.Parallel()
	f := idle(t)
	f.create(recommendation("r", "operation: {spec: {list: [1, {a: b}]}, metadata: {labels: {a: b}}}"))
	for patch, refusal := range map[string]string{
		"metadata: {labels: {a: b}}":                           "",
		"spec: null":                                           "Required value",
		"spec: {description: harmless}":                        "is immutable",
		"spec: {target: {name: other}}":                        "is immutable",
		"spec: {operation: {kind: MongoDBOpsRequest}}":         "is immutable",
		"spec: {operation: {spec: {type: Drop}}}":              "is immutable",
		"spec: {operation: {spec: {list: [1, {a: c}]}}}":       "is immutable",
		"spec: {operation: {more: 1}}":                         "is immutable",
		"spec: {operation: {spec: null, other: 1}}":            "is immutable",
		"spec: {operation: {metadata: {labels: {a: c}}}}":      "is immutable",
		"spec: {operation: {metadata: {annotations: {a: c}}}}": "is immutable",
		"spec: {rules: {success: 'true'}}":                     "is immutable",
		"spec: {deadline: '2000-01-01T00:00:00Z'}":             "is immutable",
		"spec: {requireExplicitApproval: true}":                "is immutable",
		"spec: {backoffLimit: 10}":                             "is immutable",
	} {
		wantError(t, patch, f.c.Client.Patch(t.Context(), f.ref(api.APIVersion, api.KindRecommendation, "r"), mergePatch(t, patch), client.DryRunAll), refusal)
	}
	if s := f.get("r").Status; s.ApprovalStatus != api.ApprovalPending || s.Reason != api.ReasonWaitingForApproval || s.Parallelism != api.ParallelismNamespace {
		t.Errorf("got the defaults %+v", s)
	}
	f.setStatus("r", immediate)
}

// One object that the operator could not decode would stop its lists, and so every approval.
func TestWhatIsAdmittedDecodes(t *testing.T) {
	t.Parallel()
	f := idle(t)
	for text, refusal := range map[string]string{
		window("a", `days: {Monday: [{start: "07:00PM", end: "19:30"}, {start: "0:00", end: "12:00PM"}]}`): "",
		window("b", `days: {monday: [{start: "7:00PM", end: "8:00PM"}]}`):                                  "write each day in full",
		window("c", `days: {Monday: [{start: "7pm", end: "8:00PM"}]}`):                                     "write a time such as 7:00PM or 19:00",
		window("d", `days: {Monday: [{start: "19:00PM", end: "24:00"}]}`):                                  "write a time such as",
		manifest(api.KindApprovalPolicy, "e", "spec: {maintenanceWindowRef: {name: a}}"):                   `unknown field "spec"`,
		manifest(api.KindApprovalPolicy, "f", "targets: []"):                                               "maintenanceWindowRef: Required value",
		recommendation("g", "backoffLimit: 11"):                                                            "less than or equal to 10",
		recommendation("h", "rules: {failed: ''}"):                                                         "spec.rules.failed",
		recommendation("i", "operation: {kind: ''}"):                                                       "spec.operation.kind",
		recommendation("j", "vulnerabilityReport: {status: Success, fixed: {count: {HIGH: 2}, vulnerabilities: [{vulnerabilityID: CVE-1, primaryURL: u, severity: HIGH}]}}"): "",
	} {
		wantError(t, text, f.tryCreate(text), refusal)
	}

	f.create(recommendation("r"))
	for i, text := range []string{
		"2027-01-01t00:00:00z", "2027-01-01T00:00:00", "2027-01-01", "2027-01-01T00:00:00+99:99", "2027-01-01T00:00:00ZT", "2027-02-30T00:00:00Z",
		"2027-01-01T00:00:00x5Z", "2027-01-01T23:59:60Z", "", "2027-01-01T00:00:00+0100",
	} {
		name := fmt.Sprint("t", i)
		for where, err := range map[string]error{
			"dates":    f.tryCreate(window(name, fmt.Sprintf("dates: [{start: %q, end: %q}]", text, openUntil))),
			"deadline": f.tryCreate(recommendation(name, fmt.Sprintf("deadline: %q", text))),
			"review":   f.setStatusAs(f.c.Client, "r", fmt.Sprintf("reviewTimestamp: %q", text)),
			"approval": f.setStatusAs(f.c.Client, "r", fmt.Sprintf("approvedWindow: {dates: [{start: %q, end: %q}]}", shutUntil, text)),
		} {
			if err == nil {
				t.Errorf("%q is admitted in %s", text, where)
			}
		}
	}
	for i, number := range []string{"1e30", "9223372036854775808", "1.5"} {
		wantError(t, number, f.tryCreate(recommendation(fmt.Sprint("n", i), "vulnerabilityReport: {known: {count: {a: "+number+"}}}")), "count.a")
	}
	for _, list := range []client.ObjectList{&api.RecommendationList{}, &api.MaintenanceWindowList{}, &api.ApprovalPolicyList{}} {
		must(t, f.c.Client.List(t.Context(), list, client.InNamespace(f.namespace)))
	}
}
