// Package manual reads the documentation and runs its commands, so that editing a page changes what is tested.
//
// A test calls [Follow] for a page or some of its sections. test/docs fails on a command or
// an output that no test follows, unless [NotRun] excuses it.
package manual

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/sluice-gitops/sluice/test/harness"
)

// Root is the checkout's folder.
var Root = findRoot()

func findRoot() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}

// Page is a Markdown file.
type Page struct {
	Blocks []Block
	// Links are the targets of its links and images, and Anchors those that GitHub gives its headings.
	Links, Anchors []string
}

// Block is a fenced code block.
type Block struct {
	// Place is its file and line, and Section the second-level heading above it.
	Place, Section string
	Language, Text string
}

// Read reads a page, given its path from [Root].
func Read(t testing.TB, path string) Page {
	t.Helper()
	source, err := os.ReadFile(filepath.Join(Root, path))
	must(t, err)
	return parse(path, source)
}

var notInAnchor = regexp.MustCompile(`\]\([^)]*\)|[^\pL\pN _-]`)

func parse(path string, source []byte) (page Page) {
	section := ""
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // It fails only if this function does.
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			page.Links = append(page.Links, string(node.Destination))
		case *ast.Image:
			page.Links = append(page.Links, string(node.Destination))
		case *ast.Heading:
			title := string(node.Lines().Value(source))
			if node.Level == 2 {
				section = title
			}
			plain := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
			anchor := plain
			for n := 1; slices.Contains(page.Anchors, anchor); n++ {
				anchor = fmt.Sprint(plain, "-", n)
			}
			page.Anchors = append(page.Anchors, anchor)
		case *ast.FencedCodeBlock:
			if node.Lines().Len() > 0 {
				place := fmt.Sprint(path, ":", bytes.Count(source[:node.Lines().At(0).Start], []byte("\n")))
				page.Blocks = append(page.Blocks, Block{place, section, string(node.Language(source)), string(node.Lines().Value(source))})
			}
		}
		return ast.WalkContinue, nil
	})
	return page
}

// Step is a command to run, an output to compare, or both.
type Step struct {
	Place string
	// Command is empty for a block that only quotes some output. Output is empty if the page shows none.
	Command, Output string
}

// String returns the command, or else the output.
func (s Step) String() string {
	if s.Command == "" {
		return s.Output
	}
	return s.Command
}

// command matches a subshell, or a line with the indented lines and the done that follow it.
var command = regexp.MustCompile(`(?m)^\(\n(?s:.*?)\n\)$|^[^#\s].*(?:\n(?: .*|done))*`)

// Steps returns what a test must do with a block. A block of an unknown language counts as output.
func (b Block) Steps() (steps []Step) {
	switch b.Language {
	case "yaml", "json", "properties":
	case "sh":
		for _, c := range command.FindAllString(b.Text, -1) {
			steps = append(steps, Step{Place: b.Place, Command: c})
		}
	case "console":
		for _, exchange := range strings.Split("\n"+b.Text, "\n$ ") {
			if c, output, _ := strings.Cut(strings.ReplaceAll(exchange, "\\\n", ""), "\n"); c+output != "" {
				steps = append(steps, Step{b.Place, c, output})
			}
		}
	default:
		steps = append(steps, Step{Place: b.Place, Output: b.Text})
	}
	return steps
}

var must = harness.Must
