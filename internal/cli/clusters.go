package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/connect"
	"github.com/sluice-gitops/sluice/internal/diag"
	"github.com/sluice-gitops/sluice/internal/manifest"
	"github.com/sluice-gitops/sluice/internal/state"
	"github.com/sluice-gitops/sluice/internal/suggest"
)

type clusterDoc = manifest.Document[*api.KafkaCluster]

// settingsOf reads a cluster's credentials and certificates.
func settingsOf(cluster *clusterDoc) (connect.Settings, diag.Problems) {
	settings, problems := connect.FromSpec(cluster.Object.Spec, func(ref api.Ref) (string, error) {
		return manifest.Resolve(ref, cluster.Source)
	})
	for i := range problems {
		problems[i].Position = cluster.Locate(problems[i].Field)
	}
	return settings, problems
}

// clusters are KafkaCluster manifests by name.
type clusters map[string]*clusterDoc

func (c clusters) names() []string { return slices.Sorted(maps.Keys(c)) }

// spec returns the named cluster's spec, or an empty one.
func (c clusters) spec(name string) api.ClusterSpec {
	if doc := c[name]; doc != nil {
		return doc.Object.Spec
	}
	return api.ClusterSpec{}
}

// clusters loads -c.
func (l *loading) clusters(f clusterFlags) clusters {
	found := clusters{}
	if len(f.paths) == 0 {
		return found
	}
	docs := l.load(f.paths, false).Clusters
	for i, doc := range docs {
		if first := found[doc.Object.Name]; first != nil {
			l.problems = append(l.problems, diag.Problem{
				Position: doc.Locate("metadata.name"), Field: "metadata.name",
				Message: fmt.Sprintf("KafkaCluster %s is also declared at %s: pass only one of them with -c", doc.Object.Name, first.Position),
			})
			continue
		}
		found[doc.Object.Name] = &docs[i]
	}
	switch {
	case l.failed():
	case len(found) == 0:
		l.fail("no KafkaCluster in %s: -c takes the file or folder that says how to reach Kafka", strings.Join(f.paths, ", "))
	case f.name != "" && found[f.name] == nil:
		l.fail("--cluster: no KafkaCluster %q in -c; %s", f.name, suggest.Hint(f.name, found.names()))
	}
	return found
}

// requireCluster reports a cluster that resources name and -c lacks, once.
func (l *loading) requireCluster(name string, resources []resourceDoc, known clusters) {
	if known[name] != nil || len(known) == 0 || len(resources) == 0 {
		return
	}
	const field = "spec.clusterRef.name"
	l.problems = append(l.problems, diag.Problem{
		Position: resources[0].Locate(field), Resource: state.IDOf(resources[0].Object).String(), Field: field,
		Message: fmt.Sprintf("no KafkaCluster %q in -c; %s", name, suggest.Hint(name, known.names())),
	})
}
