package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/cli/properties"
	"github.com/sluice-gitops/sluice/internal/client/dial"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/manifest"
	"github.com/sluice-gitops/sluice/internal/text/diag"
	"github.com/sluice-gitops/sluice/internal/text/suggest"
	"github.com/sluice-gitops/sluice/internal/text/wording"
)

type clusterDoc = manifest.Document[*api.KafkaCluster]

const (
	// propertiesKind marks the cluster that a properties file stands for.
	propertiesKind = "properties"
	// unnamed is that cluster's key until --cluster or a manifest names it.
	unnamed = "default"
)

// settingsOf reads a cluster's credentials and certificates.
func (a *app) settingsOf(cluster *clusterDoc) (dial.Settings, diag.Problems) {
	if cluster.Object.Kind == propertiesKind {
		return a.properties.Settings()
	}
	extras := dial.Extras{LocalKerberos: true, ResolveBinary: func(ref api.Ref) (string, error) {
		return manifest.ResolveBinary(ref, cluster.Source)
	}}
	settings, problems := dial.FromSpecWith(cluster.Object.Spec, extras, func(ref api.Ref) (string, error) {
		return manifest.Resolve(ref, cluster.Source)
	})
	for i := range problems {
		problems[i].Position = cluster.Locate(problems[i].Field)
	}
	return settings, problems
}

// inOwnTerms makes an error of connecting name the settings as the cluster's file does.
func inOwnTerms(cluster *clusterDoc, err error) error {
	if err == nil || cluster.Object.Kind != propertiesKind {
		return err
	}
	return reworded{err}
}

type reworded struct{ error }

func (e reworded) Error() string { return properties.Reword(e.error.Error()) }
func (e reworded) Unwrap() error { return e.error }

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

// standIn gives the cluster of a properties file this name, unless it has one, and returns it.
// It returns nil without such a file.
func (c clusters) standIn(name string) *clusterDoc {
	for key, doc := range c {
		if doc.Object.Kind != propertiesKind {
			continue
		}
		if doc.Object.Name == "" {
			delete(c, key)
			doc.Object.Name, c[name] = name, doc
		}
		return doc
	}
	return nil
}

// propertiesCluster loads a -c that is a properties file. Without a path, the cluster is that of --bootstrap-server alone.
func (l *loading) propertiesCluster(path string, f clusterFlags) clusters {
	others := slices.DeleteFunc(slices.Clone(f.paths), func(other string) bool { return other == path })
	set := l.load(slices.DeleteFunc(slices.Clone(others), properties.Is), false)
	switch {
	case len(set.Clusters) > 0 && path == "":
		l.fail("--bootstrap-server goes with a client.properties: a KafkaCluster names its brokers in spec.bootstrapServers")
	case len(set.Clusters) > 0 || slices.ContainsFunc(others, properties.Is):
		l.fail("-c %s stands for the one cluster of this run: pass no other -c beside it, except for rules, policies and windows", path)
	}
	if l.environment != "" {
		l.refuseEnvironment(l.environment, nil)
	}
	l.adopt(set)
	file, problems := properties.Load(path, f.servers)
	l.properties, l.problems = file, append(l.problems, problems...)
	doc := &clusterDoc{Object: &api.KafkaCluster{Spec: file.Spec}}
	doc.File, doc.Object.Kind, doc.Object.Name = cmp.Or(path, "--bootstrap-server"), propertiesKind, f.name
	if path != "" {
		noteInputs(l, *doc)
	}
	return clusters{cmp.Or(f.name, unnamed): doc}
}

// clusters loads -c.
func (l *loading) clusters(f clusterFlags) clusters {
	found := clusters{}
	l.environment, l.print.Subject.Environment = string(f.environment), string(f.environment)
	if !f.given() {
		return found
	}
	if i := slices.IndexFunc(f.paths, properties.Is); i >= 0 {
		return l.propertiesCluster(f.paths[i], f)
	}
	if f.servers != "" {
		return l.propertiesCluster("", f)
	}
	set := l.load(f.paths, false)
	l.adopt(set)
	l.declared = l.byName(set.Clusters)
	found = l.chooseEnvironment(f)
	switch {
	case l.failed():
	case len(found) == 0 && len(l.policies.files) > 0 && (l.offline || l.simulated):
	case len(found) == 0:
		l.fail("no KafkaCluster in %s: -c takes the file or folder that says how to reach Kafka", strings.Join(f.paths, ", "))
	case f.name != "" && found[f.name] == nil:
		l.fail("--cluster: no KafkaCluster %q in -c; %s", f.name, suggest.Hint(f.name, found.names()))
	}
	return found
}

// requireCluster reports a cluster that resources name and -c lacks, once. A properties file stands in for the first.
func (l *loading) requireCluster(name string, resources []resourceDoc, known clusters) {
	if doc := known.standIn(name); doc != nil {
		// A run that connects refuses several clusters whatever -c is.
		if doc.Object.Name != name && l.offline {
			l.fail("%s stands for one cluster, and the manifests name both %s and %s: choose one with --cluster", doc.File, doc.Object.Name, name)
		}
		return
	}
	if known[name] != nil || len(known) == 0 || len(resources) == 0 {
		return
	}
	message := fmt.Sprintf("no KafkaCluster %q in -c; pass its file too, leave its resources out with --cluster, or mend the name: %s", name, suggest.Hint(name, known.names()))
	if l.declared[name] != nil {
		message = fmt.Sprintf("no KafkaCluster %q in -c is in environment %s; pass its file too, or choose another cluster with --cluster", name, l.environment)
	}
	l.onClusterRef(resources[0], diag.Error, message)
}

// noteOtherCluster tells of resources that --cluster leaves out, if -c does not have their cluster.
// Were its name only misspelt, their access would be pruned as undeclared.
func (l *loading) noteOtherCluster(name string, resources []resourceDoc, known clusters, chosen string) {
	switch {
	case name == chosen || known[name] != nil || l.declared[name] != nil:
	case suggest.Slip(name, chosen):
		l.onClusterRef(resources[0], diag.Error, fmt.Sprintf("no KafkaCluster %q in -c; did you mean %q? If not, pass its KafkaCluster too", name, chosen))
	default:
		l.onClusterRef(resources[0], diag.Note, fmt.Sprintf("--cluster leaves out %s of cluster %q", wording.Count(len(resources), "resource"), name))
	}
}

func (l *loading) onClusterRef(doc resourceDoc, severity diag.Severity, message string) {
	const field = "spec.clusterRef.name"
	l.problems = append(l.problems, diag.Problem{
		Severity: severity, Position: doc.Locate(field), Resource: state.IDOf(doc.Object).String(), Field: field, Message: message,
	})
}
