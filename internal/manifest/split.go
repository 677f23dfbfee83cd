package manifest

import (
	"bytes"

	"github.com/sluice-gitops/sluice/internal/diag"
)

// split cuts a file into its documents, leaving out empty ones. YAML lets a document marker
// mean nothing else, even inside a quoted or block value, so no parser is needed.
func split(name string, text []byte) (documents []Source, problems diag.Problems) {
	start, startLine := -1, 0 // of the current document's content
	end := func(offset int) {
		if start >= 0 {
			values, faults := splitJSON(Source{Position: diag.Position{File: name, Line: startLine}, text: text[start:offset]})
			documents, problems = append(documents, values...), append(problems, faults...)
		}
		start = -1
	}
	offset, number := 0, 0
	for line := range bytes.Lines(text) {
		number++
		next := offset + len(line)
		if isMarker(line) {
			end(offset)
			line = bytes.TrimLeft(line[len("---"):], " \t")
		}
		if start < 0 && hasContent(line) && !isDirective(line) {
			start, startLine = next-len(line), number
		}
		offset = next
	}
	end(len(text))
	return documents, problems
}

func isMarker(line []byte) bool {
	if !bytes.HasPrefix(line, []byte("---")) && !bytes.HasPrefix(line, []byte("...")) {
		return false
	}
	return len(line) == 3 || line[3] == '\n' || line[3] == ' ' || line[3] == '\t'
}

func isDirective(line []byte) bool {
	return bytes.HasPrefix(line, []byte("%YAML")) || bytes.HasPrefix(line, []byte("%TAG"))
}

func hasContent(line []byte) bool {
	line = bytes.TrimLeft(line, " \t\n")
	return len(line) > 0 && line[0] != '#'
}
