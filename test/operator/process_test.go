package operator

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/kube"
)

// answerTo returns the status of a GET, or 0 if there is no answer.
func answerTo(t *testing.T, client *http.Client, url, token string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	must(t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := client.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestLeaderHandsOver(t *testing.T) {
	f := newFixture(t, "--leader-elect")
	leader := f.operator
	f.waitReady(f.cluster(""))
	f.startWith(kube.OperatorOptions{Flags: []string{"--leader-elect"}, Webhook: true})
	lease := object("coordination.k8s.io/v1", "Lease", "sluice-operator", "").in(kube.OperatorNamespace)
	holder := func() string { return *get[coordinationv1.Lease](f, lease).Spec.HolderIdentity }
	first := holder()

	f.converge(topic("~first", "partitions: 1"))
	// The one that stands by serves the webhook, and nothing else.
	f.eventually(func() error {
		_, err := f.kube.TryKubectl(f.yaml(topic("twin", `partitions: 1, topicName: "~first"`)), "create", "--dry-run=server", "-f", "-")
		return holds(fmt.Sprint(err), "already declared")
	})
	f.waitMetric("absent", "reconcile_total")

	must(t, leader.Stop())
	if holder() == first {
		t.Error("the leader did not give up its lease")
	}
	f.converge(topic("~second", "partitions: 1"))
	f.waitMetric("2", "managed_topics")
	f.wantLines("writes to Kafka", f.proxy.Writes(), "CreateTopics", "CreateTopics")
}

func TestProbesAreAboutKubernetesAlone(t *testing.T) {
	f := newIdleFixture(t, setup{})
	refused := cluster("test", f.kafka.Bootstrap(harness.SCRAM), scramAuth(inlined("nobody"), inlined("wrong")))
	f.apply(refused)
	fill := f.api.Hold(kube.Request{Resource: "kafkatopics"})
	f.startWith(kube.OperatorOptions{NoWait: true})
	probe := func(path string) int {
		return answerTo(t, http.DefaultClient, "http://"+f.operator.HealthAddr+path, "")
	}
	f.eventually(func() error { return same("/healthz", probe("/healthz"), http.StatusOK) })
	wantSame(t, "/readyz with an empty cache", probe("/readyz"), http.StatusInternalServerError)

	fill()
	f.waitFor(refused, "Ready=False/SignInRefused")
	wantSame(t, "/readyz", probe("/readyz"), http.StatusOK)
	must(t, f.operator.Stop())
}

func TestOnlyTheClusterNamespaceHoldsClusters(t *testing.T) {
	f := newIdleFixture(t, setup{otherNamespaces: 1})
	team := f.others[0]
	decoy := f.kafka.Proxy(t, harness.Plaintext)
	own := cluster("test", decoy.Bootstrap(), "").in(team)
	f.apply(f.cluster(""), own, secretWith("central", "x"))
	f.start("--cluster-namespace=" + f.namespace)
	f.converge(topic("~orders", "partitions: 1").in(team))
	f.wantLines("writes to Kafka", f.proxy.Writes(), "CreateTopics")

	// The Secrets beside the cluster are not the team's.
	app := user("~app", "password: "+inSecret("central")).in(team)
	f.apply(app)
	f.waitFor(app, "Ready=False/ReferenceUnresolved", "does not exist")

	f.waitFor(own, "Ready=False", "--cluster-namespace")
	wantSame(t, "requests to the team's own cluster", decoy.Count(), 0)
}

func TestBadFlagsAreNamed(t *testing.T) {
	t.Parallel()
	c, binary := kube.Shared(t), harness.Binary(t, "sluice-operator")
	// Should a flag be taken after all, the operator sees no test's resources.
	kubeconfig := c.Proxy(t, c.Namespace(t)).Kubeconfig(t)
	for flag, want := range map[string]string{
		"--controllers=kafak":           "kafka",
		"--controllers=":                "--controllers",
		"--resync-interval=0":           "--resync-interval",
		"--resync-interval=5":           "--resync-interval",
		"--timeout=-1s":                 "--timeout",
		"--max-concurrent-reconciles=0": "--max-concurrent-reconciles",
		"--log-level=loud":              "--log-level",
		"--webhook-bind-address=9443":   "--webhook-bind-address",
		"--metrics-bind-address=8080":   "--metrics-bind-address",
		"--cluster-namespace=Not_One":   "--cluster-namespace",
		"--leader-elect":                "--leader-election-namespace",
		"--kubeconfig=" + t.TempDir():   "--kubeconfig",
		"--resync":                      "unknown flag",
		"stray":                         "stray",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		cmd := c.Command(ctx, binary, "--kubeconfig="+kubeconfig, "--metrics-bind-address=0", "--health-probe-bind-address=0", flag)
		out, err := cmd.CombinedOutput()
		cancel()
		if cmd.ProcessState.ExitCode() != 2 || holds(string(out), "error: ", want) != nil {
			t.Errorf("%s: want exit code 2 and %q, got %v:\n%.500s", flag, want, err, out[max(0, len(out)-500):])
		}
	}
}
