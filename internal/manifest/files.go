package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sluice-gitops/sluice/internal/diag"
)

const (
	stdinName   = "<stdin>"
	maxFileSize = maxInputSize
)

// file is something to read, under the name that the user knows it by.
type file struct {
	name  string
	stdin bool
	// real is its path without links, and folder the one that the user named, or named it in.
	real, folder string
	budget       *budget
}

// finder gathers files, each once however it is reached.
type finder struct {
	recursive bool
	seen      map[string]bool // real paths
	named     string          // the folder being searched
	files     []file
	problems  diag.Problems
	budget    *budget
}

func findFiles(in Input) ([]file, diag.Problems) {
	f := finder{recursive: in.Recursive, seen: map[string]bool{}, budget: newBudget()}
	for _, path := range in.Paths {
		f.named = filepath.Dir(path)
		if path == "-" {
			f.add(file{name: stdinName, stdin: true}, path)
			continue
		}
		switch info, err := os.Stat(path); {
		case path == "":
			f.problems = append(f.problems, diag.Problem{Message: "a path is empty; name a file, a folder, or - for standard input"})
		case err != nil:
			f.problems = append(f.problems, unreadable(path, err))
		case info.IsDir():
			f.named = path
			f.folder(path, realPath(path))
		default:
			// A file that is named is read whatever its extension: it may be a pipe.
			f.add(file{name: path}, realPath(path))
		}
	}
	if len(f.files) > maxObjects {
		return nil, diag.Problems{{Message: fmt.Sprintf("the input has more than %d files; give one run fewer manifests", maxObjects)}}
	}
	return f.files, f.problems
}

func (f *finder) add(found file, resolved string) {
	if !f.seen[resolved] {
		f.seen[resolved] = true
		found.real, found.folder, found.budget = resolved, f.named, f.budget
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
	}
	for _, entry := range entries {
		// Hidden names, and the lock and autosave files of editors. Backups have other extensions.
		if name := entry.Name(); !strings.ContainsAny(name[:1], ".#~") {
			f.entry(filepath.Join(path, name), filepath.Join(resolved, name), entry.Type())
		}
	}
}

func (f *finder) entry(path, resolved string, mode fs.FileMode) {
	if mode&fs.ModeSymlink != 0 {
		info, err := os.Stat(path)
		if err != nil {
			if hasManifestExtension(path) {
				f.problems = append(f.problems, unreadable(path, err))
			}
			return
		}
		mode, resolved = info.Mode(), realPath(path)
	}
	switch {
	case mode.IsDir() && f.recursive:
		f.folder(path, resolved)
	case mode.IsRegular() && hasManifestExtension(path):
		f.add(file{name: path}, resolved)
	}
}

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

// documents reads the file and cuts it into pieces that parse on their own.
func (f file) documents(stdin io.Reader) ([]Source, diag.Problems) {
	b := f.budget
	// What a file says of its size counts before it is read, so that many large ones are never in memory at once.
	var expected int
	if info, err := os.Stat(f.name); err == nil && !f.stdin && info.Size() <= maxFileSize {
		expected = int(info.Size())
	}
	if ok, refusal := b.take(&b.bytes, expected); !ok {
		return nil, refusal
	}
	data, err := f.read(stdin)
	if err == nil {
		if ok, refusal := b.take(&b.bytes, len(data)-expected); !ok {
			return nil, refusal
		}
		data, err = cleanText(data)
	}
	if err != nil {
		return nil, diag.Problems{unreadable(f.name, err)}
	}
	if ok, refusal := b.take(&b.separators, separators(data)); !ok {
		return nil, refusal
	}
	return split(Source{Position: diag.Position{File: f.name}, text: data, folder: f.folder, budget: b})
}

func (f file) read(stdin io.Reader) ([]byte, error) {
	switch {
	case !f.stdin:
		return readFile(f.name, maxFileSize)
	case stdin == nil:
		return nil, errors.New("this command does not read standard input; name a file")
	}
	return readAtMost(stdin, 0, maxFileSize)
}

func readFile(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return readAtMost(f, info.Size(), limit)
}

// readAtMost reads r, which is expected to hold size bytes, unless it holds more than limit.
func readAtMost(r io.Reader, size, limit int64) ([]byte, error) {
	// Parts are joined only once they are known to fit: a buffer that doubles takes four times the limit.
	var parts [][]byte
	for total, next := int64(0), size+bytes.MinRead; size <= limit && total <= limit; next = min(2*next, 4<<20) {
		part := make([]byte, min(next, limit+1-total))
		n, err := io.ReadFull(r, part)
		parts, total = append(parts, part[:n]), total+int64(n)
		switch ended := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); {
		case ended && len(parts) == 1:
			return parts[0], nil
		case ended:
			return bytes.Join(parts, nil), nil
		case err != nil:
			return nil, err
		}
	}
	return nil, fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
}

// ReadText reads a file of at most limit bytes as UTF-8 with LF line ends, however it was saved.
// Its errors leave out the path.
func ReadText(path string, limit int64) ([]byte, error) {
	data, err := readFile(path, limit)
	if err != nil {
		return nil, withoutPath(err)
	}
	return cleanText(data)
}
