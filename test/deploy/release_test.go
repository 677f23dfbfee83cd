package deploy

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/kube"
)

func TestInstallFromARelease(t *testing.T) {
	t.Parallel()
	dist := t.TempDir()
	program, err := harness.Build(t.Context(), "release", t.TempDir())
	must(t, err)
	release := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir = kube.Root()
		out, err := kube.Output(cmd)
		must(t, err)
		return out
	}
	const image = "registry.example.com:5000/sluice-operator"
	release("-platforms", "none", "-image", image, "-out", dist)
	described := strings.Fields(release("-describe"))
	number, tag := strings.TrimPrefix(described[0], "v"), described[1]

	c := kube.NewBare(t)
	wantDeployments := func(image, manager string) {
		t.Helper()
		got := c.Kubectl(t, "", "get", "deployments", "-n", kube.OperatorNamespace, "-o", `jsonpath={range .items[*]}{.metadata.name} {..image} `+
			`{.metadata.labels.app\.kubernetes\.io/version} {.metadata.labels.app\.kubernetes\.io/managed-by}{"\n"}{end}`)
		rest := " " + image + ":" + tag + " " + tag + " " + manager + "\n"
		if want := "sluice-operator" + rest + "sluice-sync" + rest; got != want {
			t.Errorf("got the Deployments\n%swant\n%s", got, want)
		}
	}

	c.Kubectl(t, "", "apply", "--server-side", "-f", filepath.Join(dist, "install.yaml"))
	wantDeployments(image, "kubectl")
	c.Kubectl(t, "", "wait", "--for=condition=Established", "--timeout=2m", "-f", "deploy/crds")
	// Each is ready only with its CRDs and its rights.
	c.StartOperator(t).Kill()
	c.StartOperatorWith(t, kube.OperatorOptions{Account: kube.SyncAccount, Flags: []string{"--controllers=sync"}}).Kill()

	c.RunDoc(t, "Install from one file", 1)
	left := c.Kubectl(t, "", "get", "deployments,services,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings,validatingadmissionpolicies,validatingadmissionpolicybindings", "-A", "-o", "name")
	if strings.Contains(left, "sluice") {
		t.Errorf("sluice is left among:\n%s", left)
	}

	notes := c.Helm(t, "install", kube.Release, filepath.Join(dist, "sluice-"+number+".tgz"), "-n", kube.OperatorNamespace, "--take-ownership")
	wantDeployments("sluice-operator", "Helm")
	if !strings.Contains(notes, "deployment/sluice-sync") {
		t.Errorf("the notes omit the sync controller:\n%s", notes)
	}
}
