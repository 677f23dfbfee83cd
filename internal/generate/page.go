package main

import (
	"bytes"
	"fmt"
	"strings"
)

// page is Markdown in the making.
type page struct{ bytes.Buffer }

func newPage(title, source, intro string) *page {
	p := &page{}
	fmt.Fprintf(p, "<!-- make generate writes this page from %s. Do not edit it. -->\n", source)
	p.paragraph("# " + title)
	p.paragraph(intro)
	return p
}

func (p *page) paragraph(markdown string) { fmt.Fprintf(p, "\n%s\n", markdown) }

// table writes nothing without rows.
func (p *page) table(rows [][]string, heads ...string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(p, "\n| %s |\n|%s\n", strings.Join(heads, " | "), strings.Repeat("---|", len(heads)))
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(p, strings.TrimRight("| "+strings.ReplaceAll(cell, "|", `\|`), " "), " ")
		}
		fmt.Fprintln(p, "|")
	}
}

var markup = strings.NewReplacer(`\`, `\\`, "*", `\*`, "__", `\_\_`, " _", ` \_`, "<", `\<`, "[", `\[`, "$", `\$`, "~", `\~`)

// prose makes a comment or a help text one line of Markdown that reads the same.
func prose(text string) string { return markup.Replace(oneLine(text)) }

// code sets each word as code, with commas between.
func code(words ...string) string {
	if len(words) == 0 {
		return ""
	}
	return "`" + strings.Join(words, "`, `") + "`"
}

// link leads to a heading of the same page.
func link(text, heading string) string {
	return "[" + text + "](#" + strings.ReplaceAll(strings.ToLower(heading), " ", "-") + ")"
}
