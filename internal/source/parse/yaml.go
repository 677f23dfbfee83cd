package parse

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/sluice-gitops/sluice/internal/source/tree"
)

// yamlDocument converts one chunk. The values come from Kubernetes' own converter. That gives no
// positions and drops repeated keys and trailing text silently, so a syntax tree is checked first.
func (p *parser) yamlDocument(c chunk) (*document, error) {
	// With a line before the text, the library's messages name a line even for the first.
	decoder := yamlv3.NewDecoder(io.MultiReader(bytes.NewReader(newline), bytes.NewReader(c.text)))
	shift := c.line - 2
	var root yamlv3.Node
	switch err := decoder.Decode(&root); {
	case errors.Is(err, io.EOF):
		return nil, nil
	case err != nil:
		return nil, syntaxFault(c, err)
	}
	if err := decoder.Decode(new(yamlv3.Node)); err == nil {
		return nil, tree.Faultf("", c.line, "a second document starts without a line of ---")
	} else if !errors.Is(err, io.EOF) {
		return nil, syntaxFault(c, err)
	}
	top := root.Content[0]
	m := measure{repeats: p.AllowRepeatedKeys, top: top, anchors: map[*yamlv3.Node]int{}}
	size, fault := m.node(top)
	if fault != nil {
		fault.Line += shift
		return nil, fault
	}
	if p.size += size; p.size > tree.MaxFileBytes {
		return nil, tree.Faultf("", top.Line+shift, "%v", tooManyAliases())
	}
	text, err := yaml.YAMLToJSON(c.text)
	if err != nil {
		// The library's message would quote the value, which may be secret.
		return nil, tree.Faultf("", top.Line+shift, "a key or value has no form in JSON: look for a null key, .inf, .nan, or a wrong tag or merge")
	}
	return &document{json: text, line: top.Line + shift, node: top, shift: shift}, nil
}

var (
	position      = regexp.MustCompile(`^line (\d+): `)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	// The library counts lines from 0 in these messages of its parser, and from 1 in all others.
	fromZero = regexp.MustCompile(`^(did not find expected (key|node content|'-' indicator|',' or|<document start>)|found undefined tag handle)`)
	// For these it names the line where the block starts. Kubernetes' converter names that of the fault.
	inBlock = regexp.MustCompile(`did not find expected (key|'-' indicator)|found a tab character`)
)

func syntaxFault(c chunk, err error) error {
	if inBlock.MatchString(err.Error()) {
		if _, exact := yaml.YAMLToJSON(slices.Concat(newline, c.text)); exact != nil && inBlock.MatchString(exact.Error()) {
			err = exact
		}
	}
	message, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if found := position.FindStringSubmatch(message); found != nil {
		message = message[len(found[0]):]
		if line, _ = strconv.Atoi(found[1]); !fromZero.MatchString(message) {
			line--
		}
	}
	if found := unknownAnchor.FindStringSubmatch(message); found != nil {
		// The name may be an unquoted password.
		line = lineAt(c.text, bytes.Index(c.text, []byte("*"+found[1])))
		message = "an alias has no anchor: quote a value that starts with *"
	}
	return tree.Faultf("", c.line+max(line, 1)-1, "invalid YAML: %s", message)
}

func tooManyAliases() *tree.Fault {
	return tree.TooLarge("with its aliases expanded, the file", tree.MaxFileBytes)
}

// measure checks a document's keys, and adds up its size without expanding aliases.
type measure struct {
	repeats bool
	top     *yamlv3.Node
	anchors map[*yamlv3.Node]int
}

func (m measure) node(n *yamlv3.Node) (size int, fault *tree.Fault) {
	if n.Kind == yamlv3.AliasNode {
		size, done := m.anchors[n.Alias]
		if !done {
			return 0, tree.Faultf("", n.Line, "an alias stands inside its own anchor")
		}
		return size, nil
	}
	if n.Kind == yamlv3.MappingNode {
		if fault := m.keys(n); fault != nil {
			return 0, fault
		}
	}
	size = max(8, len(n.Value)) // Even an empty value takes memory.
	for _, child := range n.Content {
		more, fault := m.node(child)
		if fault != nil {
			return 0, fault
		}
		if size += more; size > tree.MaxFileBytes {
			return 0, tree.Faultf("", child.Line, "%v", tooManyAliases())
		}
	}
	if n.Anchor != "" {
		m.anchors[n] = size
	}
	return size, nil
}

func (m measure) keys(mapping *yamlv3.Node) *tree.Fault {
	seen := map[string]bool{}
	for i := 0; i < len(mapping.Content); i += 2 {
		switch key := mapping.Content[i]; {
		case key.Kind == yamlv3.AliasNode || key.Tag == "!!merge":
		case key.Kind != yamlv3.ScalarNode:
			return tree.Faultf("", key.Line, "a key must be text: quote a value that starts with {{")
		case seen[key.Value] && mapping == m.top:
			return tree.Faultf("", key.Line, "the key %.60q appears twice: put a line of --- between objects", key.Value)
		case seen[key.Value] && !m.repeats:
			return tree.Faultf("", key.Line, "the key %.60q appears twice", key.Value)
		default:
			seen[key.Value] = true
		}
	}
	return nil
}

// field returns the value of a key in a mapping, or nil.
func field(mapping *yamlv3.Node, key string) *yamlv3.Node {
	for i := 0; mapping != nil && mapping.Kind == yamlv3.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}
