package operator

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	ops "github.com/sluice-gitops/sluice/api/ops/v1alpha1"
	supervisor "github.com/sluice-gitops/sluice/api/supervisor/v1alpha1"
	"github.com/sluice-gitops/sluice/test/harness/kube"
)

const (
	required = "safety: {approvals: Required}"
	// retryAtOnce takes the wait out of a Recommendation's further attempts.
	retryAtOnce = "--retry-backoff=0"

	increase = "IncreasePartitions"
	deletion = ops.TypeDeleteResource
)

// recommendation is a Recommendation as it was read, with the request that it holds.
type recommendation struct {
	*supervisor.Recommendation
	request ops.RequestSpec
}

func (r recommendation) manifest() manifest {
	return object(supervisor.APIVersion, supervisor.KindRecommendation, r.Name, "").in(r.Namespace)
}

// state is the phase and the reason, as in "Waiting/WaitingForMaintenanceWindow".
func (r recommendation) state() string { return string(r.Status.Phase) + "/" + r.Status.Reason }

// recommendations returns all that target a resource, also one that is gone.
func (f *fixture) recommendations(m manifest) []recommendation {
	f.t.Helper()
	var list supervisor.RecommendationList
	must(f.t, f.kube.Client.List(f.t.Context(), &list, client.InNamespace(f.key(m).Namespace)))
	var found []recommendation
	for _, rec := range list.Items {
		if rec.Spec.Target.Kind == m.kind && rec.Spec.Target.Name == f.key(m).Name {
			var request ops.KafkaOpsRequest
			must(f.t, json.Unmarshal(rec.Spec.Operation.Raw, &request))
			found = append(found, recommendation{&rec, request.Spec})
		}
	}
	return found
}

// waitProposed waits until the present generation of a resource records a Recommendation of a type, other than the earlier ones.
func (f *fixture) waitProposed(m manifest, typ string, earlier ...recommendation) (found recommendation) {
	f.t.Helper()
	f.eventually(func() error {
		s := f.read(m)
		for _, found = range f.recommendations(m) {
			record := api.Proposal{Type: typ, Name: found.Name, UID: string(found.UID), Digest: found.request.Digest}
			if s.Status.ObservedGeneration == s.Generation && slices.Contains(s.Status.Recommendations, record) &&
				!slices.ContainsFunc(earlier, func(r recommendation) bool { return r.UID == found.UID }) {
				return nil
			}
		}
		return fmt.Errorf("%s records no new Recommendation of type %s: %+v", m, typ, s.Status)
	})
	f.t.Logf("%s: %s", f.fold(found.Name), f.fold(found.Spec.Description))
	return found
}

func (f *fixture) wantNoRecommendation(manifests ...manifest) {
	f.t.Helper()
	for _, m := range manifests {
		wantSame(f.t, "Recommendations of "+m.String(), mapped(f.recommendations(m), func(r recommendation) string { return r.Spec.Description }), nil)
	}
}

func (f *fixture) reread(r recommendation) recommendation {
	f.t.Helper()
	return recommendation{get[supervisor.Recommendation](f, r.manifest()), r.request}
}

// waitState waits for a phase, written as "Succeeded" or "Skipped/RecommendationOutdated".
func (f *fixture) waitState(r recommendation, state string) recommendation {
	f.t.Helper()
	f.eventually(func() error {
		if r = f.reread(r); !strings.HasPrefix(r.state()+"/", state+"/") {
			return fmt.Errorf("%s is %s, want %s; requests: %v", r.Name, r.state(), state, f.requestStates(r))
		}
		return nil
	})
	return r
}

func (f *fixture) waitOutdated(r recommendation) {
	f.t.Helper()
	f.waitState(r, "Skipped/"+supervisor.ReasonOutdated)
}

// requests returns the attempts of a Recommendation, in order.
func (f *fixture) requests(r recommendation) []ops.KafkaOpsRequest {
	f.t.Helper()
	var list ops.KafkaOpsRequestList
	must(f.t, f.kube.Client.List(f.t.Context(), &list, client.InNamespace(r.Namespace)))
	list.Items = slices.DeleteFunc(list.Items, func(request ops.KafkaOpsRequest) bool {
		return request.Annotations[supervisor.AnnotationRecommendation] != r.Name
	})
	slices.SortFunc(list.Items, func(a, b ops.KafkaOpsRequest) int { return cmp.Compare(a.Name, b.Name) })
	return list.Items
}

