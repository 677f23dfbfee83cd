package doctor

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kerr"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/client/dial"
	"github.com/sluice-gitops/sluice/internal/client/kafka"
	"github.com/sluice-gitops/sluice/internal/core/plan"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/pipeline/clients"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// verdicts reads like "pass config, fail kafka-connect".
func verdicts(checks []Check) string {
	words := make([]string, len(checks))
	for i, c := range checks {
		words[i] = string(c.Status) + " " + c.Name
	}
	return strings.Join(words, ", ")
}

func onOrders(op api.Operation) plan.Right {
	return plan.Right{Operation: op, Resource: state.TopicPattern("orders")}
}

func TestAFailureSkipsTheChecksThatDependOnIt(t *testing.T) {
	const rest = "skip kafka-admin, skip acl-read, skip schema-registry"
	broken := errors.New("broken")
	for name, tc := range map[string]struct {
		target      Target
		want, cause string
	}{
		"the settings":   {Target{ConfigErr: broken}, "fail config, skip kafka-connect, " + rest, "config failed"},
		"the connection": {Target{ConnectErr: broken}, "pass config, fail kafka-connect, " + rest, "kafka-connect failed"},
		"with manifests": {Target{ConnectErr: broken, Manifests: true}, "pass config, fail kafka-connect, " + rest + ", skip rights", "kafka-connect failed"},
	} {
		r := Examine(t.Context(), tc.target)
		equal(t, name, verdicts(r.Checks), tc.want)
		equal(t, name+": cause", r.Checks[len(r.Checks)-1].Message, tc.cause)
		equal(t, name+": healthy", r.Healthy, false)
	}
}

func TestHumanOutput(t *testing.T) {
	r := Report{Checks: []Check{
		{Name: "config", Status: Pass, Message: "valid"},
		{Name: "limit:acls", Status: Skip, Message: "no ACLs"},
		{Name: "right:topic:orders:Create", Status: Fail, Message: "lacking"},
	}}
	equal(t, "text", r.Human(), `pass  config           valid
skip  limit            no ACLs
fail  right            lacking
Not healthy: 1 passed, 1 failed, 1 skipped.`)
}

func TestWhetherARightIsHeld(t *testing.T) {
	type rights = kafka.Rights
	for name, tc := range map[string]struct {
		op             api.Operation
		cluster, topic rights
		allowed, known bool
	}{
		"granted":                     {api.OpAlter, nil, rights{api.OpAlter: true}, true, true},
		"withheld":                    {api.OpAlter, nil, rights{api.OpAlter: false}, false, true},
		"not told":                    {api.OpAlter, nil, rights{api.OpDescribe: false}, false, false},
		"only on the cluster":         {api.OpAlter, rights{api.OpAlter: true}, rights{api.OpAlter: false}, false, true},
		"Create on the cluster":       {api.OpCreate, rights{api.OpCreate: true}, nil, true, true},
		"Create, the cluster untold":  {api.OpCreate, nil, rights{api.OpCreate: false}, false, false},
		"Create withheld on each one": {api.OpCreate, rights{api.OpCreate: false}, rights{api.OpCreate: false}, false, true},
	} {
		h := held{tc.cluster, state.Readings[string, rights]{"orders": state.Found(tc.topic)}}
		allowed, known := h.allows(onOrders(tc.op))
		equal(t, name, []bool{allowed, known}, []bool{tc.allowed, tc.known})
	}
}

func TestOnlyARightThatIsNeededAndKnownToBeLackingFails(t *testing.T) {
	settings := dial.Settings{Kafka: kafka.Config{Seeds: []string{"127.0.0.1:1"}, Principal: "User:ci"}}
	services, err := clients.ReadOnly(settings, clients.Options{Timeout: time.Second}) // it connects to nothing
	if err != nil {
		t.Fatal(err)
	}
	defer services.Close()
	for _, tc := range []struct {
		urgency urgency
		known   bool
		status  Status
		message string
	}{
		{certain, true, Fail, "User:ci lacks Alter on topic orders, needed for growing"},
		{possible, true, Fail, "User:ci lacks Alter on topic orders, perhaps needed for growing"},
		{optional, true, Skip, "User:ci lacks Alter on topic orders, needed only for growing"},
		{certain, false, Skip, "cannot determine whether User:ci has Alter on topic orders, needed for growing"},
	} {
		c := Target{Services: services}.lack(onOrders(api.OpAlter), need{tc.urgency, []string{"growing"}}, tc.known)
		equal(t, "check", verdicts([]Check{c}), string(tc.status)+" right:topic:orders:Alter")
		equal(t, "message", c.Message, tc.message+"; this ACL grants it, unless a Deny applies: Allow User:ci Alter on topic orders")
	}
}

