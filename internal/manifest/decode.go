package manifest

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/diag"
	"github.com/sluice-gitops/sluice/internal/suggest"
	"github.com/sluice-gitops/sluice/internal/validate"
)

// decoder fills an API object from its nodes by json tags. It goes on after an error.
type decoder struct {
	root     *yaml.Node
	path     []step // to the value in hand; made into text only for a problem
	problems diag.Problems
	missing  diag.Problems // held back, since a later key may turn out to be the field misplaced
	// Fields with an error, of which nothing more is said, and (false) their parents.
	failed map[string]bool
	// foreign is set for another tool's object, where an unknown field is only a warning.
	foreign bool
}

// step leads to a field of a struct, an entry of a map or an item of a list.
type step struct {
	in    reflect.Type
	name  string
	index int
	line  int
}

func pathText(steps []step) string {
	path := ""
	for _, s := range steps {
		switch s.in.Kind() {
		case reflect.Map:
			path = validate.KeyPath(path, s.name)
		case reflect.Slice:
			path = validate.IndexPath(path, s.index)
		default:
			path = fieldPath(path, s.name)
		}
	}
	return path
}

func fieldPath(parent, name string) string {
	if parent == "" {
		return validate.Printable(name)
	}
	return parent + "." + validate.Printable(name)
}

func (d *decoder) enter(s step) { d.path = append(d.path, s) }
func (d *decoder) leave()       { d.path = d.path[:len(d.path)-1] }

// problem is about the value in hand.
func (d *decoder) problem(severity diag.Severity, message string) diag.Problem {
	return diag.Problem{Severity: severity, Position: diag.Position{Line: d.path[len(d.path)-1].line}, Field: pathText(d.path), Message: message}
}

func (d *decoder) warn(message string) {
	d.problems = append(d.problems, d.problem(diag.Warning, message))
}

func (d *decoder) failf(format string, args ...any) {
	p := d.problem(diag.Error, fmt.Sprintf(format, args...))
	d.problems = append(d.problems, p)
	d.markFailed(p.Field)
}

func (d *decoder) markFailed(field string) {
	if d.failed == nil {
		d.failed = map[string]bool{}
	}
	d.failed[field] = true
	for parent := range parents(field) {
		if !d.failed[parent] {
			d.failed[parent] = false
		}
	}
}

// followsOn reports whether an error has been given for the field, a part of it or a parent.
func (d *decoder) followsOn(field string) bool {
	if _, ok := d.failed[field]; ok {
		return true
	}
	for parent := range parents(field) {
		if d.failed[parent] {
			return true
		}
	}
	return false
}

// parents yields the paths that a path leads through.
func parents(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(path) {
			if (path[i] == '.' || path[i] == '[') && !yield(path[:i]) {
				return
			}
		}
	}
}

func (d *decoder) reportMissing() {
	d.locate(d.missing)
	for _, p := range d.missing {
		d.markFailed(p.Field)
	}
}

// locate adds problems that were found elsewhere, with their lines, unless they follow on.
func (d *decoder) locate(problems diag.Problems) {
	for _, p := range problems {
		if !d.followsOn(p.Field) {
			p.Line = lineOf(d.root, p.Field)
			d.problems = append(d.problems, p)
		}
	}
}

func (d *decoder) value(n *yaml.Node, v reflect.Value) {
	n = follow(n)
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.value(n, v.Elem())
	case n.Style&yaml.TaggedStyle != 0 && (!strings.HasPrefix(n.Tag, "!!") || n.Tag == "!!binary"):
		d.failf("YAML tags are not supported; quote a value that starts with !")
	case kind == reflect.Struct && n.Kind == yaml.MappingNode:
		d.fields(n, v)
	case kind == reflect.Map && n.Kind == yaml.MappingNode:
		d.mapping(n, v)
	case kind == reflect.Slice && n.Kind == yaml.SequenceNode:
		d.list(n, v)
	case v.Type() == reflect.TypeFor[ConfigValues]() && n.Kind == yaml.ScalarNode:
		v.Set(reflect.ValueOf(ConfigValues{""}))
		d.value(n, v.Index(0))
	case n.Kind != yaml.ScalarNode || isNull(n) || !d.scalar(n, v):
		d.failf("expected %s, found %s%s", expectation(v.Type()), describe(n), typeAdvice(n, v.Type()))
	}
}

