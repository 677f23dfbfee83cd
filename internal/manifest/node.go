package manifest

import (
	"bytes"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// The tags of YAML's own scalars.
const (
	tagString = "!!str"
	tagInt    = "!!int"
	tagFloat  = "!!float"
	tagBool   = "!!bool"
	tagNull   = "!!null"
	tagMerge  = "!!merge"
)

// The limits of one document.
const (
	maxSeparators = 10_000_000 // line ends and commas: a bound on the search for a syntax error
	maxDepth      = 200
	maxKeys       = 5000
	// Aliases may grow a document to freeNodes plus aliasFactor times the nodes written.
	freeNodes   = 10_000
	aliasFactor = 50
	// bytesPerValue makes a long text count as many values, since each alias of it is checked anew.
	bytesPerValue = 64
)

func tooManyValues(text []byte) bool {
	return len(text) > maxSeparators && countLines(text)+bytes.Count(text, []byte(",")) > maxSeparators
}

// checkShape refuses a tree that would be costly or endless to walk. All other walks rely on it.
func checkShape(root *yaml.Node) error {
	if _, err := expandedSize(root); err != nil {
		return err
	}
	return flatten(root)
}

// expandedSize counts the values of a tree with its aliases expanded.
func expandedSize(root *yaml.Node) (int, error) {
	var s shape
	size, ok := s.measure(root, 0)
	switch {
	case !ok:
		return 0, fmt.Errorf("the document nests more than %d levels deep, or an alias holds itself", maxDepth)
	case size > float64(freeNodes+aliasFactor*s.written):
		return 0, fmt.Errorf("aliases make the document more than %d times as large; write the values out", aliasFactor)
	}
	return int(size), nil
}

// flatten expands merge keys once and for all, and bounds each map: every problem searches the maps on its path.
func flatten(n *yaml.Node) error {
	for _, child := range n.Content {
		if err := flatten(child); err != nil {
			return err
		}
	}
	if n.Kind == yaml.MappingNode {
		if n.Content = entries(n); len(n.Content) > 2*maxKeys {
			return fmt.Errorf("a map in the document has more than %d keys", maxKeys)
		}
	}
	return nil
}

type shape struct {
	written  int
	anchored map[*yaml.Node]float64 // sizes are floats because they can outgrow any integer
}

// measure counts the nodes under n with aliases expanded, visiting each node once.
func (s *shape) measure(n *yaml.Node, depth int) (size float64, ok bool) {
	s.written++
	if n.Kind == yaml.AliasNode {
		size, ok = s.anchored[n.Alias] // missing while the anchor is still open
		return size, ok
	}
	if depth > maxDepth {
		return 0, false
	}
	s.written += len(n.Value) / bytesPerValue
	size = float64(1 + len(n.Value)/bytesPerValue)
	for _, child := range n.Content {
		more, ok := s.measure(child, depth+1)
		if !ok {
			return 0, false
		}
		size += more
	}
	if n.Anchor != "" {
		if s.anchored == nil {
			s.anchored = map[*yaml.Node]float64{}
		}
		s.anchored[n] = size
	}
	return size, true
}

// follow returns what an alias stands for.
func follow(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == tagNull }

// entries returns a mapping's keys and values in turn, with merge keys expanded. A key that is
// written twice appears twice, and a merge of something other than maps stays as it is.
func entries(mapping *yaml.Node) []*yaml.Node {
	if !slices.ContainsFunc(mapping.Content, func(n *yaml.Node) bool { return n.Tag == tagMerge }) {
		return mapping.Content
	}
	var out, merged []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		if sources, ok := mergeSources(pair[0], follow(pair[1])); ok {
			merged = append(merged, sources...)
		} else {
			out = append(out, pair...)
		}
	}
	owner := map[string]int{} // which map gives a key: 0 is this one, and the earliest wins
	for pair := range slices.Chunk(out, 2) {
		owner[follow(pair[0]).Value] = 0
	}
	for i, source := range merged {
		for pair := range slices.Chunk(entries(follow(source)), 2) {
			key := follow(pair[0]).Value
			if first, taken := owner[key]; !taken || first == i+1 {
				owner[key], out = i+1, append(out, pair...)
			}
		}
	}
	return out
}

func mergeSources(key, value *yaml.Node) ([]*yaml.Node, bool) {
	if key.Tag != tagMerge {
		return nil, false
	}
	sources := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		sources = value.Content
	}
	return sources, !slices.ContainsFunc(sources, func(n *yaml.Node) bool { return follow(n).Kind != yaml.MappingNode })
}

// child returns the first value of a mapping's key, or nil.
func child(mapping *yaml.Node, key string) *yaml.Node {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(entries(mapping), 2) {
		if follow(pair[0]).Value == key {
			return follow(pair[1])
		}
	}
	return nil
}

// childText returns the text of a mapping's key, or "" if it has none.
func childText(mapping *yaml.Node, key string) string {
	if n := child(mapping, key); n != nil && !isNull(n) {
		return n.Value
	}
	return ""
}

// describe says what a node is, without its value, which may be a secret.
func describe(n *yaml.Node) string {
	switch {
	case n.Kind == yaml.MappingNode:
		return "a map"
	case n.Kind == yaml.SequenceNode:
		return "a list"
	case n.Tag == tagNull:
		return "nothing"
	case n.Tag == tagInt || n.Tag == tagFloat:
		return "a number"
	case n.Tag == tagBool:
		return "a boolean"
	}
	return "a string"
}
