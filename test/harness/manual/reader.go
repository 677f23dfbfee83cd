package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sluice-gitops/sluice/test/harness"
)

// Reader follows a page as a user would: in a folder of their own, one command after the other.
type Reader struct {
	// Dir is where commands run, and Env their environment. A page's cd and export change them.
	Dir string
	Env []string

	t            testing.TB
	home         string
	page         Page
	left         []Step
	replacements []string
	varying      []*regexp.Regexp
}

// Follow starts to follow some second-level sections of a page, or else all of it. The test fails if it leaves a step out.
// Call it with literals, on one line: test/docs searches the sources for these calls.
func Follow(t testing.TB, path string, sections ...string) *Reader {
	t.Helper()
	home := t.TempDir()
	r := &Reader{
		Dir: filepath.Join(home, "work"), Env: []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "AWS_EC2_METADATA_DISABLED=true"},
		t: t, home: home, page: Read(t, path),
	}
	must(t, os.Mkdir(r.Dir, 0o700))
	must(t, os.Mkdir(filepath.Join(home, "bin"), 0o700))
	r.left = r.page.Steps(sections...)
	r.Replace("go run ./cmd/sluice", "sluice")
	t.Cleanup(func() {
		if len(r.left) > 0 && !t.Failed() {
			t.Errorf("%s: the test stops before: %s", r.left[0].Place, r.left[0])
		}
	})
	return r
}

// Steps returns the steps of some sections, or else of all, but for the excused ones.
func (p Page) Steps(sections ...string) (steps []Step) {
	for _, b := range p.Blocks {
		if len(sections) == 0 || slices.Contains(sections, b.Section) {
			steps = append(steps, slices.DeleteFunc(b.Steps(), Step.Excused)...)
		}
	}
	return steps
}

// Replace takes pairs of the page's text and the test's, such as addresses. They hold for commands, output and files.
func (r *Reader) Replace(pairs ...string) { r.replacements = append(r.replacements, pairs...) }

func (r *Reader) replaced(text string) string {
	return strings.NewReplacer(r.replacements...).Replace(text)
}

// YAML returns the page's first YAML block that holds a phrase.
func (r *Reader) YAML(phrase string) string {
	r.t.Helper()
	i := slices.IndexFunc(r.page.Blocks, func(b Block) bool { return b.Language == "yaml" && strings.Contains(b.Text, phrase) })
	if i < 0 {
		r.t.Fatalf("the page has no YAML with %q", phrase)
	}
	return r.replaced(r.page.Blocks[i].Text)
}

// Write writes a file of YAML documents, or of any one text.
func (r *Reader) Write(path string, documents ...string) {
	r.t.Helper()
	path = filepath.Join(r.Dir, path)
	must(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(r.t, os.WriteFile(path, []byte(strings.Join(documents, "---\n")), 0o600))
}

// File returns a file's content.
func (r *Reader) File(path string) string {
	r.t.Helper()
	content, err := os.ReadFile(filepath.Join(r.Dir, path))
	must(r.t, err)
	return string(content)
}

// Edit replaces the first occurrence of a text in a file.
func (r *Reader) Edit(path, from, to string) {
	r.t.Helper()
	before, after, found := strings.Cut(r.File(path), from)
	if !found {
		r.t.Fatalf("%s lacks %q:\n%s", path, from, before)
	}
	r.Write(path, before+to+after)
}

// Copy copies a folder of the checkout to the same path here.
func (r *Reader) Copy(folder string) {
	r.t.Helper()
	must(r.t, os.CopyFS(filepath.Join(r.Dir, folder), os.DirFS(filepath.Join(Root, folder))))
}

// Run runs the commands up to and including the next that holds a phrase, and returns the output of that one.
// Each must succeed, and print what the page shows.
func (r *Reader) Run(phrase string) string { r.t.Helper(); return r.Exits(0, phrase) }

// Exits is [Reader.Run] where the last command must exit with a code.
func (r *Reader) Exits(code int, phrase string) string {
	r.t.Helper()
	return r.start(r.advance(phrase), "")(code)
}

// Start starts the next command that holds a phrase, out of turn. It runs at most until the test ends; wait takes its exit code.
func (r *Reader) Start(phrase string) (wait func(code int) string) {
	r.t.Helper()
	i := r.find(phrase)
	step := r.left[i]
	r.left = slices.Delete(r.left, i, i+1)
	return r.start(step, "exec ")
}

// Finish runs the remaining commands.
func (r *Reader) Finish() {
	r.t.Helper()
	for len(r.left) > 0 {
		r.Run("")
	}
}

// Shell runs a command that the page only describes, and returns its output.
func (r *Reader) Shell(code int, command string) string {
	r.t.Helper()
	return r.start(Step{Place: "the test", Command: command}, "")(code)
}

// Quotes waits until the next step, a block without a command, is a part of some output.
func (r *Reader) Quotes(output func() string) {
	r.t.Helper()
	step := r.advance("")
	if step.Command != "" {
		r.t.Fatalf("%s: the test leaves out: %s", step.Place, step)
	}
	harness.Eventually(r.t, func() error {
		if got := output(); !quotes(r.steady(r.replaced(step.Output)), r.steady(got)) {
			return fmt.Errorf("%s quotes\n%s\nwhich is no part of\n%s", step.Place, step.Output, got)
		}
		return nil
	})
}

func (r *Reader) find(phrase string) int {
	r.t.Helper()
	i := slices.IndexFunc(r.left, func(s Step) bool { return strings.Contains(s.String(), phrase) })
	if i < 0 {
		r.t.Fatalf("the page has no further step with %q", phrase)
	}
	return i
}

// advance runs the commands before the next step that holds a phrase, and returns that step.
func (r *Reader) advance(phrase string) Step {
	r.t.Helper()
	i := r.find(phrase)
	steps := r.left[:i+1]
	r.left = r.left[i+1:]
	for _, step := range steps[:i] {
		r.start(step, "")(0)
	}
	return steps[i]
}
