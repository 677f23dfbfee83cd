package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/sluice-gitops/sluice/test/fakes/mds"
)

// givenBindingToReplace returns the addition and the removal that it takes.
func (f rbacFixture) givenBindingToReplace() (add, remove string) {
	f.t.Helper()
	f.givenBindings("kafka DeveloperRead User:~app on Topic:LITERAL:~old")
	f.declare(kafkaRoleBinding("~app", "User:~app", "DeveloperRead", "kafka", "resources: [{type: Topic, name: ~new}]"))
	return "AddRoleBinding DeveloperRead for User:~app on Topic ~new in kafka", "RemoveRoleBinding DeveloperRead for User:~app on Topic ~old in kafka"
}

func TestAnMDSThatIsDownMakesOnlyBindingsUnknown(t *testing.T) {
	t.Parallel()
	afterCatalogue := func(r mds.Request) bool { return r.Method == http.MethodPost }
	for reason, fault := range map[string]mds.Fault{
		"cannot reach MDS":                      {},
		"no answer within 5s":                   {Mute: true},
		"503 Service Unavailable":               {Status: 503, RetryAfter: "0", When: afterCatalogue},
		"429 Too Many Requests":                 {Status: 429, RetryAfter: "0", When: afterCatalogue},
		"404 Not Found":                         {Status: 404, When: afterCatalogue},
		"lacks the right to read role bindings": {Status: 403, When: afterCatalogue},
	} {
		t.Run(reason, func(t *testing.T) {
			f := newRBACFixture(t, "acl")
			f.givenBindingToReplace()
			f.write("manifests/topic.yaml", topic("~t", "partitions: 1"))
			f.mds.Inject(fault)
			f.apply("--prune", shortWait).want(exitError, "Succeeded CreateTopic ~t").wantUnknown("~app", reason)
			f.wantMDSWrites()
			f.wantTopics("~t")
		})
	}
}

func TestApplyRidesOutABusyMDS(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]mds.Fault{
		"429":        {Status: 429, RetryAfter: "1", Times: 1},
		"503":        {Status: 503, Times: 3},
		"reply lost": {CarryOut: true, Times: 3},
	} {
		t.Run(name, func(t *testing.T) {
			f := newRBACFixture(t, "acl")
			add, remove := f.givenBindingToReplace()
			if fault.Status != 0 {
				f.mds.Inject(fault)
			}
			fault.When = mds.Request.Writes
			f.mds.Inject(fault)
			f.apply("--prune").want(exitOK, each("Succeeded", add, remove)...)
			f.wantBindings("kafka DeveloperRead User:~app on Topic:LITERAL:~new")
		})
	}
}

func TestABindingStaysWhenItsReplacementFails(t *testing.T) {
	t.Parallel()
	for reason, status := range map[string]int{"lacks the right to change role bindings in the kafka scope": 403, "accepted, not yet visible": 204} {
		t.Run(reason, func(t *testing.T) {
			f := newRBACFixture(t, "acl")
			add, remove := f.givenBindingToReplace()
			f.mds.Inject(mds.Fault{Status: status, When: mds.Request.Writes})
			r := f.apply("--prune", shortWait).want(exitError, "Failed "+add, "Skipped "+remove)
			wantText(t, "the error", r.change("Failed").Error, reason)
			f.wantMDSWrites("POST /principals/User:~app/roles/DeveloperRead/bindings")
		})
	}
}

func TestARoleThatMDSLacksFailsAlone(t *testing.T) {
	f := newRBACFixture(t, "acl")
	f.declare(kafkaRoleBinding("~a", "User:~a", "Operater", "kafka", ""), kafkaRoleBinding("~b", "User:~b", "Operator", "kafka", ""))
	r := f.apply().want(exitError, "Failed AddRoleBinding Operater for User:~a in kafka", "Succeeded AddRoleBinding Operator for User:~b in kafka")
	wantText(t, "the error", r.wantWarning(`did you mean "Operator"?`).change("Failed").Error, "Invalid role name")
}

func TestBindingsNeedMDSAndTheirScopesID(t *testing.T) {
	f := newRBACFixture(t, "acl")
	f.declare(kafkaRoleBinding("~app", "User:~app", "SystemAdmin", "connect", ""), topic("~t", "partitions: 1"))

	f.env["MDS_PASSWORD"] = marker + "-wrong"
	f.diff("--log-level=debug").wantExit(exitError).wantUnknown("~app", "401", "check its credentials")
	wantSame(t, "tries of a wrong password", len(f.mds.TakeRequests()), 1)

	f.configure(fmt.Sprintf("authorization: {mds: {endpoint: %q, clusters: {kafkaCluster: k}}}", f.mds.URL))
	f.apply().wantError(manifestFile+":4", "spec.scope.type", "spec.authorization.mds.clusters.connectCluster")

	f.configure("")
	f.apply().want(exitError, "Succeeded CreateTopic ~t").wantUnknown("~app", "set spec.authorization.mds")
}
