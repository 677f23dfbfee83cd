package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/manifest"
	"github.com/sluice-gitops/sluice/internal/pipeline"
	"github.com/sluice-gitops/sluice/internal/pipeline/rules"
	"github.com/sluice-gitops/sluice/internal/text/diag"
	"github.com/sluice-gitops/sluice/internal/text/suggest"
	"github.com/sluice-gitops/sluice/internal/text/wording"
)

type resourceDoc = manifest.Document[api.Resource]

// loading gathers the problems of one run's input, so that all are reported at once.
type loading struct {
	*app
	problems diag.Problems
	// offline is set where nothing will be planned, so that the sources of both runtimes are fine.
	offline bool
	// simulated is set under --sandbox.
	simulated bool
	// everywhere is set where every environment is checked, unless --env names one.
	everywhere bool
	// oneOfAll is set during each of those checks.
	oneOfAll bool
	// copied is set for the manifests of --base, which are placed before they are admitted.
	copied bool
	// environment is that of --env, and declared are the clusters of -c in all environments.
	environment string
	declared    map[string]namesakes
	// reviewed is set where flags count even if approvals are required.
	reviewed bool
	// namespace is that of objects without one, in -c as in -f.
	namespace string
	// opensGates is set where a flag lets the run remove what no manifest declares, or discard data.
	opensGates bool
	// removes is set where that flag lets it remove access.
	removes   bool
	policies  policies
	selection selection
	// house has the rules that the resources were last admitted under.
	house rules.Set
	// inputs are the files that held manifests.
	inputs state.Set[string]
}

// loadingOf starts a run over the manifests that the flags name.
func (a *app) loadingOf(in inputFlags) *loading {
	return &loading{app: a, selection: in.selection, namespace: in.defaults.Namespace}
}

func (l *loading) fail(format string, args ...any) {
	l.problems = append(l.problems, diag.Problem{Message: fmt.Sprintf(format, args...)})
}

func (l *loading) failed() bool { return l.problems.Err() != nil }

// finish returns the errors, or prints the warnings.
func (l *loading) finish() error {
	l.problems = l.problems.Distinct() // a file given with both -f and -c is read twice
	l.problems.Sort()
	if err := l.problems.Err(); err != nil {
		return err
	}
	l.print.Notices(l.problems)
	return nil
}

func (l *loading) load(paths []string, recursive bool) *manifest.Set {
	return l.loadInput(inputFlags{paths: paths, recursive: recursive})
}

func (l *loading) loadInput(f inputFlags) *manifest.Set {
	in := l.beginLoading(f.paths, f.recursive)
	in.Defaults = manifest.Defaults{Namespace: l.namespace, BaseDir: f.defaults.BaseDir}
	// A patch may hold the very grant or retention that an open gate would let the plan take away.
	switch {
	case l.offline:
		in.UnappliedPatch = diag.Note
	case !l.opensGates:
		in.UnappliedPatch = diag.Warning
	}
	show, heapEach := in.Progress, heapToPlan
	if l.offline {
		heapEach = heapToCheck
	}
	in.Progress = func(done, total int) {
		show(done, total)
		makeRoom(total, heapEach)
	}
	defer collectAt(100)()
	set, problems := manifest.Load(in)
	l.doing("checking manifests")
	l.problems = append(l.problems, problems...)
	noteInputs(l, set.Clusters...)
	noteInputs(l, set.Resources...)
	noteInputs(l, set.RuleSets...)
	noteInputs(l, set.Policies...)
	noteInputs(l, set.Windows...)
	return set
}

// manifests loads -f, after -c.
func (l *loading) manifests(f inputFlags) *manifest.Set {
	set := l.loadInput(f)
	l.disregard(set)
	if set.Subfolders {
		l.noteUnread(f, len(set.Resources))
		l.refuseUnread(f, set.Resources)
	}
	return set
}

// refuseUnread keeps a run from taking for undeclared what a subfolder declares.
func (l *loading) refuseUnread(f inputFlags, read []resourceDoc) {
	if !l.removes || f.recursive {
		return
	}
	all, _ := manifest.Load(manifest.Input{Paths: slices.DeleteFunc(slices.Clone(f.paths), func(path string) bool { return path == "-" }), Recursive: true})
	files := state.Set[string]{}
	for _, doc := range read {
		files.Add(absolute(doc.File))
	}
	if unread := len(slices.DeleteFunc(all.Resources, func(doc resourceDoc) bool { return files.Has(absolute(doc.File)) })); unread > 0 {
		l.fail("subfolders hold %s, whose access this run could remove: pass -R, or list those folders in .sluiceignore", wording.Count(unread, "more resource"))
	}
}

// noteUnread tells of subfolders that were left out. Without any resource, requireResources does.
func (l *loading) noteUnread(f inputFlags, count int) {
	if count > 0 || f.allowEmpty {
		l.problems = append(l.problems, manifest.Unread(manifest.Input{Paths: f.paths, Recursive: f.recursive})...)
	}
}

