package kube

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/sluice-gitops/sluice/test/harness/manual"
)

const (
	kubernetesVersion = "1.34.3"
	helmVersion       = "4.2.0"
	setupEnvtest      = "sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3"
	envtestVersion    = "1.34.x"
)

// Read at start, because tests move to other folders and point HOME elsewhere.
var (
	userCache, errUserCache = os.UserCacheDir()
	startEnv                = os.Environ()
	root                    = manual.Root
)

// Root returns the repository's folder.
func Root() string { return root }

// findPrograms returns the path of each program, from the first source that has it.
func findPrograms(ctx context.Context) (map[string]string, error) {
	missing := []string{"etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "helm"}
	found := map[string]string{}
	var failures []error
	for _, source := range []func(context.Context) (dirs string, err error){
		func(context.Context) (string, error) { return os.Getenv("KUBEBUILDER_ASSETS"), nil },
		fromMicromamba,
		fromSetupEnvtest, // It has neither kube-controller-manager nor helm.
		func(context.Context) (string, error) { return os.Getenv("PATH"), nil },
	} {
		dirs, err := source(ctx)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		var still []string
		for _, name := range missing {
			if found[name] = lookIn(dirs, name); found[name] == "" {
				still = append(still, name)
			}
		}
		if missing = still; missing == nil {
			return found, nil
		}
	}
	return nil, fmt.Errorf("the Kubernetes tests need %s: install micromamba, which fetches them, "+
		"or put them in $KUBEBUILDER_ASSETS or on the PATH\n%w", strings.Join(missing, ", "), errors.Join(failures...))
}

func lookIn(dirs, name string) string {
	for _, dir := range filepath.SplitList(dirs) {
		if path, err := filepath.Abs(filepath.Join(dir, name)); err == nil {
			if _, err := exec.LookPath(path); err == nil {
				return path
			}
		}
	}
	return ""
}

func fromMicromamba(ctx context.Context) (string, error) {
	if errUserCache != nil {
		return "", errUserCache
	}
	prefix := filepath.Join(userCache, "sluice-test", "kubernetes-"+kubernetesVersion+"-helm-"+helmVersion)
	bin, done := filepath.Join(prefix, "bin"), filepath.Join(prefix, "complete")
	if err := os.MkdirAll(filepath.Dir(prefix), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(prefix + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", err
	}
	defer lock.Close()
	// A conda environment cannot be moved, so a file marks it as complete.
	if _, err := os.Stat(done); err == nil {
		return bin, nil
	}
	if err := os.RemoveAll(prefix); err != nil {
		return "", err
	}
	create := exec.CommandContext(ctx, "micromamba", "create", "--quiet", "--yes", "--prefix", prefix, "--channel", "conda-forge",
		"etcd", "kubernetes-server="+kubernetesVersion, "kubernetes-client="+kubernetesVersion, "kubernetes-helm="+helmVersion)
	create.Env = startEnv
	if _, err := Output(create); err != nil {
		return "", err
	}
	return bin, os.WriteFile(done, nil, 0o644)
}

func fromSetupEnvtest(ctx context.Context) (string, error) {
	use := exec.CommandContext(ctx, "go", "run", setupEnvtest, "use", envtestVersion, "--print", "path")
	use.Env = startEnv
	dir, err := Output(use)
	return strings.TrimSpace(dir), err
}
