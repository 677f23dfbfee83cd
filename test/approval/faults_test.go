package approval

import (
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	api "github.com/sluice-gitops/sluice/api/supervisor/v1alpha1"
	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/kube"
)

var (
	statusWrite = kube.Request{Verb: "patch", Resource: "recommendations/status"}
	creation    = kube.Request{Verb: "create", Resource: opsPlural}
	release     = kube.Request{Verb: "patch", Resource: opsPlural}
)

// refuseFrom fails the nth matching request from now and all later ones, and returns once the first has been.
// cause is what leads to the requests.
func (f *fixture) refuseFrom(pattern kube.Request, n int32, cause func()) (remove func()) {
	f.t.Helper()
	var seen atomic.Int32
	remove = f.proxy.Intercept(pattern, func(kube.Request) int {
		if seen.Add(1) >= n {
			return http.StatusServiceUnavailable
		}
		return 0
	})
	cause()
	harness.Eventually(f.t, func() error {
		if seen.Load() < n {
			return fmt.Errorf("no request %d like %+v", n, pattern)
		}
		return nil
	})
	return remove
}

// crashAt approves a new Recommendation r, and kills the operator before its nth matching request gets through.
func (f *fixture) crashAt(pattern kube.Request, n int32) {
	f.t.Helper()
	f.create(recommendation("r", "backoffLimit: 0"))
	f.undecided("r")
	f.refuseFrom(pattern, n, func() { f.setStatus("r", immediate) })
	f.operator.Kill()
	f.proxy = f.c.Proxy(f.t, f.namespace) // The old one goes on refusing what is still on its way.
}

func TestACrashAtEachStep(t *testing.T) {
	t.Parallel()
	for name, step := range map[string]struct {
		before kube.Request
		n      int32
	}{
		"announcing": {statusWrite, 1},
		"creating":   {creation, 1},
		"recording":  {statusWrite, 2},
		"releasing":  {release, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.crashAt(step.before, step.n)
			f.start()
			operation := f.started("r", 1)
			f.released()
			f.refuseFrom(statusWrite, 1, func() { f.report(operation, "Done") })
			f.operator.Kill()
			f.proxy = f.c.Proxy(t, f.namespace)
			f.start()
			f.await("r", api.PhaseSucceeded, "")
			f.wantOperations(1)
		})
	}
}

func TestWhatHappensDuringACrash(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]func(*fixture){
		"a rejection before the creation": func(f *fixture) {
			f.crashAt(creation, 1)
			f.setStatus("r", rejected)
			f.start()
			f.await("r", api.PhaseSkipped, api.ReasonRejected)
		},
		"a rejection after the creation": func(f *fixture) {
			f.crashAt(statusWrite, 2)
			f.setStatus("r", rejected)
			f.start()
			f.started("r", 1)
		},
		"the unrecorded operation is deleted": func(f *fixture) {
			f.crashAt(statusWrite, 2)
			must(f.t, f.c.Client.Delete(f.t.Context(), &f.operations()[0]))
			f.start()
			f.await("r", api.PhaseFailed, api.ReasonBackoffLimitExceeded)
		},
		"the Recommendation is deleted": func(f *fixture) {
			f.crashAt(statusWrite, 2)
			f.delete(api.KindRecommendation, "r")
			f.start()
			f.released()
		},
		"a sibling is approved": func(f *fixture) {
			f.crashAt(statusWrite, 2)
			f.propose("a-sibling", immediate, "target: {name: r}")
			f.start()
			f.await("a-sibling", api.PhaseWaiting, api.ReasonWaitingForExecution)
			f.started("r", 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			test(f)
			if n := f.proxy.Count(creation); n > 0 {
				t.Errorf("%d operations were created after the restart", n)
			}
		})
	}
}

func TestAServerErrorIsNoFailedAttempt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	mend := f.refuseFrom(creation, 1, func() { f.propose("r", immediate, "backoffLimit: 0") })
	f.awaitCondition(api.KindRecommendation, "r", api.ConditionCreated, "Unknown Retrying")
	mend()
	f.started("r", 1)
	f.wantOperations(1)
}

func TestALaggingCacheStartsNothingThatWasRejected(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.create(window("w", shut))
	f.propose("r", approvedFor("w"))
	f.waitsUntil("r", shutUntil)
	f.propose("witness", rejected) // Events come in order, so after this one the cache shows r as it is.
	f.await("witness", api.PhaseSkipped, "")

	catchUp := f.proxy.HoldEvents("recommendations")
	f.setStatus("r", rejected)
	f.proxy.Reset()
	f.patch(api.KindMaintenanceWindow, "w", "spec: {"+open+"}")
	harness.Eventually(t, func() error {
		if f.proxy.Count(statusWrite) == 0 {
			return errors.New("it has not tried to start")
		}
		return nil
	})
	catchUp()
	f.await("r", api.PhaseSkipped, api.ReasonRejected)
	f.wantOperations(0)
}
