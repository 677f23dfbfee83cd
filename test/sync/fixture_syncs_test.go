package sync

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configsync "github.com/sluice-gitops/sluice/api/configsync/v1beta1"
	kpt "github.com/sluice-gitops/sluice/api/kpt/v1alpha1"
	"github.com/sluice-gitops/sluice/test/harness/sources"
)

const (
	system = "config-management-system"
	policy = "configsync.gke.io/deletion-propagation-policy"
)

// repo is a Git repository, served over git://.
type repo struct {
	f      *fixture
	git    *sources.Repo
	server *sources.Server
	// head is the last commit.
	head string
}

// newRepo returns a repository with one commit.
func (f *fixture) newRepo(objects ...object) *repo {
	f.t.Helper()
	r := &repo{f: f, git: sources.NewRepo(f.t)}
	r.server = r.git.ServeDaemon()
	r.commitFiles(sources.Files{"README.md": "Manifests.\n"}, objects...)
	return r
}

// commit adds or changes objects, each in its own file.
func (r *repo) commit(objects ...object) string { return r.commitFiles(nil, objects...) }

// remove commits the removal of objects.
func (r *repo) remove(objects ...object) string { return r.commitFiles(without(objects...)) }

func without(objects ...object) sources.Files {
	files := sources.Files{}
	for _, o := range objects {
		files[o.file()] = sources.Deleted
	}
	return files
}

func (r *repo) commitFiles(files sources.Files, objects ...object) string {
	r.f.t.Helper()
	expanded := sources.Files{}
	for path, content := range files {
		expanded[r.f.expand(path)] = r.f.expand(content)
	}
	for _, o := range objects {
		expanded[r.f.expand(o.file())] = r.f.expand(o.yaml())
	}
	r.head = r.git.Commit(expanded)
	return r.head
}

// rootSync returns the manifest of a RootSync of the repository, with more fields of its spec.
func (r *repo) rootSync(name, more string) object {
	return object{
		apiVersion: "configsync.gke.io/v1beta1", kind: "RootSync", namespace: system, name: name,
		body: fmt.Sprintf("spec: {git: {repo: %q, branch: main, auth: none, period: 300ms}, %s}", r.server.URL, more),
	}
}

// repoSync is rootSync for a RepoSync in ~.
func (r *repo) repoSync(name, more string) object {
	o := r.rootSync(name, more).in("~")
	o.kind = "RepoSync"
	return o
}

func (o object) foreground() object { return o.annotated(policy, "Foreground") }

// grant returns the RoleBinding that gives a RepoSync a ClusterRole.
func grant(role string, repoSync object) object {
	return roleBinding(role, fmt.Sprintf("ns-reconciler-~-%s-%d", repoSync.name, len(repoSync.name)))
}

// syncing is a Sync in the cluster.
type syncing struct {
	object
	f *fixture
}

// create applies a Sync, and deletes it when the test ends.
func (f *fixture) create(o object) syncing {
	f.t.Helper()
	f.apply(o)
	return f.follow(o)
}

