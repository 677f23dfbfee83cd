package sync

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sluice-gitops/sluice/test/harness/kube"
)

func TestARepoSyncHasOnlyTheRightsThatItIsGranted(t *testing.T) {
	f := newFixture(t)
	a := configMap("a")
	r := f.newRepo(a.in(""))
	s := f.create(r.repoSync("topics", ""))
	s.shows("sync: KNV2013", `User "system:serviceaccount:config-management-system:ns-reconciler-~-topics-6" cannot list`)
	must(t, errors.Join(f.are(gone, a), s.lists()))

	f.apply(grant("view", s.object))
	s.shows("KNV2013", "cannot patch")
	f.delete(grant("view", s.object))
	f.apply(grant("edit", s.object))
	s.synced(r.head)
	must(t, f.managedBy("~_topics", a))

	// A kind that it has no right to leaves nothing in the inventory that could never be pruned.
	binding := roleBinding("view", "someone")
	r.commit(binding)
	s.shows("KNV2013: rolebinding-someone.yaml")
	s.synced(r.remove(binding))
	f.want(gone, binding)
}

func TestARootSyncHasTheRolesThatItNames(t *testing.T) {
	f := newFixture(t)
	bindings := func() string {
		return f.kubectl("get clusterrolebindings,rolebindings -A -l configsync.gke.io/sync-name=~ -o jsonpath={range.items[*]}{.metadata.namespace}/{.roleRef.name},{end}")
	}
	f.apply(namespace("~-other"))
	r := f.newRepo(configMap("a"))
	s := f.create(r.rootSync("~", ""))
	s.synced(r.head)
	must(t, same("bindings", bindings(), "/cluster-admin,"))

	f.patch(s.object, `spec: {override: {roleRefs: [{kind: ClusterRole, name: edit, namespace: "~"}]}}`)
	s.synced(r.head)
	must(t, same("bindings", bindings(), "~/edit,"))
	r.commit(configMap("b"), configMap("c").in("~-other"))
	s.shows("KNV2013: configmap-c.yaml", "cannot list")
	must(t, errors.Join(f.are(alive, configMap("b")), f.are(gone, configMap("c").in("~-other"))))
	s.synced(r.remove(configMap("c")))

	// Its rights do not outlive it, even when it is removed by force.
	s.removeByForce()
	must(t, same("bindings", bindings(), ""))
}

func TestTwoSyncsNeverShareAServiceAccount(t *testing.T) {
	f := newFixture(t)
	f.apply(namespace("~-b-1"))
	r := f.newRepo()
	f.create(r.repoSync("b", "")).synced(r.head)
	f.create(r.repoSync("repo-sync", "").in("~-b-1")).shows("Stalled=True", "the ServiceAccount ns-reconciler-~-b-1 belongs to RepoSync ~/b")
}

func TestConflicts(t *testing.T) {
	f := newFixture(t)
	shared := configMap("shared")
	start := func(kind func(*repo, string, string) object, name, value string) (*repo, syncing) {
		r := f.newRepo(shared.with("data: {v: "+value+"}"), configMap(value))
		manifest := kind(r, name, "")
		f.apply(grant("edit", manifest))
		return r, f.create(manifest)
	}
	r, first := start((*repo).repoSync, "a", "first")
	first.synced(r.head)
	uid := string(f.read(shared).GetUID())
	_, second := start((*repo).repoSync, "b", "second")
	second.shows("KNV1060", "RepoSync ~/a manages it")
	must(t, errors.Join(f.has(shared, "first", "data", "v"), f.are(alive, configMap("second"))))

	// A RootSync takes from a RepoSync, which then cannot prune the object.
	rootRepo, root := start((*repo).rootSync, "~-1", "third")
	root.synced(rootRepo.head)
	first.shows("KNV1060", "RootSync "+system+"/~-1 manages it")
	first.synced(r.remove(shared))
	must(t, f.has(shared, "third", "data", "v"))

	rivalRepo, rival := start((*repo).rootSync, "~-2", "fourth")
	rival.shows("KNV1060", "~-1 manages it")
	root.shows("KNV1060", "~-2 declares it too")
	must(t, f.has(shared, "third", "data", "v"))

	// Dropping it from one source hands it over.
	root.synced(rootRepo.remove(shared))
	rival.synced(rivalRepo.head)
	must(t, errors.Join(f.has(shared, "fourth", "data", "v"), f.has(shared, uid, "metadata", "uid")))
}

func TestOfTwoSyncsThatAdoptAnObjectTheSlowerLeavesIt(t *testing.T) {
	f := newFixture(t)
	shared := configMap("shared")
	f.apply(shared.with("data: {v: nobody}"))

	// The RepoSync has seen that nobody manages the object, and its write is on the way.
	var first atomic.Bool
	sending, proceed := make(chan struct{}), make(chan struct{})
	release := sync.OnceFunc(func() { close(proceed) })
	defer release()
	defer f.api.Intercept(kube.Request{Verb: "patch", Namespace: f.namespace, Name: "shared"}, func(kube.Request) int {
		if first.CompareAndSwap(false, true) {
			close(sending)
			<-proceed
		}
		return 0
	})()
	manifest := f.newRepo(shared.with("data: {v: slower}")).repoSync("a", "")
	f.apply(grant("edit", manifest))
	slower := f.create(manifest)
	<-sending

	r := f.newRepo(shared.with("data: {v: quicker}"))
	f.create(r.rootSync("~", "")).synced(r.head)
	taken := f.read(shared).GetResourceVersion()
	release()
	slower.shows("KNV1060", "RootSync "+system+"/~ manages it")
	must(t, errors.Join(f.has(shared, "quicker", "data", "v"), f.has(shared, taken, "metadata", "resourceVersion")))
}
