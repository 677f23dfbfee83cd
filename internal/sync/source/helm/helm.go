// Package helm fetches charts into memory, and renders them as helm template does.
package helm

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/Masterminds/semver/v3"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sluice-gitops/sluice/internal/sync/source/tree"
	"github.com/sluice-gitops/sluice/internal/sync/source/web"
)

// Spec is a Sync's spec.helm, with the data of its Secrets and ConfigMaps.
type Spec struct {
	Repo, Chart, Version                    string
	ReleaseName, Namespace, DeployNamespace string
	IncludeCRDs                             bool
	// ValuesFiles are YAML, and later ones win. Values, in YAML or JSON, beats them all.
	ValuesFiles [][]byte
	Values      []byte
	// Auth is none or token.
	Auth   string
	Secret map[string][]byte
	CACert []byte
}

// Release checks and returns what the spec says about rendering.
func (s Spec) Release() (*Release, error) {
	if namespace := cmp.Or(s.Namespace, s.DeployNamespace); namespace != "" && validation.IsDNS1123Label(namespace) != nil {
		return nil, fmt.Errorf("%q is not a valid namespace", namespace)
	}
	if s.ReleaseName != "" {
		if err := chartutil.ValidateReleaseName(s.ReleaseName); err != nil {
			return nil, fmt.Errorf("releaseName: %w", err)
		}
	}
	release := &Release{Name: s.ReleaseName, Namespace: s.Namespace, IncludeCRDs: s.IncludeCRDs}
	for i, data := range s.ValuesFiles {
		if err := release.AddValues(fmt.Sprintf("valuesFileRefs[%d]", i), data); err != nil {
			return nil, err
		}
	}
	return release, release.AddValues("values", s.Values)
}

// Chart follows a version, or a range of them, in a repository.
type Chart struct {
	repository repository
	versions   versions
	transport  *http.Transport
}

type repository interface {
	find(context.Context, versions) (*published, error)
}

// published is one version of a chart.
type published struct {
	version, digest string
	download        func() (*tree.Node, error)
}

// New checks a spec. It makes no connection.
func New(spec Spec) (*Chart, error) {
	user, password, err := web.Secret(spec.Secret).Login(spec.Auth)
	if err != nil {
		return nil, err
	}
	c := &Chart{}
	c.versions, err = parseVersions(spec.Version)
	if err != nil {
		return nil, err
	}
	c.transport, err = web.NewTransport(web.Options{CACert: spec.CACert})
	if err != nil {
		return nil, err
	}
	open := newIndex
	if strings.HasPrefix(spec.Repo, "oci://") {
		open = newRegistry
	}
	c.repository, err = open(spec, c.transport, user, password)
	return c, err
}

// Fetch returns the best version with its digest, and the chart's files unless that is have. They
// lie in one folder.
func (c *Chart) Fetch(ctx context.Context, have string) (string, *tree.Node, error) {
	if have != "" && c.versions.exact != nil {
		return have, nil, nil
	}
	found, err := c.repository.find(ctx, c.versions)
	if err != nil {
		return "", nil, err
	}
	id := found.version + "@" + found.digest
	if id == have {
		return id, nil, nil
	}
	files, err := found.download()
	return id, files, err
}

// Close ends idle connections.
func (c *Chart) Close() { c.transport.CloseIdleConnections() }

// versions is one version or a range.
type versions struct {
	text    string
	exact   *semver.Version
	allowed *semver.Constraints
}

func parseVersions(text string) (v versions, err error) {
	v.text = strings.TrimSpace(text)
	if v.text == "" || v.text == "latest" {
		v.text = "*"
	}
	v.allowed, err = semver.NewConstraint(v.text)
	if err != nil {
		return v, fmt.Errorf("version %q is not a version, a range or latest", text)
	}
	v.exact, _ = semver.StrictNewVersion(strings.TrimPrefix(v.text, "v")) // Otherwise it is a range.
	return v, nil
}

// best returns the index of the version written as asked, else of the highest that is allowed.
func (v versions) best(chart string, offered []string) (int, error) {
	var highest *semver.Version
	index := 0
	for i, text := range offered {
		if text == v.text {
			return i, nil
		}
		if version, err := semver.NewVersion(text); err == nil && v.allowed.Check(version) && (highest == nil || version.GreaterThan(highest)) {
			highest, index = version, i
		}
	}
	if highest == nil {
		return 0, fmt.Errorf("the repository has no version %q of the chart %q", v.text, chart)
	}
	return index, nil
}
