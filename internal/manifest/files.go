package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sluice-gitops/sluice/internal/text/diag"
)

const stdinName = "<stdin>"

// file is something to read, under the name that the user knows it by.
type file struct {
	name  string
	stdin bool
	// named is set if the user named the file itself.
	named bool
	// mayBeWanted is set if a part that could not be cut into documents may hold a manifest.
	mayBeWanted bool
	// real is its path without links, and folder the one that the user named, or named it in.
	real, folder string
	budget       *budget
	input        *input
}

// finder gathers files, each once however it is reached.
type finder struct {
	recursive      bool
	unappliedPatch diag.Severity
	// wanted says which objects the caller is after.
	wanted         func(header) bool
	seen           map[string]bool // real paths
	named          string          // the folder being searched
	rules          *ignoreRules    // of that folder
	files          []file
	patches        []file // set aside from files
	ignored        int
	subfolders     bool // there are some
	kustomizations kustomizations
	problems       diag.Problems
	budget         *budget
	input          *input
}

func findFiles(in Input, wanted func(header) bool) *finder {
	f := &finder{
		recursive: in.Recursive, unappliedPatch: in.UnappliedPatch, wanted: wanted, seen: map[string]bool{},
		kustomizations: newKustomizations(), budget: newBudget(), input: &input{Defaults: in.Defaults},
	}
	named := map[string]bool{}
	for _, path := range in.Paths {
		f.named = filepath.Dir(path)
		if path == "-" {
			f.add(file{name: stdinName, stdin: true}, path)
			named[path] = true
			continue
		}
		switch info, err := os.Stat(path); {
		case path == "":
			f.problems = append(f.problems, diag.Problem{Message: "a path is empty; name a file, a folder, or - for standard input"})
		case err != nil:
			f.problems = append(f.problems, unreadable(path, err))
		case info.IsDir():
			rules, problems := newIgnoreRules(path)
			f.named, f.rules, f.problems = path, rules, append(f.problems, problems...)
			f.folder(path, realPath(path))
		default:
			// A file that is named is read whatever its extension: it may be a pipe.
			resolved := realPath(path)
			f.add(file{name: path}, resolved)
			named[resolved] = true
		}
	}
	found := f.files
	f.files = found[:0]
	if len(found) > maxObjects {
		f.problems = diag.Problems{{Message: fmt.Sprintf("the input has more than %d files"+giveFewer, maxObjects)}}
		return f
	}
	for _, file := range found {
		file.named = named[file.real]
		if f.kustomizations.isPatch(file) {
			f.patches = append(f.patches, file)
		} else {
			f.files = append(f.files, file)
		}
	}
	return f
}

func (f *finder) add(found file, resolved string) {
	if !f.seen[resolved] {
		f.seen[resolved] = true
		found.real, found.folder, found.budget, found.input = resolved, f.named, f.budget, f.input
		f.files = append(f.files, found)
	}
}

func (f *finder) folder(path, resolved string) {
	if f.seen[resolved] || len(f.files) > maxObjects {
		return
	}
	f.seen[resolved] = true
	entries, err := os.ReadDir(path)
	if err != nil {
		f.problems = append(f.problems, unreadable(path, err))
		return
	}
	f.problems = append(f.problems, f.rules.enter(path)...)
	for _, entry := range entries {
		if name := entry.Name(); !hidden(name) {
			f.entry(filepath.Join(path, name), filepath.Join(resolved, name), entry.Type())
		}
	}
}

func (f *finder) entry(path, resolved string, mode fs.FileMode) {
	if mode&fs.ModeSymlink != 0 {
		info, err := os.Stat(path)
		if err != nil {
			if hasManifestExtension(path) && !f.rules.excludes(path, false) {
				f.problems = append(f.problems, unreadable(path, err))
			}
			return
		}
		mode, resolved = info.Mode(), realPath(path)
	}
	f.subfolders = f.subfolders || mode.IsDir()
	isFolder, isManifest := mode.IsDir() && f.recursive, mode.IsRegular() && hasManifestExtension(path)
	if mode.IsRegular() && isKustomization(filepath.Base(path)) {
		f.kustomizations.read(path)
	}
	switch {
	case !isFolder && !isManifest:
	case f.rules.excludes(path, isFolder):
		f.ignored++
	case isFolder:
		f.folder(path, resolved)
	default:
		f.add(file{name: path}, resolved)
	}
}

// hidden also covers the lock and autosave files of editors. Backups have other extensions.
func hidden(name string) bool { return strings.ContainsAny(name[:1], ".#~") }

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func hasManifestExtension(path string) bool {
	ext := extension(path)
	return ext == ".yaml" || ext == ".yml" || ext == ".json"
}

// realPath resolves what it can: the link behind a pipe leads nowhere.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func unreadable(path string, err error) diag.Problem {
	return diag.Problem{Position: diag.Position{File: path}, Message: "cannot be read: " + withoutPath(err).Error()}
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
