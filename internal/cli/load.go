package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/compile"
	"github.com/sluice-gitops/sluice/internal/diag"
	"github.com/sluice-gitops/sluice/internal/manifest"
	"github.com/sluice-gitops/sluice/internal/state"
	"github.com/sluice-gitops/sluice/internal/suggest"
	"github.com/sluice-gitops/sluice/internal/validate"
)

type (
	resourceDoc = manifest.Document[api.Resource]
	clusterDoc  = manifest.Document[*api.KafkaCluster]
)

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

// loading gathers the problems of one run's input, so that all are reported at once.
type loading struct {
	*app
	problems diag.Problems
	// offline is set where nothing will be planned, so that the sources of both runtimes are fine.
	offline bool
}

func (l *loading) fail(format string, args ...any) {
	l.problems = append(l.problems, diag.Problem{Message: fmt.Sprintf(format, args...)})
}

func (l *loading) failed() bool { return l.problems.Err() != nil }

// finish returns the errors, or prints the warnings.
func (l *loading) finish() error {
	// A file given with both -f and -c is read twice.
	seen := state.Set[diag.Problem]{}
	l.problems = slices.DeleteFunc(l.problems, func(p diag.Problem) bool {
		repeated := seen.Has(p)
		seen.Add(p)
		return repeated
	})
	l.problems.Sort()
	if err := l.problems.Err(); err != nil {
		return err
	}
	l.print.Notices(l.problems)
	return nil
}

func (l *loading) load(paths []string, recursive bool) *manifest.Set {
	set, problems := manifest.Load(manifest.Input{Paths: paths, Recursive: recursive, Stdin: l.stdin})
	l.problems = append(l.problems, problems...)
	return set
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

// requireResources refuses input that is empty, since that is rarely meant and would read as "no changes".
func (l *loading) requireResources(f inputFlags, count int) {
	if count == 0 && !f.allowEmpty && !l.failed() {
		where := strings.ReplaceAll(" "+strings.Join(f.paths, ", "), " -", " standard input")
		l.fail("no resources in%s: subfolders are read only with -R; if there really are none, pass --allow-empty", where)
	}
}

// byCluster groups resources by the cluster that they name. With only set, it leaves out the others.
func (l *loading) byCluster(resources []resourceDoc, only string, allowEmpty bool) map[string][]resourceDoc {
	groups := map[string][]resourceDoc{}
	for _, doc := range resources {
		name := doc.Object.Common().ClusterRef.Name
		groups[name] = append(groups[name], doc)
	}
	if only == "" {
		return groups
	}
	if groups[only] == nil && len(groups) > 0 && !allowEmpty && !l.failed() {
		l.fail("--cluster: no resource names cluster %q; %s", only, suggest.Hint(only, slices.Sorted(maps.Keys(groups))))
	}
	return map[string][]resourceDoc{only: groups[only]}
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

// compile turns the resources of one Kafka cluster into claims, and checks them against each other.
func (l *loading) compile(resources []resourceDoc, known clusters, consent state.Consent) *state.Claims {
	var c compile.Compiler
	for _, doc := range resources {
		cluster := doc.Object.Common().ClusterRef.Name
		c.Cluster, c.Values = known.spec(cluster), values{manifest: doc.Source, cluster: known[cluster], offline: l.offline}
		owner := compile.NewOwner(doc.Object)
		owner.Source, owner.Consent = state.Source{Position: doc.Position, Locate: doc.Locate}, consent
		l.problems = append(l.problems, c.Add(doc.Object, owner)...)
		for _, breach := range validate.Tenancy(c.Cluster.Tenancy, doc.Object) {
			l.problems = append(l.problems, owner.Problem(diag.Warning, breach.Field, breach.Message))
		}
	}
	l.problems = append(l.problems, compile.Check(&c.Claims)...)
	return &c.Claims
}

var errStdinTwice = errors.New("-f and -c cannot both read standard input")

func checkStdin(in inputFlags, cluster clusterFlags) error {
	if slices.Contains(in.paths, "-") && slices.Contains(cluster.paths, "-") {
		return errStdinTwice
	}
	return nil
}
