package approval

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/sluice-gitops/sluice/api/supervisor/v1alpha1"
	"github.com/sluice-gitops/sluice/test/harness"
)

func (f *fixture) get(name string) *api.Recommendation {
	f.t.Helper()
	rec := &api.Recommendation{}
	must(f.t, f.c.Client.Get(f.t.Context(), client.ObjectKey{Namespace: f.namespace, Name: name}, rec))
	return rec
}

func (f *fixture) until(name, want string, test func(*api.RecommendationStatus) bool) *api.Recommendation {
	f.t.Helper()
	var rec *api.Recommendation
	harness.Eventually(f.t, func() error {
		if rec = f.get(name); !test(&rec.Status) {
			status, _ := json.Marshal(rec.Status) // It came from JSON.
			return fmt.Errorf("%s: want %s, got %s", name, want, status)
		}
		return nil
	})
	return rec
}

// await waits for a phase, with a reason that holds a phrase.
func (f *fixture) await(name string, phase api.Phase, reason string) *api.Recommendation {
	f.t.Helper()
	return f.until(name, string(phase)+" "+reason, func(s *api.RecommendationStatus) bool {
		return s.Phase == phase && strings.Contains(s.Reason, reason)
	})
}

// undecided waits until the controller has looked, and has not approved.
func (f *fixture) undecided(names ...string) {
	f.t.Helper()
	for _, name := range names {
		f.await(name, api.PhasePending, api.ReasonWaitingForApproval)
	}
}

// started waits for attempt n to run, and returns its operation.
func (f *fixture) started(name string, n int32) *unstructured.Unstructured {
	f.t.Helper()
	rec := f.until(name, fmt.Sprint("attempt ", n), func(s *api.RecommendationStatus) bool {
		return s.Phase == api.PhaseInProgress && s.Reason == api.ReasonStarted && s.FailedAttempt == n-1
	})
	operation := &unstructured.Unstructured{}
	must(f.t, operation.UnmarshalJSON(rec.Spec.Operation.Raw))
	must(f.t, f.c.Client.Get(f.t.Context(), client.ObjectKey{Namespace: f.namespace, Name: rec.Status.CreatedOperationRef.Name}, operation))
	return operation
}

// waitsUntil waits for a recommendation to say that it starts at an RFC 3339 time.
func (f *fixture) waitsUntil(name, start string) *api.Recommendation {
	f.t.Helper()
	return f.until(name, "a start at "+start, func(s *api.RecommendationStatus) bool {
		return s.Phase == api.PhaseWaiting && s.Reason == api.ReasonWaitingForWindow && s.NextWindowStart != nil && stamp(s.NextWindowStart.Time) == start
	})
}

// report does what an operation's own controller would.
func (f *fixture) report(operation *unstructured.Unstructured, state string) {
	f.t.Helper()
	must(f.t, f.c.Client.Patch(f.t.Context(), operation, mergePatch(f.t, "status: {state: "+state+"}")))
}

func (f *fixture) operations() []unstructured.Unstructured {
	f.t.Helper()
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion(opsVersion)
	list.SetKind(opsKind + "List")
	must(f.t, f.c.Client.List(f.t.Context(), list, client.InNamespace(f.namespace)))
	return list.Items
}

func (f *fixture) wantOperations(n int) {
	f.t.Helper()
	if got := f.operations(); len(got) != n {
		f.t.Fatalf("got %d operations, want %d: %v", len(got), n, got)
	}
}

// released waits until no operation has a finalizer.
func (f *fixture) released() {
	f.t.Helper()
	harness.Eventually(f.t, func() error {
		for _, operation := range f.operations() {
			if len(operation.GetFinalizers()) > 0 {
				return fmt.Errorf("%s still has %q", operation.GetName(), operation.GetFinalizers())
			}
		}
		return nil
	})
}

// awaitCondition waits for an object's condition to hold a phrase in "Status Reason: message", and returns the object.
func (f *fixture) awaitCondition(kind, name, conditionType, phrase string) *unstructured.Unstructured {
	f.t.Helper()
	object := f.ref(api.APIVersion, kind, name)
	harness.Eventually(f.t, func() error {
		must(f.t, f.c.Client.Get(f.t.Context(), client.ObjectKeyFromObject(object), object))
		var read struct {
			Status struct{ Conditions api.Conditions }
		}
		data, err := object.MarshalJSON()
		must(f.t, err)
		must(f.t, json.Unmarshal(data, &read))
		c := read.Status.Conditions.Get(conditionType)
		if got := fmt.Sprintf("%s %s: %s", c.Status, c.Reason, c.Message); !strings.Contains(got, phrase) {
			return fmt.Errorf("%s of %s %s: got %q, want %q", conditionType, kind, name, got, phrase)
		}
		return nil
	})
	return object
}

func wantStartBy(t *testing.T, operation *unstructured.Unstructured, want string) {
	t.Helper()
	if got := operation.GetAnnotations()[api.AnnotationStartBy]; got != want {
		t.Errorf("%s is to start by %q, want %q", operation.GetName(), got, want)
	}
}

func wantNotBefore(t *testing.T, operation *unstructured.Unstructured, earliest time.Time) {
	t.Helper()
	if got := operation.GetCreationTimestamp(); got.Time.Before(earliest) {
		t.Errorf("%s was created at %s, before %s", operation.GetName(), got, earliest)
	}
}
