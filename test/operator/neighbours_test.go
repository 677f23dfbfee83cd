package operator

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/test/harness/proxy"
)

func TestAFailedGrantHoldsItsRemovalAlsoInAPassForOthers(t *testing.T) {
	f := newFixture(t)
	pruning := func(name, first, second string) manifest {
		return policy(name, "prune: true, rules: ["+first+", "+second+"]")
	}
	const app = "User:~app"
	// The first shares a scope with the second, and only that one with the third.
	first := pruning("~first", rule(app, "~near", "Read"), rule(app, "~own", "Read"))
	second := pruning("~second", rule(app, "~near", "Read"), rule(app, "~far", "Describe"))
	third := pruning("~third", rule(app, "~far", "Describe"), rule(app, "~far", "Read"))
	f.converge(first, second, third)
	before := f.admin.ACLs(f.prefix)

	defer proxy.Intercept(f.proxy, func(req *kmsg.CreateACLsRequest) proxy.Action {
		return proxy.Answer(&kmsg.CreateACLsResponse{Results: mapped(req.Creations, func(kmsg.CreateACLsRequestCreation) kmsg.CreateACLsResponseResult {
			return kmsg.CreateACLsResponseResult{ErrorCode: kerr.ClusterAuthorizationFailed.Code}
		})})
	})()
	f.apply(pruning("~third", rule(app, "~far", "Describe"), rule("User:~successor", "~far", "Read")))
	f.waitFor(third, "Ready=False", "~successor")
	// Some of these come between the third's retries.
	for i := range 5 {
		f.apply(first.with("deletionPolicy: " + []string{"Orphan", "Delete"}[i%2]))
		f.waitReady(first)
	}
	wantSame(t, "ACLs", f.admin.ACLs(f.prefix), before)
}
