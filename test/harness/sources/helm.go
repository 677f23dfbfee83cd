package sources

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/sluice-gitops/sluice/test/harness/kube"
)

// ChartRepo is a Helm repository over HTTP.
type ChartRepo struct {
	Server
	// Dir holds index.yaml and the charts.
	Dir string

	t T
}

// NewChartRepo starts a repository without an index.
func NewChartRepo(t T, options HTTPOptions) *ChartRepo {
	t.Helper()
	c := &ChartRepo{Dir: tempDir(t), t: t}
	c.serveHTTP(t, options, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !options.admits(r):
			refuse(w, r)
			return
		case r.URL.Path == "/index.yaml":
			c.listings.Add(1)
		default:
			c.downloads.Add(1)
		}
		http.FileServer(http.Dir(c.Dir)).ServeHTTP(w, r)
	})
	return c
}

// Publish packages a chart and renews the index, both with helm.
func (c *ChartRepo) Publish(chart Files) {
	c.t.Helper()
	packaged := Package(c.t, chart)
	must(c.t, os.Rename(packaged, filepath.Join(c.Dir, filepath.Base(packaged))))
	Helm(c.t, "repo", "index", c.Dir)
}

// Chart returns the files of a chart: a Chart.yaml, unless files has one, and files.
func Chart(name, version string, files Files) Files {
	chart := Files{"Chart.yaml": "apiVersion: v2\nname: " + name + "\nversion: " + version + "\n"}
	for file, content := range files {
		chart[file] = content
	}
	return chart
}

// Package runs helm package on a chart's files, and returns the archive's path.
func Package(t T, chart Files) string {
	t.Helper()
	dir := tempDir(t)
	write(t, filepath.Join(dir, "chart"), chart)
	_, archive, _ := strings.Cut(Helm(t, "package", filepath.Join(dir, "chart"), "--destination", dir), "saved it to: ")
	return archive
}

// Helm runs the real helm, with no cluster and none of the user's settings, and returns its output.
func Helm(t T, args ...string) string {
	t.Helper()
	program, err := findHelm()
	must(t, err)
	cmd := exec.Command(program, args...)
	cmd.Env = []string{"HOME=" + tempDir(t)}
	return run(t, cmd)
}

// Read at start, because tests point HOME elsewhere.
var userCache, _ = os.UserCacheDir()

// findHelm returns the helm that package kube has installed. That installs it when a cluster starts.
var findHelm = sync.OnceValues(func() (string, error) {
	if done, _ := filepath.Glob(filepath.Join(userCache, "sluice-test", "kubernetes-*-helm-*", "complete")); done != nil {
		return filepath.Join(filepath.Dir(done[len(done)-1]), "bin", "helm"), nil
	}
	cluster, err := kube.Start(context.Background())
	if err != nil {
		return "", err
	}
	defer cluster.Stop()
	return filepath.EvalSymlinks(cluster.Command(context.Background(), "helm").Path)
})
