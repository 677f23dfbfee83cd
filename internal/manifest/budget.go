package manifest

import (
	"bytes"
	"fmt"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	"go.yaml.in/yaml/v3"

	"github.com/sluice-gitops/sluice/internal/diag"
)

// The limits of one Load. Bytes and separators are known before anything is parsed.
const (
	maxInputSize       = 256 << 20
	maxInputSeparators = 20_000_000
	maxInputAliased    = 20_000_000
	maxObjects         = 250_000
	maxProblems        = 500_000
	// maxFruitless ends the parsing of YAML that gives no object, which takes a second for a million separators.
	maxFruitless = 3_000_000
)

// The limits of one document, or of one item of a long list.
const (
	maxDocumentSize       = 32 << 20
	maxDocumentSeparators = 1_500_000
	// largeDocument is the size from which a tree takes enough memory to matter.
	largeDocument = 256 << 10
)

// allowance is how much of one thing the whole input may have.
type allowance struct {
	limit   int64
	refusal string
	used    atomic.Int64
}

// budget holds one Load to its limits, however the input is spread over files and documents.
type budget struct {
	bytes, separators, aliased, documents, objects, problems, fruitless allowance

	spent atomic.Bool
	// large lets one large document be parsed at a time, however many cores there are.
	large   sync.Mutex
	schemas schemaTexts
	trees   *lru.Cache[*byte, *yaml.Node] // by the start of their text
}

func newBudget() *budget {
	const fewer = "; give one run fewer manifests"
	of := func(limit int64, format string) allowance {
		return allowance{limit: limit, refusal: fmt.Sprintf(format, limit)}
	}
	trees, _ := lru.New[*byte, *yaml.Node](4) // fails only for a size below 1
	return &budget{
		trees:      trees,
		bytes:      allowance{limit: maxInputSize, refusal: fmt.Sprintf("the input is larger than the limit of %d MiB in all"+fewer, maxInputSize>>20)},
		separators: of(maxInputSeparators, "the input has more than %d separators (: , - ? [ {) in all"+fewer),
		aliased:    of(maxInputAliased, "the documents with aliases expand to more than %d values in all"+fewer),
		documents:  of(maxObjects, "the input has more than %d documents and list items"+fewer),
		objects:    of(maxObjects, "the input has more than %d objects"+fewer),
		problems:   of(maxProblems, "stopped after %d problems; mend some, and run again"),
		fruitless:  of(maxFruitless, "stopped after %d separators (: , - ? [ {) in YAML documents that are faulty or skipped; mend those, or leave them out"),
	}
}

// take uses up n of an allowance. Only the first to pass any limit gets a problem; all must then stop.
func (b *budget) take(a *allowance, n int) (ok bool, problems diag.Problems) {
	if a.used.Add(int64(n)) > a.limit && b.spent.CompareAndSwap(false, true) {
		return false, diag.Problems{{Message: a.refusal}}
	}
	return !b.spent.Load(), nil
}

// turn waits until a document may be parsed, and returns what to call when its tree is dropped.
func (b *budget) turn(document Source) (done func()) {
	if len(document.text) < largeDocument {
		return func() {}
	}
	b.large.Lock()
	return b.large.Unlock
}

// separators bounds a text's tree before it is built: each brings at most two values.
func separators(text []byte) (n int) {
	for _, mark := range [...]string{":", ",", "[", "{", "?", "- ", "-\n", "-\t"} {
		n += bytes.Count(text, []byte(mark))
	}
	return n
}

// tooLarge says why a document may not be parsed, or "".
func tooLarge(text []byte) string {
	switch {
	case len(text) > maxDocumentSize:
		return fmt.Sprintf("the document is larger than the limit of %d MiB; split it with ---", maxDocumentSize>>20)
	case len(text) > maxDocumentSeparators && separators(text) > maxDocumentSeparators:
		return fmt.Sprintf("the document has more than %d separators (: , - ? [ {); split it with ---", maxDocumentSeparators)
	}
	return ""
}

// aliasedValues returns the size of a document with its aliases expanded.
// It is 0 without any, and for a document with a fault that loading it will report.
func (b *budget) aliasedValues(document Source) int {
	if document.json || !mayHaveAliases(document.text) {
		return 0
	}
	defer b.turn(document)()
	root, err := parseYAML(withoutIdleTabs(document.text))
	if err != nil {
		return 0
	}
	size, _ := expandedSize(root)
	return size
}

func mayHaveAliases(text []byte) bool { return startsAName(text, '&') && startsAName(text, '*') }

func startsAName(text []byte, mark byte) bool {
	for {
		at := bytes.IndexByte(text, mark)
		if at < 0 || at == len(text)-1 {
			return false
		}
		text = text[at+1:]
		if c := text[0]; c == '_' || c == '-' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' {
			return true
		}
	}
}

// loadWithinBudget is loadDocument, unless the input has passed a limit.
func loadWithinBudget(document Source, visit func(Foreign)) result {
	b := document.budget
	defer b.turn(document)()
	if b.spent.Load() {
		return result{}
	}
	r := loadDocument(document, visit)
	_, tooMany := b.take(&b.objects, r.Len())
	_, tooFaulty := b.take(&b.problems, len(r.problems))
	r.problems = append(append(r.problems, tooMany...), tooFaulty...)
	// JSON is left out: it is quick to parse, and a folder's schemas are tried as manifests.
	if r.Len() == 0 && !r.visited && !document.json {
		_, refusal := b.take(&b.fruitless, separators(document.text))
		r.problems = append(r.problems, refusal...)
	}
	return r
}

// schemaTexts reads each schema file once, however many topics name it.
type schemaTexts struct {
	mu     sync.Mutex
	byPath map[string]string
	size   int
}

func (s *schemaTexts) get(path string, read func() (string, error)) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if text, known := s.byPath[path]; known {
		return text, nil
	}
	if s.size <= maxInputSize {
		text, err := read()
		if err != nil {
			return "", err
		}
		if s.size += len(text); s.size <= maxInputSize {
			if s.byPath == nil {
				s.byPath = map[string]string{}
			}
			s.byPath[path] = text
			return text, nil
		}
	}
	return "", fmt.Errorf("the schema files are larger than the limit of %d MiB in all; give one run fewer manifests", maxInputSize>>20)
}
