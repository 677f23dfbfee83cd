package harness

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"
)

const module = "github.com/sluice-gitops/sluice"

// Build compiles a main package of this module, such as "cmd/sluice", into dir and returns the binary's path.
func Build(ctx context.Context, pkg, dir string, flags ...string) (string, error) {
	if errStartDir != nil {
		return "", errStartDir
	}
	binary := filepath.Join(dir, path.Base(pkg))
	_, err := output(ctx, startDir, "go", slices.Concat([]string{"build", "-o", binary}, flags, []string{path.Join(module, pkg)})...)
	return binary, err
}

var binaries pool[string]

// Binary returns the path of cmd/name, built once per test binary.
// The cache of `go test` does not see those sources: run such tests with -count=1.
func Binary(t testing.TB, name string) string {
	t.Helper()
	remove := func(binary string) { _ = os.RemoveAll(filepath.Dir(binary)) }
	return binaries.get(t, name, func() (string, error) {
		dir, err := os.MkdirTemp("", "sluice-test-bin-")
		if err != nil {
			return "", err
		}
		binary, err := Build(context.Background(), path.Join("cmd", name), dir, "-ldflags=-w") // Debug information is slow to link.
		if err != nil {
			_ = os.RemoveAll(dir)
		}
		return binary, err
	}, remove)
}
