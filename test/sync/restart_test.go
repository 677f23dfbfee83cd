package sync

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/sluice-gitops/sluice/test/harness/kube"
)

func configMaps(prefix string, n int) (objects []object) {
	for i := range n {
		objects = append(objects, configMap(fmt.Sprint(prefix, i)))
	}
	return objects
}

// crashAt kills the controller when it sends a request, which never arrives.
func (f *fixture) crashAt(request kube.Request, trigger func()) {
	f.t.Helper()
	f.api.Reset()
	release, mend := f.api.Hold(request), f.api.Fail(request, http.StatusServiceUnavailable)
	trigger()
	f.eventually(func() error { return same("sent", f.api.Count(request) > 0, true) })
	f.operator.Kill()
	release()
	mend()
}

func TestARestartLosesNoInventoryEntry(t *testing.T) {
	f := newSoleFixture(t)
	base := configMap("base")
	top := configMap("top").after(base)
	r := f.newRepo(base, top)
	s := f.create(r.rootSync("~", ""))
	s.synced(r.head)

	// The commit that it was applying is gone from the source by the time it is back.
	added := configMaps("added", 20)
	last := configMap("last").after(added...)
	f.crashAt(kube.Request{Verb: "patch", Name: "last"}, func() { r.commit(append(added, last)...) })
	must(t, errors.Join(f.are(alive, added...), s.lists(slices.Concat(added, []object{base, top, last})...)))
	r.remove(append(added, last)...)
	f.start()
	s.synced(r.head)
	must(t, errors.Join(f.are(gone, added...), s.lists(base, top)))

	// The policy counts although the controller never saw it before the deletion, and the source is not needed.
	f.operator.Kill()
	r.server.SetDown(true)
	f.patch(s.object, "metadata: {annotations: {"+policy+": Foreground}}")
	f.delete(s.object)
	f.crashAt(kube.Request{Verb: "delete", Name: "base"}, func() { f.start() })
	must(t, errors.Join(f.are(gone, top), f.are(alive, base), holds(fmt.Sprint(s.group().Spec.Resources), "base")))
	f.crashAt(kube.Request{Verb: "delete", Resource: "serviceaccounts"}, func() { f.start() })
	f.want(gone, base)
	f.start("--leader-elect", "--leader-election-namespace="+system)
	f.wait(gone, append(s.belongings(), s.object)...)
}

func TestRequestsGrowWithChanges(t *testing.T) {
	f := newSoleFixture(t)
	objects := append(configMaps("c", 100), secret("login", "a: b"))
	r := f.newRepo(objects...)
	s := f.create(r.rootSync("~", ""))
	s.synced(r.head)
	requests := func(verb string) int { return f.api.Count(kube.Request{Verb: verb, Resource: "configmaps"}) }
	must(t, errors.Join(same("patches", requests("patch"), 100), same("gets", requests("get"), 0), same("lists", requests("list"), 2)))

	polls := func(n int) {
		r.server.Take()
		f.eventually(func() error {
			n -= r.server.Take().Listings
			return same("polled", n <= 0, true)
		})
	}
	f.api.Reset()
	polls(4)
	must(t, same("writes at rest", fmt.Sprint(f.api.Writes()), "[]"))

	s.synced(r.commit(objects[7].with("data: {v: two}")))
	must(t, errors.Join(
		same("requests for one change", requests(""), 1),
		same("writes of the inventory's entries", f.api.Count(kube.Request{Verb: "update", Resource: "resourcegroups"}), 0),
	))

	// After a restart, only what has drifted meanwhile is patched.
	f.operator.Kill()
	f.patch(objects[3], "data: {v: drifted}")
	f.api.Reset()
	f.start()
	f.eventually(func() error { return f.has(objects[3], "one", "data", "v") })
	polls(4)
	must(t, same("writes after a restart", f.fold(fmt.Sprint(f.api.Writes())), "[{patch configmaps ~ c3}]"))

	// Nothing is applied that the inventory does not list.
	mend := f.api.Fail(kube.Request{Verb: "update", Resource: "resourcegroups"}, http.StatusServiceUnavailable)
	r.commit(configMap("new"))
	s.shows("writing the ResourceGroup failed")
	f.want(gone, configMap("new"))
	mend()
	s.synced(r.head)
}

func TestASlowSourceHoldsUpNoOtherSync(t *testing.T) {
	f := newSoleFixture(t)
	f.restart("--max-concurrent-reconciles=1")
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer silent.Close()
	r := f.newRepo(configMap("a"))
	slow := r.rootSync("~-slow", "")
	s := f.create(slow.with(strings.Replace(slow.body, r.server.URL, "git://"+silent.Addr().String()+"/repo", 1)))
	s.shows("Syncing=True/Source", "Reconciling=False")
	f.create(r.rootSync("~", "")).synced(r.head)
	f.delete(slow)
	f.wait(gone, slow)
}
