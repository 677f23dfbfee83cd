// Package layers checks that imports point one way.
package layers

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/sluice-gitops/sluice/"

// table returns the layers of docs/architecture.md from the bottom up, each as the folders in its row.
func table(t *testing.T) (layers [][]string) {
	t.Helper()
	page, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "\n## Packages\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, row := range regexp.MustCompile(`(?m)^\|([^|]*)\|([^|]*)\|`).FindAllStringSubmatch(section, -1)[2:] {
		if strings.TrimSpace(row[1]) != "" {
			layers = append(layers, nil)
		}
		for _, name := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(row[2], -1) {
			layers[len(layers)-1] = append(layers[len(layers)-1], name[1])
		}
	}
	return layers
}

// list runs go list on the whole module, and returns the words of each line.
func list(t *testing.T, format string) (lines [][]string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", "list", "-f", format, module+"...")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		lines = append(lines, strings.Fields(line))
	}
	return lines
}

func within(path, folder string) bool { return strings.HasPrefix(path+"/", folder+"/") }

// layerOf returns the layer of the longest folder that holds a package, or -1.
func layerOf(layers [][]string, pkg string) (layer int, folder string) {
	layer, pkg = -1, strings.TrimPrefix(strings.TrimPrefix(pkg, module), "internal/")
	for i, folders := range layers {
		for _, f := range folders {
			if within(pkg, f) && len(f) > len(folder) {
				layer, folder = i, f
			}
		}
	}
	return layer, folder
}

func TestNoPackageImportsOneOfAHigherLayer(t *testing.T) {
	layers := table(t)
	unused := slices.Concat(layers...)
	for _, line := range list(t, `{{.ImportPath}} {{join .Imports " "}}`) {
		own, folder := layerOf(layers, line[0])
		if own < 0 {
			t.Errorf("%s is in no layer: add it to the table in docs/architecture.md", line[0])
			continue
		}
		unused = slices.DeleteFunc(unused, func(f string) bool { return f == folder })
		for _, imported := range line[1:] {
			if layer, _ := layerOf(layers, imported); strings.HasPrefix(imported, module) && layer > own {
				t.Errorf("%s imports %s, which is in a higher layer", line[0], imported)
			}
		}
	}
	if len(unused) > 0 {
		t.Errorf("docs/architecture.md lists packages that do not exist: %v", unused)
	}
}

func TestHeavyLibrariesStayOut(t *testing.T) {
	banned := map[string][]string{
		// It must stay small, and start quickly.
		"cmd/sluice": {"k8s.io/client-go", "sigs.k8s.io/controller-runtime", "helm.sh", "sigs.k8s.io/kustomize", "github.com/go-git"},
		// It knows no client or wire type.
		"internal/plan": {"github.com/twmb/franz-go"},
		// It works for any kind of operation.
		"internal/operator/approval": {module + "api/gitops", "github.com/twmb/franz-go"},
	}
	for _, line := range list(t, `{{.ImportPath}} {{join .Deps " "}}`) {
		pkg := strings.TrimPrefix(line[0], module)
		for _, folder := range banned[pkg] {
			if i := slices.IndexFunc(line, func(dep string) bool { return within(dep, folder) }); i >= 0 {
				t.Errorf("%s links %s: find the way with go mod why", pkg, line[i])
			}
		}
		delete(banned, pkg)
	}
	if len(banned) > 0 {
		t.Errorf("these packages do not exist: %v", banned)
	}
}
