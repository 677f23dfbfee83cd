// Package sync runs the sync controller's binary against a real Kubernetes API server and real git,
// with only the rights that the chart gives it.
//
// One controller serves all tests, as one serves all Syncs. In every name, file and expectation,
// ~ stands for the name of the test's own namespace.
package sync

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/kube"
)

func TestMain(m *testing.M) {
	// These tests mostly wait for servers, so the default of one per core is too few.
	if err := flag.Set("test.parallel", "6"); err != nil {
		panic(err)
	}
	kube.Main(m)
}

// fixture is one test's namespace, and the controller.
type fixture struct {
	t         *testing.T
	kube      *kube.Cluster
	namespace string
	*controller
}

// controller is the running sync controller. It ends with the last test that uses it.
type controller struct {
	// api carries all of its requests to Kubernetes, and none of a test's.
	api      *kube.Proxy
	operator *kube.Operator
}

var shared struct {
	sync.Mutex
	controller
	users int
}

// newFixture makes t parallel.
func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	return newSoleFixture(t)
}

// newSoleFixture is for a test that restarts the controller or counts all of its requests. No other runs beside it.
func newSoleFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{t: t, kube: kube.Shared(t), controller: &shared.controller}
	// Short, since a Sync's name is limited together with its namespace.
	number, _, _ := strings.Cut(harness.Prefix(t), "-")
	f.namespace = number + "ns"
	f.kubectl("create namespace ~")

	shared.Lock()
	defer shared.Unlock()
	if shared.users == 0 {
		var err error
		f.api, err = f.kube.StartProxy()
		must(t, err)
		f.start()
	}
	shared.users++
	t.Cleanup(f.leave)
	return f
}

func (f *fixture) leave() {
	shared.Lock()
	defer shared.Unlock()
	if f.t.Failed() {
		for line := range strings.Lines(f.operator.Log()) {
			if strings.Contains(line, f.namespace) || strings.Contains(line, "panic") {
				f.t.Log(strings.TrimSpace(line))
			}
		}
	}
	if shared.users--; shared.users == 0 {
		f.operator.Kill()
		f.api.Close()
	}
}

// start starts the controller. The one before it must have been killed.
func (f *fixture) start(flags ...string) {
	f.t.Helper()
	var err error
	f.operator, err = f.kube.RunOperator(context.Background(), harness.Binary(f.t, "sluice-operator"), kube.OperatorOptions{
		Account: kube.SyncAccount, Proxy: f.api, Flags: append([]string{"--controllers=sync", "--log-level=debug"}, flags...),
	})
	must(f.t, err)
}

func (f *fixture) restart(flags ...string) {
	f.t.Helper()
	f.operator.Kill()
	f.start(flags...)
}

// expand puts the namespace in place of each ~.
func (f *fixture) expand(text string) string { return strings.ReplaceAll(text, "~", f.namespace) }

// fold undoes expand.
func (f *fixture) fold(text string) string { return strings.ReplaceAll(text, f.namespace, "~") }

// kubectl runs kubectl as the administrator, with arguments that hold no spaces.
func (f *fixture) kubectl(args string) string {
	f.t.Helper()
	return f.fold(f.kube.Kubectl(f.t, "", strings.Fields(f.expand(args))...))
}

// shell runs a command line as a user would paste it.
func (f *fixture) shell(line string) {
	f.t.Helper()
	_, err := kube.Output(f.kube.Command(f.t.Context(), "bash", "-c", f.expand(line)))
	must(f.t, err)
}

func (f *fixture) eventually(check func() error) {
	f.t.Helper()
	harness.Eventually(f.t, check)
}

var (
	must  = harness.Must
	holds = harness.Holds
)

func same[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s: got %v, want %v", what, got, want)
	}
	return nil
}
