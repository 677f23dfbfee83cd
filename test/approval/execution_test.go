package approval

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	api "github.com/sluice-gitops/sluice/api/supervisor/v1alpha1"
	controller "github.com/sluice-gitops/sluice/internal/operator/approval"
	"github.com/sluice-gitops/sluice/test/harness"
)

func TestFromProposalToSuccess(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	name := strings.Repeat("a", 47) + "." + strings.Repeat("b", 200)
	f.create(recommendation(name, `operation: {metadata: {namespace: `+f.namespace+`, finalizers: [a.b/c], labels: {team: a},`+
		` annotations: {why: tls, `+api.AnnotationStartBy+`: never}}}`))
	f.undecided(name)
	f.wantOperations(0)
	f.c.Kubectl(t, "", "patch", "recommendation", name, "-n", f.namespace, "--subresource=status", "--type=merge", "-p",
		`{"status":{"approvalStatus":"Approved","approvedWindow":{"window":"Immediate"},"reviewer":{"kind":"User","name":"admin"}}}`)

	operation := f.started(name, 1)
	operationType, _, _ := unstructured.NestedString(operation.Object, "spec", "type")
	if len(operation.GetName()) > 63 || operation.GetLabels()["team"] != "a" || operation.GetAnnotations()["why"] != "tls" ||
		operationType != "Restart" || !metav1.IsControlledBy(operation, f.get(name)) {
		t.Errorf("got %v", operation)
	}
	wantStartBy(t, operation, "")
	f.released()
	f.report(operation, "Running")
	f.report(operation, "Done")
	s := f.await(name, api.PhaseSucceeded, api.ReasonSucceeded).Status
	if !s.Conditions.IsTrue(api.ConditionCreated) || !s.Conditions.IsTrue(api.ConditionExecuted) || s.ObservedGeneration != 1 || s.Reviewer.Name != "admin" {
		t.Errorf("got %+v", s)
	}
	if table := f.c.Kubectl(t, "", "get", "recommendations", "-n", f.namespace); !strings.Contains(strings.Join(strings.Fields(table), " "), "Succeeded false") {
		t.Errorf("kubectl shows:\n%s", table)
	}
	f.wantOperations(1)
}

func TestRetries(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.propose("default", immediate)
	for n := int32(1); n <= 6; n++ {
		f.report(f.started("default", n), "Error")
	}
	if s := f.await("default", api.PhaseFailed, api.ReasonBackoffLimitExceeded).Status; s.FailedAttempt != 6 {
		t.Errorf("got %+v", s)
	}
	f.wantOperations(6)

	// Each attempt starts inside the window.
	f.create(window("w", open))
	f.propose("windowed", approvedFor("w"), "backoffLimit: 1")
	first := f.started("windowed", 1)
	f.propose("witness", approvedFor("w"), "target: {name: windowed}")
	f.patch(api.KindMaintenanceWindow, "w", "spec: {"+shut+"}")
	f.waitsUntil("witness", shutUntil)
	f.delete(api.KindRecommendation, "witness")
	f.report(first, "Error")
	f.waitsUntil("windowed", shutUntil)
	f.patch(api.KindMaintenanceWindow, "w", "spec: {"+open+"}")
	f.report(f.started("windowed", 2), "Done")
	f.await("windowed", api.PhaseSucceeded, "")

	f.propose("refused", immediate, "backoffLimit: 1", "operation: {spec: {replicas: many}}")
	f.await("refused", api.PhaseFailed, api.ReasonBackoffLimitExceeded)
	f.awaitCondition(api.KindRecommendation, "refused", api.ConditionCreated, "must be of type integer")
}

func TestABackOffOutlastsARestart(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "--retry-backoff=1h")
	f.propose("r", immediate)
	f.report(f.started("r", 1), "Error")
	f.await("r", api.PhaseFailed, api.ReasonOperationFailed)
	f.operator.Kill()
	f.start()
	f.propose("sibling", immediate, "target: {name: r}")
	f.report(f.started("sibling", 1), "Done")
	f.await("sibling", api.PhaseSucceeded, "")
	f.await("r", api.PhaseFailed, api.ReasonOperationFailed)
	f.wantOperations(2)
	f.setStatus("r", rejected)
	f.await("r", api.PhaseSkipped, api.ReasonRejected)
}