func (f *fixture) requestStates(r recommendation) []string {
	f.t.Helper()
	return mapped(f.requests(r), func(request ops.KafkaOpsRequest) string {
		return f.fold(string(request.Status.Phase) + ": " + request.Status.Message)
	})
}

// waitRequest waits for an attempt in a phase, whose message holds every part.
func (f *fixture) waitRequest(r recommendation, phase ops.Phase, parts ...string) {
	f.t.Helper()
	f.eventually(func() error {
		states := f.requestStates(r)
		if !slices.ContainsFunc(states, func(s string) bool { return strings.HasPrefix(s, string(phase)+":") && holds(s, parts...) == nil }) {
			return fmt.Errorf("%s has no request that is %s with %q, but %q", r.Name, phase, parts, states)
		}
		return nil
	})
}

// decide patches a Recommendation's status with the inside of a JSON object.
func (f *fixture) decide(r recommendation, status string) {
	f.t.Helper()
	must(f.t, f.kube.Client.Status().Patch(f.t.Context(), f.stub(r.manifest()), client.RawPatch(types.MergePatchType, []byte(`{"status": {`+status+`}}`))))
}

// approve approves for now.
func (f *fixture) approve(r recommendation) {
	f.t.Helper()
	f.decide(r, `"approvalStatus": "Approved", "approvedWindow": {"window": "Immediate", "dates": null}`)
}

// approveBetween approves for a period, given from now.
func (f *fixture) approveBetween(r recommendation, start, end time.Duration) {
	f.t.Helper()
	f.decide(r, `"approvalStatus": "Approved", "approvedWindow": {"window": "SpecificDates", "dates": `+dates(start, end)+`}`)
}

func dates(start, end time.Duration) string {
	at := func(d time.Duration) string { return time.Now().Add(d).UTC().Format(time.RFC3339) }
	return fmt.Sprintf(`[{"start": %q, "end": %q}]`, at(start), at(end))
}

// nights returns the default window: open, or shut until tomorrow.
func nights(open bool) manifest {
	start := 24 * time.Hour
	if open {
		start = -time.Hour
	}
	return object(supervisor.APIVersion, supervisor.KindMaintenanceWindow, "nights", "spec: {isDefault: true, dates: "+dates(start, 48*time.Hour)+"}")
}

// routine returns a policy that approves, inside nights, all that it may for topics and access policies.
func routine() manifest {
	return object(supervisor.APIVersion, "ApprovalPolicy", "routine", fmt.Sprintf(
		"maintenanceWindowRef: {name: nights}\ntargets: [{group: %[1]s, kind: KafkaTopic}, {group: %[1]s, kind: KafkaAccessPolicy}]", api.Group))
}

// person returns the kubeconfig of a user who has one of the chart's roles in the namespace.
func (f *fixture) person(role string) (kubeconfig string) {
	f.t.Helper()
	f.kube.Kubectl(f.t, "", "create", "rolebinding", role, "-n", f.namespace, "--clusterrole", kube.Release+"-"+role, "--user", role)
	kubeconfig = f.kube.UserKubeconfig(f.t, role)
	c := kube.ClientFor(f.t, kubeconfig)
	f.eventually(func() error {
		return c.List(f.t.Context(), &supervisor.RecommendationList{}, client.InNamespace(f.namespace))
	})
	return kubeconfig
}

// as returns the fixture with another's rights in Kubernetes.
func (f *fixture) as(kubeconfig string) *fixture {
	other, cluster := *f, *f.kube
	cluster.Client, other.kube = kube.ClientFor(f.t, kubeconfig), &cluster
	return &other
}

func ordersWith(partitions int) manifest {
	return topic("~orders", fmt.Sprintf("partitions: %d", partitions))
}

// newGrowth returns a fixture in which ~orders waits to grow from 1 to 2 partitions.
func newGrowth(t *testing.T, flags ...string) (*fixture, recommendation) {
	t.Helper()
	f := newFixture(t, flags...)
	f.converge(ordersWith(1))
	f.proxy.Reset()
	f.apply(ordersWith(2))
	return f, f.waitProposed(ordersWith(2), increase)
}

func (f *fixture) wantPartitions(want int) {
	f.t.Helper()
	wantSame(f.t, "partitions", f.admin.Topic(f.expand("~orders")).Partitions, want)
}
