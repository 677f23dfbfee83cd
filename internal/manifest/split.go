package manifest

import (
	"bytes"
	"iter"

	"github.com/sluice-gitops/sluice/internal/diag"
)

// split cuts a file into pieces that parse on their own, and that the budget has room for.
func split(file Source) (documents []Source, problems diag.Problems) {
	b := file.budget
	for document := range yamlDocuments(file) {
		values, faults := splitJSON(document)
		problems = append(problems, faults...)
		if ok, refusal := b.take(&b.documents, len(faults)); !ok {
			return nil, refusal
		}
		for _, value := range values {
			for item := range itemsOf(value) {
				ok, refusal := b.take(&b.documents, 1)
				switch excess := tooLarge(item.text); {
				case !ok:
				case item.json && StartsAsSavedPlan(item.text), excess == "":
					ok, refusal = b.take(&b.aliased, b.aliasedValues(item))
					documents = append(documents, item)
				default:
					problems = append(problems, diag.Problem{Position: item.Position, Message: excess})
				}
				if !ok {
					return nil, refusal
				}
			}
		}
	}
	return documents, problems
}

// yamlDocuments leaves out empty ones. YAML lets a document marker mean nothing else,
// even inside a quoted or block value, so no parser is needed.
func yamlDocuments(file Source) iter.Seq[Source] {
	return func(yield func(Source) bool) {
		document, start := file, -1 // of the current document's content
		end := func(offset int) bool {
			if start < 0 {
				return true
			}
			document.text, start = file.text[start:offset], -1
			return yield(document)
		}
		offset, number := 0, 0
		for line := range bytes.Lines(file.text) {
			number++
			next := offset + len(line)
			if isMarker(line) {
				if !end(offset) {
					return
				}
				line = bytes.TrimLeft(line[len("---"):], " \t")
			}
			if start < 0 && hasContent(line) && !isDirective(line) {
				start, document.Line = next-len(line), number
			}
			offset = next
		}
		end(len(file.text))
	}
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