func TestOperationsThatAreNotItsOwn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	done := func(name, metadata string) string {
		return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, %s}, status: {state: Done}}", opsVersion, opsKind, name, metadata)
	}
	f.create(recommendation("taken"))
	rec := f.get("taken")
	f.create(done(controller.AttemptName(rec), fmt.Sprintf("finalizers: [%s], ownerReferences: [{apiVersion: %s, kind: Recommendation, name: taken, uid: %s, controller: true}]",
		api.FinalizerRecord, api.APIVersion, rec.UID)))
	f.setStatus("taken", immediate)
	f.started("taken", 2)
	f.awaitCondition(api.KindRecommendation, "taken", api.ConditionExecuted, "was not created for this attempt")

	f.propose("vanished", immediate, "backoffLimit: 0")
	f.propose("replaced", immediate, "backoffLimit: 0")
	vanished, replaced := f.started("vanished", 1), f.started("replaced", 1)
	f.released()
	must(t, f.c.Client.Delete(t.Context(), vanished))
	f.await("vanished", api.PhaseFailed, api.ReasonBackoffLimitExceeded)
	f.operator.Kill()
	must(t, f.c.Client.Delete(t.Context(), replaced))
	f.create(done(replaced.GetName(), ""))
	f.start()
	f.await("replaced", api.PhaseFailed, api.ReasonBackoffLimitExceeded)
	f.awaitCondition(api.KindRecommendation, "replaced", api.ConditionExecuted, "was deleted before it finished")
}

func TestRejectedAndOutdated(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.propose("outdated", immediate+", outdated: true")
	f.await("outdated", api.PhaseSkipped, api.ReasonOutdated)
	f.propose("rejected", rejected)
	f.await("rejected", api.PhaseSkipped, api.ReasonRejected)
	f.setStatus("rejected", immediate)

	// A rejection stops no operation, only the next attempt.
	for state, phase := range map[string]api.Phase{"Done": api.PhaseSucceeded, "Error": api.PhaseSkipped} {
		name := strings.ToLower(state)
		f.propose(name, immediate)
		operation := f.started(name, 1)
		f.setStatus(name, rejected)
		f.report(operation, state)
		f.await(name, phase, "")
	}
	f.await("rejected", api.PhaseSkipped, api.ReasonRejected)
	f.wantOperations(2)

	f.propose("first", immediate)
	f.started("first", 1)
	f.propose("second", immediate, "target: {name: first}")
	f.await("second", api.PhaseWaiting, api.ReasonWaitingForExecution)
	f.setStatus("first", "outdated: true")
	f.await("first", api.PhaseSkipped, api.ReasonOutdated)
	f.started("second", 1)
}

func TestParallelism(t *testing.T) {
	t.Parallel()
	f := idle(t)
	otherNamespace := f.c.Namespace(t)
	f.proxy = f.c.Proxy(t, f.namespace, otherNamespace)
	f.start()
	other := f.in(otherNamespace)
	f.propose("db", immediate)
	first := f.started("db", 1)

	const same = "target: {name: db}"
	byStatus := func(f *fixture, name, status, edit string) {
		f.create(recommendation(name, edit))
		f.patch(api.KindRecommendation, name, "metadata: {annotations: null}")
		f.setStatus(name, immediate+status)
	}
	for i, c := range []struct {
		f            *fixture
		status, edit string
		held         bool
	}{
		{f, "", "{}", true},
		{other, "", same, false},
		{f, ", parallelism: Target", "{}", false},
		{other, ", parallelism: Target", same, true},
		{f, ", parallelism: TargetAndNamespace", same, true},
		{f, ", parallelism: TargetAndNamespace", "target: {name: db, apiGroup: other.com}", false},
		{other, ", parallelism: TargetAndNamespace", same, false},
	} {
		name := fmt.Sprint("case", i)
		byStatus(c.f, name, c.status, c.edit)
		if c.held {
			c.f.await(name, api.PhaseWaiting, api.ReasonWaitingForExecution)
			c.f.setStatus(name, rejected)
		} else {
			c.f.report(c.f.started(name, 1), "Done")
			c.f.await(name, api.PhaseSucceeded, "")
		}
	}

	// Those that are freed together, after a restart, still go one by one.
	const crowd = 6
	for i := range crowd {
		f.propose(fmt.Sprint("crowd", i), immediate, same)
	}
	f.operator.Kill()
	f.start()
	f.report(first, "Done")
	for range crowd {
		var running []unstructured.Unstructured
		harness.Eventually(t, func() error {
			for _, operation := range f.operations() {
				if operation.Object["status"] == nil {
					running = append(running, operation)
				}
			}
			if running == nil {
				return fmt.Errorf("none of %d runs", crowd)
			}
			return nil
		})
		if len(running) > 1 {
			t.Fatalf("%d run at once", len(running))
		}
		f.report(&running[0], "Done")
	}

	f.propose("deleted", immediate)
	f.started("deleted", 1)
	f.propose("heir", immediate, "target: {name: deleted}")
	f.await("heir", api.PhaseWaiting, api.ReasonWaitingForExecution)
	f.delete(api.KindRecommendation, "deleted")
	f.started("heir", 1)
}

