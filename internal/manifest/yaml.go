package manifest

import (
	"bytes"
	"errors"
	"io"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseYAML parses one document. Unlike yaml.Unmarshal, it refuses text after the document's end.
func parseYAML(text []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document, surplus yaml.Node
	if err := decoder.Decode(&document); err != nil {
		return nil, err
	}
	switch err := decoder.Decode(&surplus); {
	case err == nil:
		return nil, errors.New(strayText)
	case !errors.Is(err, io.EOF):
		return nil, err
	}
	return document.Content[0], nil
}

const strayText = "did not find expected <document start>"

// withoutIdleTabs turns the tabs that start blank and comment lines into spaces. YAML allows
// them, and the parser does not.
func withoutIdleTabs(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		if !hasContent(line) {
			line = replace(line, "\t", " ")
		}
		out = append(out, line...)
	}
	return out
}

// explainYAML returns the line within text, and the message, for a parser's error.
func explainYAML(text []byte, err error) (int, string) {
	line, fault := splitYAMLError(err)
	var ends []int
	for end, l := 0, 0; end < len(text); end += l {
		if l = bytes.IndexByte(text[end:], '\n') + 1; l == 0 {
			l = len(text) - end
		}
		ends = append(ends, end+l)
	}
	// The parser names the start of the enclosing block, or no line. The line at fault ends the
	// shortest text that fails in the same way.
	const searchable = 1 << 20
	if len(text) <= searchable {
		line = 1 + sort.Search(len(ends), func(i int) bool {
			_, err := parseYAML(text[:ends[i]])
			if err == nil {
				return false
			}
			_, same := splitYAMLError(err)
			return same == fault
		})
	}
	line = min(max(line, 1), len(ends))
	// It reads as part of a word, so the parser stumbles only later.
	if at := bytes.Index(text[:ends[line-1]-1], []byte(":\u00a0")); at >= 0 {
		return 1 + bytes.Count(text[:at], []byte("\n")), "invalid YAML: a non-breaking space (U+00A0) follows the colon; replace it with a plain one"
	}
	content := text[:ends[line-1]-1]
	content = content[bytes.LastIndexByte(content, '\n')+1:]
	return line, "invalid YAML: " + adviceFor(fault, string(content))
}

func splitYAMLError(err error) (line int, fault string) {
	fault = strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, ok := strings.CutPrefix(fault, "line "); ok {
		number, message, _ := strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
		return line, message
	}
	return 0, fault
}

// adviceFor never repeats the line, or the anchor that the parser names: either may be a password.
func adviceFor(fault, line string) string {
	switch {
	case strings.HasPrefix(strings.TrimLeft(line, " -"), "\t"):
		return "this line is indented with a tab; indent with spaces"
	case strings.HasPrefix(line, "<<<<<<<"):
		return "this is a merge conflict marker; resolve the conflict"
	case strings.Contains(line, "{{"):
		return "this looks like a template; render it first"
	case strings.HasPrefix(fault, "unknown anchor"):
		return "this alias has no anchor earlier in its document; quote a value that starts with *"
	case fault == "did not find expected alphabetic or numeric character":
		return `quote a value that starts with * or &, as in "*"`
	case fault == "found character that cannot start any token":
		return "quote a value that starts with @, % or `"
	case fault == "could not find expected ':'":
		return `expected "key: value", with a space after the colon`
	case fault == "found unexpected end of stream":
		return "a quote is never closed"
	case fault == "mapping values are not allowed in this context":
		return `check the indentation, and quote a value that holds ": "`
	case fault == strayText, fault == "did not find expected key", fault == "did not find expected '-' indicator":
		return "this line does not fit the lines above; check its indentation and quotes"
	}
	return fault
}
