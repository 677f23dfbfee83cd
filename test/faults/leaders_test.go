package faults

import (
	"errors"
	"strings"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/sluice-gitops/sluice/test/harness/kube"
)

func TestTheLeaderHandsOverInMidPass(t *testing.T) {
	t.Parallel()
	eachRound(t, func(r round) {
		changeLeader(r, func(d *deployment, leader, _ replica) { d.must(leader.Stop()) })
	})
}

func TestTheLeaderIsKilledInMidPass(t *testing.T) {
	t.Parallel()
	eachRound(t, func(r round) {
		changeLeader(r, func(d *deployment, leader, follower replica) {
			leader.Kill()
			d.wantStandingBy(follower, follower.api.Count(leaseReads)+1)
			lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: d.namespace, Name: "sluice-operator"}}
			// In place of an hour's wait. The follower reads the duration from the lease.
			d.must(d.kube.Client.Patch(d.Context(), lease, client.RawPatch(types.MergePatchType, []byte(`{"spec": {"leaseDurationSeconds": 1}}`))))
		})
	})
}

var leaseReads = kube.Request{Verb: "get", Resource: "leases"}

// changeLeader has a follower finish the edit that the leader was in the middle of.
func changeLeader(r round, end func(d *deployment, leader, follower replica)) {
	d := newDeployment(r)
	d.allowLease()
	// No load makes a leader lose so long a lease, and no test would wait for its end.
	flags := []string{"--leader-elect", "--leader-election-namespace=" + d.namespace, "--leader-election-lease-duration=1h"}
	leader := d.start(flags...)
	d.connect(d.proxy.Bootstrap())
	follower := d.start(flags...)

	pause := d.pauseAnywhere()
	d.begin()
	pause.await()
	d.wantStandingBy(follower, 1)
	end(d, leader, follower)
	pause.lose()
	d.conclude()

	if writes := follower.api.Writes(); len(writes) == 0 || writes[0].Resource != "leases" || !usedKafka(follower) {
		r.Errorf("want the follower to take the lease, and then to work; it wrote %v", writes)
	}
}

// usedKafka goes by the log, since both operators reach Kafka at one address.
func usedKafka(operator replica) bool { return strings.Contains(operator.Log(), `"Kafka request"`) }

// wantStandingBy checks that a follower has done nothing by the time that it has read the lease so often.
func (d *deployment) wantStandingBy(follower replica, reads int) {
	d.Helper()
	d.eventually(func() error {
		if follower.api.Count(leaseReads) < reads {
			return errors.New("the follower does not watch the lease")
		}
		return nil
	})
	if writes := follower.api.Writes(); len(writes) > 0 || usedKafka(follower) {
		d.Fatalf("the follower has worked before it leads; in Kubernetes it wrote %v", writes)
	}
}

// allowLease lets each test have a lease in its own namespace.
func (d *deployment) allowLease() {
	name := metav1.ObjectMeta{Namespace: d.namespace, Name: "lease"}
	d.must(d.kube.Client.Create(d.Context(), &rbacv1.Role{ObjectMeta: name, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{coordinationv1.GroupName}, Resources: []string{"leases"}, Verbs: []string{"create", "get", "update"}},
	}}))
	d.must(d.kube.Client.Create(d.Context(), &rbacv1.RoleBinding{
		ObjectMeta: name, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: name.Name},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: kube.OperatorNamespace, Name: kube.OperatorAccount}},
	}))
}