func TestRules(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.propose("order", immediate, `rules: {success: "has(self.status) && self.status.state == 'Done'", inProgress: "true", failed: "true"}`)
	f.report(f.started("order", 1), "Done")
	f.await("order", api.PhaseSucceeded, "")

	f.propose("unguarded", immediate, `rules: {success: "self.status.state == 'Done'", failed: "true"}`, "backoffLimit: 0")
	f.awaitCondition(api.KindRecommendation, "unguarded", api.ConditionExecuted, "Unknown RuleError: spec.rules.success: no such key: status")
	f.report(f.started("unguarded", 1), "Done")
	f.await("unguarded", api.PhaseSucceeded, "")

	f.propose("text", immediate, `rules: {success: self.spec.type}`)
	f.awaitCondition(api.KindRecommendation, "text", api.ConditionExecuted, "gives string, not true or false")
	f.propose("costly", immediate, `rules: {success: "`+strings.Repeat("[1,2,3,4,5,6,7,8,9].all(x, ", 12)+"true"+strings.Repeat(")", 12)+`"}`)
	f.awaitCondition(api.KindRecommendation, "costly", api.ConditionExecuted, "cost limit exceeded")
}

func TestInvalidProposalsAreNeverApprovedOrRun(t *testing.T) {
	t.Parallel()
	f := idle(t)
	f.create(window("open", open), policy("all", "open", elasticsearch))
	f.start()
	for name, c := range map[string]struct{ edit, reason string }{
		"syntax":    {`rules: {failed: "self.status ==="}`, "spec.rules.failed: line 1, column"},
		"variable":  {`rules: {success: "slef.done"}`, "spec.rules.success: line 1, column 1: undeclared reference"},
		"number":    {`rules: {inProgress: "1 + 1"}`, "spec.rules.inProgress: gives int"},
		"kind":      {"operation: {apiVersion: v1, kind: Secret}", "the kind Secret is not allowed"},
		"namespace": {"operation: {metadata: {namespace: default}}", "only in the Recommendation's namespace"},
	} {
		f.create(recommendation(name, c.edit, `deadline: "`+stamp(time.Now().Add(-time.Hour))+`"`))
		if s := f.await(name, api.PhasePending, c.reason).Status; s.ApprovalStatus != api.ApprovalPending {
			t.Errorf("%s: got %+v", name, s)
		}
		f.setStatus(name, immediate)
	}
	f.create(strings.Replace(recommendation("parallelism"), "TargetAndNamespace", "Any", 1))
	f.await("parallelism", api.PhasePending, "write Namespace, Target or TargetAndNamespace")

	// A listed kind may be installed after the operator has started.
	f.create(recommendation("late", "operation: {kind: Late}"))
	f.await("late", api.PhasePending, `no matches for kind "Late"`)
	f.c.Kubectl(t, crd("ops.kubedb.com", "Late", "lates"), "apply", "-f", "-")
	f.report(f.started("late", 1), "Done")
	f.await("late", api.PhaseSucceeded, "")
	f.wantOperations(0)
	if s := f.get("kind").Status; s.Phase != api.PhasePending || s.CreatedOperationRef != nil {
		t.Errorf("got %+v", s)
	}
}
