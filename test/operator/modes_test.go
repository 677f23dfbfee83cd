package operator

import (
	"testing"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
)

func mode(m api.Mode) string { return "reconciliation: {mode: " + string(m) + "}" }

func TestReportOnlyModesNeverChangeKafka(t *testing.T) {
	t.Parallel()
	for m, want := range map[api.Mode]struct {
		ready, event string
		phase        api.Phase
	}{
		api.DetectOnly:  {"Ready=False/DriftDetected", "Warning DriftDetected", api.PhaseDrifted},
		api.ObserveOnly: {"Ready=True/DriftDetected", "Normal DriftDetected", api.PhaseReady},
	} {
		t.Run(string(m), func(t *testing.T) {
			e := newEstate(t, resyncOften)
			byHand := e.givenDrift()
			e.topic = e.topic.with("deletionPolicy: Delete, prune: true")
			all := mapped(append(e.allWith(mode(m)), topic("~missing", "partitions: 1, "+mode(m))), func(r manifest) manifest {
				return r.marked(api.AnnotationAllowDelete, api.AnnotationAllowDestructive)
			})
			e.apply(all...)
			for _, r := range all {
				s := e.waitFor(r, want.ready, string(m))
				wantSame(t, r.String()+"'s phase", s.Status.Phase, want.phase)
				e.waitFor(r, "DriftDetected=True")
				e.waitEvent(r, want.event)
			}
			wantSame(t, "drifted fields", e.read(e.quota).Status.Drift, &api.Drift{Detected: true, Fields: []string{"producerByteRate"}})
			e.settle(all...)

			e.remove(all...)
			e.waitGone(all...)
			e.wantUntouched()
			e.wantKafka(byHand...)
		})
	}
}

func TestDetectOnlyFollowsKafkaAndEnforceTakesOver(t *testing.T) {
	e := newEstate(t, resyncOften)
	e.converge(e.all()...)
	e.converge(e.allWith(mode(api.DetectOnly))...)

	e.admin.SetConfig(e.expand("~orders"), "retention.ms", "1000")
	e.mds.Bind(e.expand("kafka DeveloperRead User:~app on Group:LITERAL:~extra"))
	s := e.waitFor(e.topic, "Ready=False/DriftDetected", "retention.ms", "1000", "600000")
	wantSame(t, "drift", s.Status.Drift, &api.Drift{Detected: true, Fields: []string{"retention.ms"}})
	e.waitFor(e.topic, "TopicAccessSynced=True")
	e.waitFor(e.binding, "Ready=False/DriftDetected", "~extra")
	e.admin.SetConfig(e.expand("~orders"), "retention.ms", "600000")
	wantSame(t, "drift", e.waitFor(e.topic, "Ready=True").Status.Drift, &api.Drift{})

	e.admin.DeleteACLs(e.expand(auditACL))
	e.waitFor(e.policy, "Ready=False/DriftDetected", "User:~audit")
	e.converge(e.policy, e.binding.with("prune: true"))
	e.wantKafka(wholeEstate...)
}

func TestASharedACLIsAppliedOnlyByWhoEnforcesIt(t *testing.T) {
	f := newFixture(t)
	watcher := grants("~watcher", "Read").with(mode(api.DetectOnly))
	f.apply(watcher)
	f.waitFor(watcher, "Ready=False/DriftDetected")

	f.converge(grants("~enforcer", "Read"))
	if s := f.waitFor(watcher, "Ready=True"); s.Status.LastAppliedTime != nil {
		t.Error("a DetectOnly resource says that it applied something")
	}
	f.wantACLs(granted("Read")...)
}
