package sync

import (
	"errors"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/sluice-gitops/sluice/test/harness/kube"
)

// The fixture was written by the first release. It is never regenerated.
func TestAReleasedInventoryIsPrunedFrom(t *testing.T) {
	f := newSoleFixture(t)
	f.operator.Kill()
	f.namespace = "released"
	f.kubectl("create namespace ~")

	// While no controller ran, the sources dropped all but one object each.
	kept, teamKept, bystander, detached := configMap("kept").with("data: {v: two}"), configMap("team-kept"), configMap("bystander"), configMap("detached")
	repos := map[string]*repo{"RootSync": f.newRepo(kept), "RepoSync": f.newRepo(teamKept)}
	for _, released := range kube.Released(t, "inventory-1.yaml") {
		if r := repos[released.GetKind()]; r != nil {
			must(t, unstructured.SetNestedField(released.Object, r.server.URL, "spec", "git", "repo"))
		}
		f.kube.Restore(t, released)
	}
	dropped := []object{configMap("base"), configMap("top"), configMap("team-dropped"), {apiVersion: rbac + "/v1", kind: "ClusterRole", name: "released-reader"}}
	f.want(alive, dropped...)
	uid := f.read(kept).GetUID()

	f.start()
	root, team := f.follow(repos["RootSync"].rootSync("~", "")), f.follow(repos["RepoSync"].repoSync("team", ""))
	root.synced(repos["RootSync"].head)
	team.synced(repos["RepoSync"].head)
	f.wait(gone, dropped...)
	f.eventually(func() error {
		return errors.Join(root.lists(kept), team.lists(teamKept), f.managedBy("", detached, bystander))
	})
	must(t, errors.Join(same("the UID", f.read(kept).GetUID(), uid), f.has(kept, "two", "data", "v"), f.has(kept, "", "data", "old")))

	// The RootSync's policy is Foreground, and the RepoSync has none.
	f.delete(root.object)
	f.delete(team.object)
	f.wait(gone, append(root.belongings(), root.object, team.object, kept)...)
	must(t, f.managedBy("", teamKept, detached, bystander))
}
