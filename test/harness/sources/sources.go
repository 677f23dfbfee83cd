// Package sources serves a Sync's sources on loopback: real git over HTTP, SSH and git://, an OCI
// registry, a Helm repository, and a fake of GitHub's sign-in for apps.
//
// Everything ends with its [T], which is a test or, in a benchmark, a [Scope].
package sources

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// T is the part of testing.TB that this package needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Scope is a [T] outside tests. A failure panics.
type Scope struct{ cleanups []func() }

// Helper does nothing.
func (*Scope) Helper() {}

// Fatalf panics with an error.
func (*Scope) Fatalf(format string, args ...any) { panic(fmt.Errorf(format, args...)) }

// Cleanup leaves f to Close.
func (s *Scope) Cleanup(f func()) { s.cleanups = append(s.cleanups, f) }

// Close ends the servers and removes their files.
func (s *Scope) Close() {
	for _, f := range slices.Backward(s.cleanups) {
		f()
	}
	s.cleanups = nil
}

// Files maps paths to contents, or to [Deleted] or a [Link].
type Files = map[string]string

// Deleted is the content that removes a file or a folder.
const Deleted = "\x00deleted"

const linkPrefix = "\x00link:"

// Link returns the content that makes a file a symbolic link.
func Link(target string) string { return linkPrefix + target }

func must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func tempDir(t T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "sluice-source-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func write(t T, dir string, files Files) {
	t.Helper()
	for name, content := range files {
		file := filepath.Join(dir, name)
		must(t, os.RemoveAll(file))
		if content == Deleted {
			continue
		}
		must(t, os.MkdirAll(filepath.Dir(file), 0o755))
		if target, ok := strings.CutPrefix(content, linkPrefix); ok {
			must(t, os.Symlink(target, file))
		} else {
			must(t, os.WriteFile(file, []byte(content), 0o644))
		}
	}
}

// run returns the trimmed output of a command that must succeed.
func run(t T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}
