package manual

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAPageIsReadAsGitHubShowsIt(t *testing.T) {
	page := parse("p.md", []byte(strings.ReplaceAll(`# The ~a.b~ page
## 1. [Go](x.md)
1. In a list:
   ~~~sh
   # a comment
   one \
     --flag
   for x in y; do
     two
   done
   (
   three

   four
   )
   docker build .
   ~~~
## 1. Go
~~~console
$ five
[not](a-link)
$ six
~~~
~~~bash
seven
~~~
`, "~", "`")))
	if diff := cmp.Diff([]Step{
		{"p.md:4", "one \\\n  --flag", ""}, {"p.md:4", "for x in y; do\n  two\ndone", ""}, {"p.md:4", "(\nthree\n\nfour\n)", ""},
		{"p.md:19", "five", "[not](a-link)"}, {"p.md:19", "six", ""}, {"p.md:24", "", "seven\n"},
	}, page.Steps()); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([][]string{{"the-ab-page", "1-go", "1-go-1"}, {"x.md"}}, [][]string{page.Anchors, page.Links}); diff != "" {
		t.Error(diff)
	}
}

func TestOutputIsCompared(t *testing.T) {
	const output = "a  (1)\n  b\nc\n"
	for text, want := range map[string][2]bool{
		output:          {true, true},
		"a  (…)\n…\n":   {true, true},
		"a (1)\nb\nc\n": {false, true},
		"a  (1)\n":      {false, true},
		"c\n":           {false, true},
		"(1)\n":         {false, false},
		"a  (.)\n…\n":   {false, false},
		"…\nd\n":        {false, false},
	} {
		if got := [2]bool{shows(text, output), quotes(text, output)}; got != want {
			t.Errorf("%q: shows and quotes are %v, want %v", text, got, want)
		}
	}
}
