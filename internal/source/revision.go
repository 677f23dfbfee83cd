package source

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sluice-gitops/sluice/internal/source/parse"
	"github.com/sluice-gitops/sluice/internal/source/tree"
)

// Revision is one state of a source.
type Revision struct {
	// Commit is a Git hash, an image's digest without "sha256:", or a chart's version.
	Commit string

	source *Source
	files  *tree.Node

	mutex  sync.Mutex
	done   bool
	result Result
	err    error
}

// Object is an object with its Path from the root of the source, and its Line unless it was rendered.
// It is read-only: later revisions return the same Unstructured for as long as its file is unchanged.
type Object = parse.Object

// Result is what a revision declares.
type Result struct {
	Objects []Object
	// Rendered says whether Helm or Kustomize was needed. It is also set beside an error.
	Rendered bool
}

// Objects renders and parses the revision, once. An error is [Errors], and comes with no objects.
func (r *Revision) Objects(ctx context.Context) (Result, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !r.done {
		result, err := r.load(ctx)
		r.result, r.err, r.done = result, nil, err == nil || ctx.Err() == nil
		if err != nil {
			code := CodeSource
			if result.Rendered {
				code = CodeRendering
			}
			r.result.Objects, r.err = nil, r.source.credentials.report(ctx, code, err)
		}
	}
	return Result{Objects: slices.Clone(r.result.Objects), Rendered: r.result.Rendered}, r.err
}

func (r *Revision) load(ctx context.Context) (Result, error) {
	s := r.source
	dir, _, err := r.files.Find(s.dir)
	if err != nil {
		return Result{}, tree.Faultf("", 0, "dir %q %v", s.dir, err)
	}
	if dir.Kind != tree.Dir {
		return Result{}, tree.Faultf("", 0, "dir %q is a file, not a folder", s.dir)
	}
	var faults tree.Faults
	files, err := r.files.Files(s.dir, skip)
	faults.Add("", err)
	for _, file := range files {
		if slices.Contains(kustomizations, path.Base(file.Path)) {
			return Result{Rendered: true}, tree.Faultf(file.Path, 0,
				"a kustomization lies below dir, but none directly in it: add one to %q, or point dir at this folder", s.dir)
		}
	}
	objects, err := s.parser.parse(ctx, files, parse.Options{})
	faults.Add("", err)
	return Result{Objects: objects}, faults.Err()
}

var kustomizations = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// skip leaves out what is no manifest, and the settings of Git hosts.
func skip(file string, folder bool) bool {
	switch name := path.Base(file); name {
	case ".git", ".github", ".gitlab", ".gitlab-ci.yml":
		return true
	case "Kustomization":
		return false
	default:
		return !folder && !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
	}
}
