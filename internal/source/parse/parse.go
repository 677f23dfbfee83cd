// Package parse turns YAML and JSON files into Kubernetes objects, with the values that kubectl
// would give them. Its faults have a line, and never quote a value.
package parse

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"path"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	kjson "sigs.k8s.io/json"

	"github.com/sluice-gitops/sluice/internal/source/tree"
)

const maxValues = 500_000

// Options relax the checks.
type Options struct {
	// AllowRepeatedKeys lets the last of two equal keys win below the top level, as many charts expect.
	AllowRepeatedKeys bool
	// Unfinished leaves labels and annotations unchecked, in a file that is yet to be rendered.
	Unfinished bool
	// SyntaxOnly takes documents that are no objects, and returns none.
	SyntaxOnly bool
}

// File returns a file's objects, and roughly its size with aliases expanded. An error is
// [tree.Faults], with one for each broken document.
func File(name string, data []byte, options Options) (objects []Object, size int, err error) {
	p := parser{Options: options, name: name}
	p.faults.Add(name, p.file(data))
	if p.faults != nil {
		return nil, 0, p.faults
	}
	return p.objects, max(p.size, len(data), p.values*(tree.MaxFileBytes/maxValues)), nil
}

type parser struct {
	Options
	name    string
	size    int
	values  int
	objects []Object
	faults  tree.Faults
}

// document is one value of a file.
type document struct {
	json []byte
	line int
	// node gives the lines of the value's parts, less shift. It may be nil.
	node  *yamlv3.Node
	shift int
}

func (p *parser) file(data []byte) error {
	const maxFaults = 20
	text, err := Text(data)
	if err != nil {
		return err
	}
	// A value takes far more memory than its text, so they are estimated before any is made.
	for _, start := range []string{"\n", ",", "[", "{", "- "} {
		p.values += bytes.Count(text, []byte(start))
	}
	if p.values > maxValues {
		return tree.Faultf("", 0, "the file has more than the limit of %d lines and items", maxValues)
	}
	if isJSON := strings.EqualFold(path.Ext(p.name), ".json"); isJSON || bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		documents, err := jsonDocuments(text)
		for _, d := range documents {
			p.add(d)
		}
		if err == nil || isJSON {
			return err
		}
	}
	chunks, err := split(text)
	for _, c := range chunks {
		if len(p.faults) >= maxFaults || p.size > tree.MaxFileBytes {
			break
		}
		d, err := p.yamlDocument(c)
		if p.faults.Add(p.name, err); d != nil {
			p.add(d)
		}
	}
	return err
}

// jsonDocuments returns all the values of a JSON stream, or none.
func jsonDocuments(text []byte) ([]*document, error) {
	var documents []*document
	decoder := json.NewDecoder(bytes.NewReader(text))
	for line, counted := 1, 0; ; {
		var raw json.RawMessage
		var syntax *json.SyntaxError
		switch err := decoder.Decode(&raw); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case errors.As(err, &syntax):
			// The decoder's offset is not one in the text; that of a whole value is.
			from := int(decoder.InputOffset())
			_ = errors.As(json.Unmarshal(text[from:], &raw), &syntax)
			return nil, tree.Faultf("", lineAt(text, from+int(syntax.Offset)-1), "invalid JSON: %v", err)
		case err != nil:
			return nil, tree.Faultf("", lineAt(text, len(text)-1), "invalid JSON: the file ends inside a value")
		}
		start := int(decoder.InputOffset()) - len(raw)
		line, counted = line+bytes.Count(text[counted:start], newline), start
		d := &document{json: raw, line: line, shift: line - 1}
		var root yamlv3.Node
		if yamlv3.Unmarshal(raw, &root) == nil {
			d.node = root.Content[0]
		}
		documents = append(documents, d)
	}
}

func (p *parser) add(d *document) {
	var value any
	repeats, err := kjson.UnmarshalStrict(d.json, &value, kjson.DisallowDuplicateFields)
	switch {
	case err != nil:
		p.faults = append(p.faults, tree.Faultf(p.name, d.line, "a number is too large, or values are nested too deeply"))
	case len(repeats) > 0:
		p.faults = append(p.faults, tree.Faultf(p.name, d.line, "invalid JSON: %v", repeats[0]))
	case value != nil && !p.SyntaxOnly:
		p.object(value, place{d, d.node})
	}
}
