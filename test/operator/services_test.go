package operator

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/test/fakes/confluent"
	"github.com/sluice-gitops/sluice/test/fakes/mds"
	"github.com/sluice-gitops/sluice/test/harness"
)

// sideService is a registry or an MDS, with a resource that needs it.
type sideService struct {
	clusterField, reachable string
	resource                manifest
	// before has hook called ahead of each request.
	before func(hook func(write bool))
	// down makes it hang up until mend is called.
	down func() (mend func())
	// served reports whether it has what the resource declares.
	served func() bool
}

// withEachService runs a test on both, with an operator that outwaits every test.
func withEachService(t *testing.T, test func(*fixture, sideService)) {
	t.Helper()
	t.Parallel()
	for name, start := range map[string]func(*fixture) sideService{"registry": sideRegistry, "MDS": sideMDS} {
		t.Run(name, func(t *testing.T) {
			f := newIdleFixture(t, setup{})
			s := start(f)
			f.apply(f.cluster(s.clusterField))
			test(f, s)
			wantSame(t, "served", s.served(), true)
		})
	}
}

func sideRegistry(f *fixture) sideService {
	registry := confluent.Start(f.t)
	return sideService{
		clusterField: registryAt(registry.URL), reachable: api.ConditionSchemaRegistryReachable,
		resource: avroTopic("~typed", inlined(orderV1)),
		before: func(hook func(bool)) {
			registry.Inject(func(_ http.ResponseWriter, r *http.Request) bool {
				hook(r.Method == http.MethodPost && strings.HasPrefix(r.URL.Path, "/subjects/") && strings.HasSuffix(r.URL.Path, "/versions"))
				return false
			})
		},
		down: func() func() {
			registry.Inject(confluent.Down())
			return func() { registry.Inject(nil) }
		},
		served: func() bool {
			return harness.NewRegistryAdmin(f.t, registry.Direct).Latest(f.expand("~typed-value")).Version == 1
		},
	}
}

func sideMDS(f *fixture) sideService {
	server, field := f.withMDS("acl")
	return sideService{
		clusterField: field, reachable: api.ConditionMDSReachable,
		resource: roleBinding("ops", `principal: "User:ops", role: Operator, scope: {type: kafka}`),
		before: func(hook func(bool)) {
			server.Inject(mds.Fault{When: func(r mds.Request) bool {
				hook(r.Writes())
				return false
			}})
		},
		down:   func() func() { return server.Inject(mds.Fault{}) },
		served: func() bool { return len(server.Bindings()) == 1 },
	}
}

func TestMuteServiceHoldsUpNoTopic(t *testing.T) {
	t.Parallel()
	for name, onlyWrites := range map[string]bool{"always": false, "on writes": true} {
		t.Run(name, func(t *testing.T) {
			withEachService(t, func(f *fixture, s sideService) {
				var asked atomic.Bool
				gate := make(chan struct{})
				answer := sync.OnceFunc(func() { close(gate) })
				defer answer()
				s.before(func(write bool) {
					if write || !onlyWrites {
						asked.Store(true)
						<-gate
					}
				})
				f.apply(s.resource)
				f.start("--timeout=1h") // A topic that waited for the service would never be Ready.
				f.eventually(func() error { return same("asked", asked.Load(), true) })

				f.converge(topic("~plain", "partitions: 1"))
				f.waitReady(f.cluster(""))
				wantSame(f.t, "Ready without its service", meta.IsStatusConditionTrue(f.read(s.resource).Status.Conditions, api.ConditionReady), false)
				answer()
				f.waitReady(s.resource)
			})
		})
	}
}

func TestSlowServiceStillConverges(t *testing.T) {
	withEachService(t, func(f *fixture, s sideService) {
		s.before(func(bool) { time.Sleep(1100 * time.Millisecond) }) // longer than a pass waits
		f.start(resyncOften)
		f.converge(s.resource, topic("~plain", "partitions: 1"))
	})
}

func TestServiceThatIsDownRecovers(t *testing.T) {
	withEachService(t, func(f *fixture, s sideService) {
		mend := s.down()
		f.apply(s.resource)
		f.start("--timeout=2s")
		f.waitFor(f.cluster(""), s.reachable+"=False/Unreachable")
		f.waitFor(s.resource, "Ready=False/Unreadable")
		f.converge(topic("~plain", "partitions: 1"))
		f.waitReady(f.cluster(""))

		mend()
		f.waitFor(f.cluster(""), s.reachable+"=True")
		f.waitReady(s.resource)
	})
}

func TestRBACCoarsenedComesAndGoes(t *testing.T) {
	f := newIdleFixture(t, setup{})
	server, field := f.withMDS("rbac")
	f.apply(f.cluster(field))
	f.start()
	orders := topic("~orders", `partitions: 1, access: {producers: [{principal: "User:~app", host: 10.0.0.1}]}`)
	f.converge(orders)
	f.waitFor(orders, "RBACCoarsened=True", "spec.access.producers[0].host")
	f.wantLines("bindings", server.Bindings(), "kafka DeveloperWrite User:~app on Topic:LITERAL:~orders")
	f.wantACLs()

	f.converge(orders.edit(", host: 10.0.0.1", ""))
	wantSame(t, "RBACCoarsened", meta.FindStatusCondition(f.read(orders).Status.Conditions, api.ConditionRBACCoarsened), nil)
}
