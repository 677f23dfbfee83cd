package manifest

import (
	"io"
	"runtime"
	"slices"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/base/parallel"
	"github.com/sluice-gitops/sluice/internal/text/diag"
)

// batchPerCore is how many documents each core loads between two reports.
const batchPerCore = 64

// Load reads and validates everything that in names, and returns every problem of the run,
// sorted. The Set is never nil, and holds the objects that have no error. It may be empty
// without any problem.
func Load(in Input) (*Set, diag.Problems) {
	found := findFiles(in, header.mayBeOurs)
	documents, problems := found.readDocuments(in.Stdin)
	results := make([]result, len(documents))
	for done, batch := 0, batchPerCore*runtime.GOMAXPROCS(0); done < len(documents); done += batch {
		if in.Progress != nil {
			in.Progress(done, len(documents))
		}
		parallel.OnCores(min(batch, len(documents)-done), func(i int) { results[done+i] = loadWithinBudget(documents[done+i], nil) })
	}

	set := &Set{Resources: make([]Document[api.Resource], 0, len(documents)), Subfolders: found.subfolders}
	configMaps := map[configMapName][]configMap{}
	for _, r := range results {
		for _, c := range r.configMaps {
			configMaps[c.configMapName] = append(configMaps[c.configMapName], c)
		}
		set.Clusters = append(set.Clusters, r.Clusters...)
		set.Resources = append(set.Resources, r.Resources...)
		set.RuleSets = append(set.RuleSets, r.RuleSets...)
		set.Policies = append(set.Policies, r.Policies...)
		set.Windows = append(set.Windows, r.Windows...)
		problems = append(problems, r.problems...)
	}
	found.input.configMaps = configMaps
	problems = withoutUsedConfigMaps(problems, configMaps, set.Resources)
	problems = withoutSchemaFiles(problems, found.files, documents, results)
	problems = found.skipOthers(problems, documents, results)
	problems.Sort()
	return set, problems
}

// readDocuments reads the files, and cuts them into documents.
func (f *finder) readDocuments(stdin io.Reader) ([]Source, diag.Problems) {
	sources := make([][]Source, len(f.files))
	faults := make([]diag.Problems, len(f.files))
	parallel.OnCores(len(f.files), func(i int) { sources[i], faults[i] = f.files[i].documents(stdin, f.wanted) })
	return slices.Concat(sources...), append(f.problems, slices.Concat(faults...)...)
}

// withoutSchemaFiles drops the problems of files that were tried as manifests, and turn out to be schemas.
func withoutSchemaFiles(problems diag.Problems, files []file, documents []Source, results []result) diag.Problems {
	if len(problems) == 0 {
		return problems
	}
	named, manifests := map[string]bool{}, map[string]bool{}
	for i, r := range results {
		for _, path := range r.schemaFiles {
			named[realPath(path)] = true
		}
		ofObject := func(p diag.Problem) bool { return p.Resource != "" }
		if r.Len() > 0 || slices.ContainsFunc(r.problems, ofObject) {
			manifests[documents[i].File] = true
		}
	}
	isSchema := map[string]bool{}
	for _, f := range files {
		isSchema[f.name] = named[f.real] && !manifests[f.name]
	}
	return slices.DeleteFunc(problems, func(p diag.Problem) bool { return isSchema[p.File] })
}
