package parse

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sluice-gitops/sluice/internal/source/tree"
)

var newline = []byte("\n")

// Text returns a file as UTF-8 with LF line ends and no byte order mark.
func Text(data []byte) ([]byte, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), newline), []byte("\r"), newline)
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) || bytes.ContainsFunc(line, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' }) {
			return nil, tree.Faultf("", number, "this is not text: save the file as UTF-8, without control characters")
		}
	}
	return data, nil
}

// chunk is one document's text, and the line of the file on which it starts.
type chunk struct {
	text []byte
	line int
}

// split cuts text at document markers. Like kubectl, it takes nothing but a comment after one.
func split(text []byte) ([]chunk, error) {
	var chunks []chunk
	start, startLine, offset, number := 0, 1, 0, 0
	for line := range bytes.Lines(text) {
		number++
		opens := bytes.HasPrefix(line, []byte("---"))
		if opens || bytes.HasPrefix(line, []byte("...")) {
			if rest := bytes.TrimSpace(line[3:]); len(rest) == 0 || rest[0] == '#' {
				chunks = append(chunks, chunk{text[start:offset], startLine})
				start, startLine = offset+len(line), number+1
			} else if opens {
				return nil, tree.Faultf("", number, "only a comment may follow --- on its line")
			}
		}
		offset += len(line)
	}
	return append(chunks, chunk{text[start:], startLine}), nil
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(max(offset, 0), len(text))], newline)
}
