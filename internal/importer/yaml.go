package importer

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
)

const indentStep = 2

// Stream returns the resources as one YAML stream.
func Stream(resources []api.Resource) []byte {
	var text []byte
	for _, r := range resources {
		text = appendYAML(append(text, "---\n"...), r)
	}
	return text
}

// appendYAML writes a resource with its spec's fields in the API's order, and without empty ones.
// YAML libraries sort the keys, or take longer than the rest of an import.
func appendYAML(text []byte, r api.Resource) []byte {
	e := emitter{text}
	e.write("apiVersion: ", api.APIVersion, "\nkind: ", string(r.ResourceKind()),
		"\nmetadata:\n  name: ", scalar(r.GetName()))
	if r.GetNamespace() != "" {
		e.write("\n  namespace: ", scalar(r.GetNamespace()))
	}
	e.marks("labels", r.GetLabels())
	e.marks("annotations", r.GetAnnotations())
	e.write("\nspec:")
	e.value(reflect.ValueOf(r).Elem().FieldByName("Spec"), indentStep)
	return append(e.text, '\n')
}

type emitter struct{ text []byte }

func (e *emitter) write(parts ...string) {
	for _, part := range parts {
		e.text = append(e.text, part...)
	}
}

// marks writes labels or annotations, if there are any.
func (e *emitter) marks(key string, marks map[string]string) {
	if len(marks) > 0 {
		e.write("\n  ", key, ":")
		e.value(reflect.ValueOf(marks), 2*indentStep)
	}
}

func (e *emitter) newLine(indent int) {
	e.text = append(e.text, '\n')
	for range indent {
		e.text = append(e.text, ' ')
	}
}

// value writes what follows a key. indent is that of the lines below the key.
func (e *emitter) value(v reflect.Value, indent int) {
	switch v = reflect.Indirect(v); {
	case v.Kind() == reflect.Struct:
		e.fields(v, indent, false)
	case v.Kind() == reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(x, y reflect.Value) int { return strings.Compare(x.String(), y.String()) })
		for _, key := range keys {
			e.newLine(indent)
			e.write(scalar(key.String()), ":")
			e.value(v.MapIndex(key), indent+indentStep)
		}
	case v.Kind() == reflect.Slice:
		e.list(v, indent)
	case v.Kind() == reflect.String:
		e.string(v.String(), indent)
	case v.CanInt():
		e.write(" ", strconv.FormatInt(v.Int(), 10))
	case v.CanFloat():
		e.write(" ", number(v.Float()))
	default:
		e.write(" ", strconv.FormatBool(v.Bool()))
	}
}

// fields writes a struct. That of a list's item starts on the current line.
func (e *emitter) fields(v reflect.Value, indent int, sameLine bool) {
	for _, f := range fieldsOf(v.Type()) {
		value := v.FieldByIndex(f.index)
		if value.IsZero() || (value.Kind() == reflect.Map || value.Kind() == reflect.Slice) && value.Len() == 0 {
			continue
		}
		if !sameLine {
			e.newLine(indent)
		}
		sameLine = false
		e.write(f.key, ":")
		e.value(value, indent+indentStep)
	}
}

// list writes words, such as operations, on one line, and structs one below the other.
func (e *emitter) list(v reflect.Value, indent int) {
	if v.Type().Elem().Kind() == reflect.String {
		items := make([]string, v.Len())
		for i := range items {
			items[i] = scalar(v.Index(i).String())
		}
		e.write(" [", strings.Join(items, ", "), "]")
		return
	}
	for i := range v.Len() {
		e.newLine(indent)
		e.write("- ")
		e.fields(v.Index(i), indent+indentStep, true)
	}
}

// string writes text of several lines as a block, where that keeps every byte.
func (e *emitter) string(s string, indent int) {
	body, ended := strings.CutSuffix(s, "\n")
	unprintable := func(r rune) bool { return r != '\n' && r != '\t' && !strconv.IsPrint(r) }
	if !strings.Contains(body, "\n") || body != strings.TrimSpace(body) || strings.ContainsFunc(body, unprintable) {
		e.write(" ", scalar(s))
		return
	}
	if e.write(" |"); !ended {
		e.write("-")
	}
	for line := range strings.SplitSeq(body, "\n") {
		e.newLine(min(len(line), 1) * indent)
		e.write(line)
	}
}

// notStrings are the words that YAML 1.1, and so kubectl, reads as something else.
var notStrings = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}

// scalar quotes all but words and paths that no YAML version could misread. Go's escapes are a subset of YAML's.
func scalar(s string) string {
	letter := func(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
	odd := func(r rune) bool { return !letter(r) && (r < '0' || r > '9') && !strings.ContainsRune("._-/:=@", r) }
	word := strings.TrimLeft(strings.TrimPrefix(s, "../"), "_")
	if word == "" || !letter(rune(word[0])) || strings.ContainsFunc(word, odd) || strings.HasSuffix(word, ":") ||
		slices.ContainsFunc(notStrings, func(other string) bool { return strings.EqualFold(word, other) }) {
		return strconv.Quote(s)
	}
	return s
}

// number writes a float as YAML 1.1 reads one: in digits, or with a dot before the exponent.
func number(f float64) string {
	if 1e-6 <= f && f < 1e15 {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	text := strconv.FormatFloat(f, 'e', -1, 64)
	if !strings.Contains(text, ".") {
		return strings.Replace(text, "e", ".0e", 1)
	}
	return text
}

type field struct {
	key   string
	index []int
}

var fieldsByType sync.Map

// fieldsOf returns a struct's fields under their JSON names, with those of inline structs.
func fieldsOf(t reflect.Type) []field {
	if known, ok := fieldsByType.Load(t); ok {
		return known.([]field)
	}
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		if key, _, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" {
			fields = append(fields, field{key, f.Index})
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}
