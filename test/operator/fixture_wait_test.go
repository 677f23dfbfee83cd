package operator

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/test/harness"
)

// stored is what all of sluice's kinds have in common.
type stored struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            api.CommonStatus `json:"status"`
}

func (f *fixture) tryRead(m manifest) (stored, error) {
	var s stored
	u := f.stub(m)
	if err := f.kube.Client.Get(f.t.Context(), f.key(m), u); err != nil {
		return s, err
	}
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &s)
	return s, err
}

// read returns an object, which must exist.
func (f *fixture) read(m manifest) stored {
	f.t.Helper()
	s, err := f.tryRead(m)
	must(f.t, err)
	return s
}

func (f *fixture) eventually(check func() error) {
	f.t.Helper()
	harness.Eventually(f.t, check)
}

// waitFor waits for a condition of the current generation, written as "Ready=False" or
// "Ready=False/Blocked", whose message holds every part. It returns the object at that time.
func (f *fixture) waitFor(m manifest, condition string, parts ...string) stored {
	f.t.Helper()
	name, _, _ := strings.Cut(condition, "=")
	var s stored
	f.eventually(func() (err error) {
		if s, err = f.tryRead(m); err != nil {
			return err
		}
		c := meta.FindStatusCondition(s.Status.Conditions, name)
		if c == nil || c.ObservedGeneration != s.Generation {
			return fmt.Errorf("%s has no %s for generation %d: %+v", m, name, s.Generation, s.Status)
		}
		got, message := fmt.Sprintf("%s=%s/%s", name, c.Status, c.Reason), f.fold(c.Message)
		if !strings.HasPrefix(got+"/", condition+"/") {
			return fmt.Errorf("%s is %s, want %s: %s", m, got, condition, message)
		}
		if err := holds(message, parts...); err != nil {
			return fmt.Errorf("%s is %s, but %w", m, got, err)
		}
		if c.Reason != "Synced" {
			f.t.Logf("%s: %s: %s", m, got, message)
		}
		return nil
	})
	return s
}

func (f *fixture) waitReady(manifests ...manifest) {
	f.t.Helper()
	for _, m := range manifests {
		f.waitFor(m, "Ready=True")
	}
}

// converge applies manifests, and waits until they are Ready.
func (f *fixture) converge(manifests ...manifest) {
	f.t.Helper()
	f.apply(manifests...)
	f.waitReady(manifests...)
}

func (f *fixture) waitGone(manifests ...manifest) {
	f.t.Helper()
	for _, m := range manifests {
		f.eventually(func() error {
			s, err := f.tryRead(m)
			if apierrors.IsNotFound(err) {
				return nil
			}
			return errors.Join(err, fmt.Errorf("%s still exists: %+v", m, s.Status))
		})
	}
}

// events returns those of an object, also of one that is gone, as "Warning Blocked: message".
func (f *fixture) events(m manifest) []string {
	f.t.Helper()
	var list corev1.EventList
	must(f.t, f.kube.Client.List(f.t.Context(), &list, client.InNamespace(f.key(m).Namespace),
		client.MatchingFields{"involvedObject.kind": m.kind, "involvedObject.name": f.key(m).Name}))
	return mapped(list.Items, func(e corev1.Event) string { return f.fold(e.Type + " " + e.Reason + ": " + e.Message) })
}

// waitEvent waits for an event, written as "Warning Blocked", whose message holds every part.
func (f *fixture) waitEvent(m manifest, event string, parts ...string) {
	f.t.Helper()
	f.eventually(func() error {
		events := f.events(m)
		i := slices.IndexFunc(events, func(e string) bool { return strings.HasPrefix(e, event+": ") && holds(e, parts...) == nil })
		if i < 0 {
			return fmt.Errorf("%s has no event %s with %q, but:\n%s", m, event, parts, strings.Join(events, "\n"))
		}
		f.t.Logf("%s: %s", m, events[i])
		return nil
	})
}

// passes counts the finished passes over the KafkaCluster "test", and the resyncs among them.
func (f *fixture) passes() (all, resyncs int) {
	for line := range strings.Lines(f.operator.Log()) {
		var record struct {
			Msg, Cluster string
			Resync       bool
		}
		if json.Unmarshal([]byte(line), &record) == nil && record.Msg == "pass" && record.Cluster == f.namespace+"/test" {
			if all++; record.Resync {
				resyncs++
			}
		}
	}
	return all, resyncs
}

// waitResyncs waits for n whole resyncs that begin after the call. It needs resyncOften.
func (f *fixture) waitResyncs(n int) {
	f.t.Helper()
	_, before := f.passes()
	f.eventually(func() error {
		if _, now := f.passes(); now <= before+n { // one may have been under way
			return fmt.Errorf("%d resyncs ended, want %d", now-before, n+1)
		}
		return nil
	})
}

// settle waits until the operator has seen these objects as they are now, and has then compared
// everything with Kafka. What it has not done by then, it will not do. It needs resyncOften.
func (f *fixture) settle(manifests ...manifest) {
	f.t.Helper()
	// The operator writes only to a version that it has seen, and resyncs refresh lastCheckedTime.
	for i, before := range mapped(manifests, f.read) {
		f.eventually(func() error {
			if f.read(manifests[i]).ResourceVersion == before.ResourceVersion {
				return fmt.Errorf("the operator has not written to %s", manifests[i])
			}
			return nil
		})
	}
	f.waitResyncs(1)
}