func (d *decoder) fields(n *yaml.Node, v reflect.Value) {
	s := schemaOf(v.Type())
	type state struct {
		line int // where the key first stands
		set  bool
	}
	states := make([]state, len(s))
	for pair := range slices.Chunk(entries(n), 2) {
		key := follow(pair[0])
		d.enter(step{in: v.Type(), name: key.Value, line: pair[0].Line})
		switch i := s.find(key.Value); {
		case i < 0:
			d.unknown(key, s)
		case states[i].line != 0:
			d.failf(repeated)
		default:
			states[i] = state{pair[0].Line, !isNull(follow(pair[1]))}
			if states[i].set && !s[i].ignored {
				d.value(pair[1], v.FieldByIndex(s[i].index))
			}
		}
		d.leave()
	}
	for i := range s {
		if s[i].required && !states[i].set {
			d.missing = append(d.missing, diag.Problem{Field: fieldPath(pathText(d.path), s[i].name), Message: "is required; write " + expectation(s[i].typ)})
		}
	}
}

const repeated = "is repeated; keep one"

func (d *decoder) mapping(n *yaml.Node, v reflect.Value) {
	t := v.Type()
	v.Set(reflect.MakeMap(t))
	name, value := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
	for pair := range slices.Chunk(entries(n), 2) {
		key := follow(pair[0])
		name.SetString(key.Value)
		value.SetZero()
		d.enter(step{in: t, name: key.Value, line: pair[0].Line})
		switch null := isNull(follow(pair[1])); {
		case d.badKey(key):
		case v.MapIndex(name).IsValid():
			d.failf(repeated)
		case null && t.Elem() == reflect.TypeFor[api.ConfigValue]():
			d.failf("has no value; give it one, or list the key in spec.unsetConfig to remove its override")
		default:
			if !null {
				d.value(pair[1], value)
			}
			v.SetMapIndex(name, value)
		}
		d.leave()
	}
}

// badKey reports a key that is not a name.
func (d *decoder) badKey(key *yaml.Node) bool {
	switch {
	case key.Kind != yaml.ScalarNode:
		d.failf("a key must be a name, not %s; if this is a template, render it first", describe(key))
	case key.Tag == tagMerge:
		d.failf("<< merges a map, or a list of maps")
	default:
		return false
	}
	return true
}

func (d *decoder) list(n *yaml.Node, v reflect.Value) {
	v.Set(reflect.MakeSlice(v.Type(), len(n.Content), len(n.Content)))
	for i, item := range n.Content {
		d.enter(step{in: v.Type(), index: i, line: item.Line})
		d.value(item, v.Index(i))
		d.leave()
	}
}

// expectation says what a value of a type looks like.
func expectation(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return expectation(t.Elem())
	case reflect.Struct:
		if t == reflect.TypeFor[api.Ref]() {
			return "a reference such as {valueFrom: {env: NAME}}"
		}
		s := schemaOf(t)
		if required := slices.DeleteFunc(slices.Clone(s), func(f field) bool { return !f.required }); len(required) > 0 {
			return "a map with " + strings.Join(required.names(), ", ")
		}
		return "a map with " + suggest.Either(s.names())
	case reflect.Map:
		return "a map"
	case reflect.Slice:
		if t == reflect.TypeFor[ConfigValues]() {
			return "a value or a list"
		}
		return "a list"
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a string"
	case reflect.Float32, reflect.Float64:
		return "a number"
	default:
		return "a whole number"
	}
}

func typeAdvice(n *yaml.Node, t reflect.Type) string {
	switch {
	case isNull(n):
		return "; give it a value, or remove it"
	case t.Kind() == reflect.Slice && t != reflect.TypeFor[ConfigValues]():
		return `; start each item with "- "`
	case t.Kind() == reflect.String && n.Kind == yaml.SequenceNode:
		return "; write one value, with commas if it has several parts"
	case t.Kind() == reflect.String:
		return `; quote a value that holds ": " or starts with {`
	}
	return ""
}
