package report

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// maxSimpleKey is the longest key that YAML takes without a leading "?".
const maxSimpleKey = 1024

// yaml writes compact, valid JSON as block YAML. It streams, where a YAML library
// holds every node and event: hundreds of megabytes for a large plan.
func (w *writer) yaml(doc string) {
	y := yamlWriter{w, doc}
	y.value(0)
}

type yamlWriter struct {
	*writer
	rest string // the JSON still to write
}

// value writes the next value from where the line stands, and its further lines at indent.
func (y *yamlWriter) value(indent int) {
	if !y.atBlock() {
		y.raw(y.scalar())
		y.endLine()
		return
	}
	list := y.take(1) == "["
	for {
		if list {
			y.raw("- ")
			y.value(indent + gap)
		} else {
			y.field(indent)
		}
		if y.take(1) != "," {
			return
		}
		y.pad(indent)
	}
}

func (y *yamlWriter) field(indent int) {
	if key := y.scalar(); len(key) < maxSimpleKey {
		y.raw(key)
	} else {
		y.raw("? " + key + "\n")
		y.pad(indent)
	}
	y.raw(y.take(len(":")))
	if y.atBlock() {
		y.endLine()
		y.pad(indent + gap)
	} else {
		y.raw(" ")
	}
	y.value(indent + gap)
}

// atBlock reports whether an object or list with content comes next.
func (y *yamlWriter) atBlock() bool {
	return y.rest[0] == '{' && y.rest[1] != '}' || y.rest[0] == '[' && y.rest[1] != ']'
}

func (y *yamlWriter) take(n int) string {
	s := y.rest[:n]
	y.rest = y.rest[n:]
	return s
}

// scalar takes a value that fits on a line, and returns it as YAML.
func (y *yamlWriter) scalar() string {
	switch y.rest[0] {
	case '{', '[':
		return y.take(len("{}"))
	case '"':
		return yamlString(y.string())
	default:
		return y.take(strings.IndexAny(y.rest, ",]}\n"))
	}
}

func (y *yamlWriter) string() string {
	end, escaped := 1, false
	for ; y.rest[end] != '"'; end++ {
		if y.rest[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	quoted := y.take(end + 1)
	if !escaped {
		return quoted[1:end]
	}
	var s string
	_ = json.Unmarshal([]byte(quoted), &s) // encoding/json wrote it
	return s
}

// yamlWords are not strings to YAML 1.1.
var yamlWords = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}

// yamlString quotes all but plain words. Go's escapes are a subset of YAML's.
func yamlString(s string) string {
	if s == "" || !isLetter(rune(s[0])) || strings.ContainsFunc(s, needsQuotes) ||
		strings.Contains(s, ": ") || strings.HasSuffix(s, ":") || strings.HasSuffix(s, " ") ||
		len(s) <= len("false") && slices.Contains(yamlWords, strings.ToLower(s)) {
		return WithoutCommands(strconv.Quote(s))
	}
	return s
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

func needsQuotes(r rune) bool {
	return !isLetter(r) && (r < '0' || r > '9') && !strings.ContainsRune(" ._-/:,()", r)
}