func TestTheRightsThatATopicNeeds(t *testing.T) {
	present := func(partitions int32) state.Reading[state.Topic] {
		return state.Found(state.Topic{Partitions: partitions})
	}
	for name, tc := range map[string]struct {
		mode api.Mode
		live state.Reading[state.Topic]
		want map[api.Operation]urgency
	}{
		"at rest":       {api.Enforce, present(2), map[api.Operation]urgency{api.OpDescribe: certain}},
		"missing":       {api.Enforce, state.Missing[state.Topic](), map[api.Operation]urgency{api.OpDescribe: certain, api.OpCreate: certain}},
		"only detected": {api.DetectOnly, state.Missing[state.Topic](), map[api.Operation]urgency{api.OpDescribe: certain}},
		"only observed": {api.ObserveOnly, present(1), map[api.Operation]urgency{api.OpDescribe: optional}},
		"unreadable": {
			api.Enforce, state.Unreadable[state.Topic](kerr.TopicAuthorizationFailed),
			map[api.Operation]urgency{api.OpDescribe: certain, api.OpCreate: possible, api.OpAlter: possible},
		},
	} {
		owner := &state.Owner{Mode: tc.mode, Standing: state.Active}
		claims := &state.Claims{
			Owners: []*state.Owner{owner}, Topics: []state.Claim[state.TopicSpec]{{Owner: owner, Want: state.TopicSpec{Name: "orders", Partitions: 2}}},
		}
		live, got := &state.Snapshot{Topics: state.Readings[string, state.Topic]{"orders": tc.live}}, map[api.Operation]urgency{}
		for right, n := range needsOf(claims, live, plan.Build(claims, live)) {
			got[right.Operation] = n.urgency
		}
		equal(t, name, got, tc.want)
	}
}

func TestWhatCouldNotBeReadFailsUnlessExplained(t *testing.T) {
	for name, tc := range map[string]struct {
		mode    api.Mode
		err     error
		lacking bool
		want    string
	}{
		"a failure":                     {api.Enforce, kerr.UnknownServerError, true, "fail read:topics"},
		"a refusal":                     {api.Enforce, kerr.TopicAuthorizationFailed, false, "fail read:topics"},
		"a refusal that is explained":   {api.Enforce, kerr.TopicAuthorizationFailed, true, ""},
		"a failure of what is observed": {api.ObserveOnly, kerr.UnknownServerError, false, ""},
	} {
		u := plan.Unknown{Owner: &state.Owner{Mode: tc.mode}, Family: plan.Topics, Target: "topic orders", Err: tc.err}
		equal(t, name, verdicts(unreadables(&plan.Plan{Unknowns: []plan.Unknown{u, u}}, tc.lacking)), tc.want)
	}
}

func TestALimitFailsOnlyWhereAChangeMeetsIt(t *testing.T) {
	reasons := map[kafka.Ability]string{kafka.DeleteTopics: "no IDs", kafka.ReadSizes: "not offered"}
	deletion := plan.DeleteTopic{Name: "orders"}
	for name, tc := range map[string]struct {
		step plan.Step
		want Status
	}{
		"another change":    {plan.Step{Change: plan.CreateTopic{}, Verdict: plan.Run}, Skip},
		"only reported":     {plan.Step{Change: deletion, Verdict: plan.ReportOnly}, Skip},
		"it would be sent":  {plan.Step{Change: deletion, Verdict: plan.Run}, Fail},
		"it is unsupported": {plan.Step{Change: deletion, Verdict: plan.Unsupported}, Fail},
	} {
		equal(t, name, verdicts(limits(reasons, []*plan.Step{&tc.step})), string(tc.want)+" limit:delete-topics, skip limit:sizes")
	}
	equal(t, "message", limits(reasons, []*plan.Step{{Change: deletion, Verdict: plan.Run}})[0].Message,
		"this cluster cannot delete topics: no IDs; the manifests need DeleteTopic orders")
	equal(t, "without limits", limits(nil, nil), nil)
}