// follow is create for a Sync that another has made.
func (f *fixture) follow(o object) syncing {
	f.t.Cleanup(func() {
		orphan := client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"annotations": null}}`))
		must(f.t, client.IgnoreNotFound(f.kube.Client.Patch(context.Background(), f.decode(o), orphan)))
		must(f.t, client.IgnoreNotFound(f.kube.Client.Delete(context.Background(), f.decode(o))))
		f.wait(gone, o)
	})
	return syncing{o, f}
}

func (s syncing) key() client.ObjectKey {
	return client.ObjectKey{Namespace: s.f.expand(s.namespace), Name: s.f.expand(s.name)}
}

// until waits for a status of the current generation that passes the check, and returns it.
func (s syncing) until(check func(*configsync.Status) error) *configsync.Status {
	s.f.t.Helper()
	stored := configsync.Identity{Kind: s.kind}.New()
	s.f.eventually(func() error {
		stored = configsync.Identity{Kind: s.kind}.New()
		if err := s.f.kube.Client.Get(s.f.t.Context(), s.key(), stored); err != nil {
			return err
		}
		status := stored.SyncStatus()
		err := same("observedGeneration", status.ObservedGeneration, stored.GetGeneration())
		if err == nil {
			err = check(status)
		}
		if err != nil {
			return fmt.Errorf("%s: %w\n%s", s, err, s.describe(status))
		}
		return nil
	})
	return stored.SyncStatus()
}

// describe writes a status as lines, such as "Stalled=True/Validation: …", "source: KNV2004: …" and "Deletion of Secret a: …".
func (s syncing) describe(status *configsync.Status) string {
	var text strings.Builder
	for _, c := range status.Conditions {
		fmt.Fprintf(&text, "%s=%s/%s: %s\n", c.Type, c.Status, c.Reason, c.Message)
		for _, e := range c.Errors {
			fmt.Fprintf(&text, "%s: %s\n", c.Type, e.ErrorMessage)
		}
	}
	for name, stage := range map[string]configsync.Stage{"source": status.Source, "rendering": status.Rendering, "sync": status.Sync} {
		for _, e := range stage.Errors {
			fmt.Fprintf(&text, "%s: %s\n", name, e.ErrorMessage)
		}
	}
	for _, w := range status.Waiting {
		fmt.Fprintf(&text, "%s of %s %s: %s [%s]\n", w.For, w.GVK.Kind, w.Name, w.Message, w.Command)
	}
	return s.f.fold(text.String())
}

// shows waits until the status, as describe writes it, has every part.
func (s syncing) shows(parts ...string) *configsync.Status {
	s.f.t.Helper()
	status := s.until(func(status *configsync.Status) error { return holds(s.describe(status), parts...) })
	s.f.t.Log(s.describe(status))
	return status
}

// synced waits until the commit is synced, and the Sync has no errors.
func (s syncing) synced(commit string) *configsync.Status {
	s.f.t.Helper()
	return s.until(func(status *configsync.Status) error {
		if text := s.describe(status); strings.Contains(text, "KNV") || !strings.Contains(text, "Syncing=False/Sync: Sync Completed") {
			return fmt.Errorf("not completed without errors")
		}
		return same("lastSyncedCommit", status.LastSyncedCommit, commit)
	})
}

func (s syncing) group() *kpt.ResourceGroup {
	s.f.t.Helper()
	group := &kpt.ResourceGroup{}
	must(s.f.t, s.f.kube.Client.Get(s.f.t.Context(), s.key(), group))
	return group
}

// lists fails unless the inventory holds exactly these objects.
func (s syncing) lists(objects ...object) error {
	var got, want []string
	for _, entry := range s.group().Spec.Resources {
		got = append(got, s.f.fold(entry.Kind+" "+entry.Name))
	}
	for _, o := range objects {
		want = append(want, o.String())
	}
	slices.Sort(got)
	slices.Sort(want)
	return same("the inventory", fmt.Sprint(got), fmt.Sprint(want))
}

// entry returns an object's status in the inventory, as in "Current Apply Succeeded Succeeded".
func (s syncing) entry(o object) string {
	for _, e := range s.group().Status.ResourceStatuses {
		if e.Kind == o.kind && e.Name == s.f.expand(o.name) {
			return fmt.Sprint(e.Status, " ", e.Strategy, " ", e.Actuation, " ", e.Reconcile)
		}
	}
	return ""
}

// belongings returns the ResourceGroup and the ServiceAccount of a RootSync.
func (s syncing) belongings() []object {
	return []object{
		{apiVersion: "kpt.dev/v1alpha1", kind: "ResourceGroup", namespace: system, name: s.name},
		{apiVersion: "v1", kind: "ServiceAccount", namespace: system, name: "root-reconciler-" + s.name},
	}
}

// removeByForce takes the finalizers off a RootSync whose teardown has stalled, as an impatient administrator would.
func (s syncing) removeByForce() {
	s.f.t.Helper()
	s.f.patch(s.object, "metadata: {annotations: {"+policy+": undecided}}")
	s.f.delete(s.object)
	s.f.unstick(s.object)
	s.f.wait(gone, s.belongings()...)
}