func noteInputs[T any](l *loading, docs ...manifest.Document[T]) {
	if l.inputs == nil {
		l.inputs = state.Set[string]{}
	}
	for _, doc := range docs {
		l.inputs.Add(doc.File)
	}
}

// requireResources refuses input that is empty, since that is rarely meant and would read as "no changes".
func (l *loading) requireResources(f inputFlags, count int) {
	if count == 0 && !f.allowEmpty && !l.failed() {
		where := strings.ReplaceAll(" "+strings.Join(f.paths, ", "), " -", " standard input")
		hint := ""
		if !f.recursive && slices.ContainsFunc(f.paths, isFolder) {
			hint = "subfolders are read only with -R; "
		}
		l.fail("no resources in%s: %sif there really are none, pass --allow-empty", where, hint)
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// byCluster groups resources by the cluster that they name. With only set, it leaves out the others.
func (l *loading) byCluster(resources []resourceDoc, known clusters, only string, allowEmpty bool) map[string][]resourceDoc {
	groups := map[string][]resourceDoc{}
	for i, doc := range resources {
		name := doc.Object.Common().ClusterRef.Name
		if len(groups[name]) == i { // all so far are its own, as is usual
			groups[name] = resources[: i+1 : i+1]
		} else {
			groups[name] = append(groups[name], doc)
		}
	}
	if only == "" {
		return groups
	}
	if groups[only] == nil && len(groups) > 0 && !allowEmpty && !l.failed() {
		l.fail("--cluster: no resource names cluster %q; %s", only, suggest.Hint(only, slices.Sorted(maps.Keys(groups))))
	}
	if groups[only] != nil || allowEmpty {
		for name, group := range groups {
			l.noteOtherCluster(name, group, known, only)
		}
	}
	return map[string][]resourceDoc{only: groups[only]}
}

// compile admits the resources of one Kafka cluster, all or none, and returns their claims.
func (l *loading) compile(resources []resourceDoc, known clusters, consent state.Consent) *state.Claims {
	_, claims := l.admitted(resources, known, consent)
	return claims
}

func (l *loading) admitted(resources []resourceDoc, known clusters, consent state.Consent) ([]*pipeline.Candidate, *state.Claims) {
	if len(resources) > many {
		// All that admission allocates stays in use, so room for as much garbage would only double the peak.
		defer collectAt(15)()
	}
	candidates, named := make([]*pipeline.Candidate, len(resources)), map[string]*pipeline.Cluster{}
	l.house = nil
	if !l.copied {
		l.problems = append(l.problems, known.place(resources, nil)...)
	}
	for i := range resources {
		doc := &resources[i]
		name := doc.Object.Common().ClusterRef.Name
		if named[name] == nil {
			spec := l.specOf(name, known, resources)
			named[name] = &pipeline.Cluster{Spec: spec, Reviewed: l.reviewed, OneOfAll: l.oneOfAll, House: l.policies.house.of(name, spec.Environment)}
			l.house = append(l.house, named[name].House...)
		}
		from := values{manifest: &doc.Source, namespace: doc.Object.GetNamespace(), cluster: known[name], properties: l.properties, offline: l.offline}
		c := pipeline.FromFile(doc.Object, state.Source{Position: doc.Position, Locate: func(field string) diag.Position { return doc.Locate(field) }}, named[name], from, consent)
		candidates[i], c.Owner.Idle = c, !l.selection.has(doc.Object)
		if len(l.policies.all) > 0 {
			l.policies.labels[c.Owner] = doc.Object.GetLabels()
		}
		l.warnOfOperatorPassword(c.Effective(), c.Owner)
	}
	claims := pipeline.Admit(candidates, nil)
	l.problems = append(l.problems, pipeline.Problems(candidates)...)
	return candidates, claims
}

// place gives resources the namespaces of their folders, where their cluster says so. For those of --base, copyOf is -f.
func (c clusters) place(resources []resourceDoc, copyOf []string) (problems diag.Problems) {
	folders := map[string]*manifest.Folders{}
	for _, doc := range resources {
		name := doc.Object.Common().ClusterRef.Name
		if c[name] == nil {
			continue
		}
		if tenancy := c.spec(name).Tenancy; folders[name] == nil && tenancy != nil && tenancy.Folders != "" {
			folders[name] = &manifest.Folders{Pattern: tenancy.Folders, ClusterFile: c[name].File, CopyOf: copyOf}
		}
		if folders[name] != nil {
			problems = append(problems, folders[name].Place(doc)...)
		}
	}
	return problems
}

var errStdinTwice = errors.New("-f and -c cannot both read standard input")

func checkStdin(in inputFlags, cluster clusterFlags) error {
	if slices.Contains(in.paths, "-") && slices.Contains(cluster.paths, "-") {
		return errStdinTwice
	}
	return nil
}
