package manifest

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/diag"
)

// Load reads and validates everything that in names, and returns every problem of the run,
// sorted. The Set is never nil, and holds the objects that have no error. It may be empty
// without any problem.
func Load(in Input) (*Set, diag.Problems) {
	files, problems := findFiles(in)

	sources := make([][]Source, len(files))
	faults := make([]diag.Problems, len(files))
	inParallel(len(files), func(i int) { sources[i], faults[i] = files[i].documents(in.Stdin) })
	problems = append(problems, slices.Concat(faults...)...)

	documents := slices.Concat(sources...)
	results := make([]result, len(documents))
	inParallel(len(documents), func(i int) { results[i] = loadDocument(documents[i]) })

	set := &Set{Resources: make([]Document[api.Resource], 0, len(documents))}
	for _, r := range results {
		set.Clusters = append(set.Clusters, r.Clusters...)
		set.Resources = append(set.Resources, r.Resources...)
		problems = append(problems, r.problems...)
	}
	problems.Sort()
	return set, problems
}

// inParallel calls do for 0 to n-1 on all cores, and waits.
func inParallel(n int, do func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
				do(int(i))
			}
		})
	}
	workers.Wait()
}
