// Package suggest finds the word that someone probably meant.
package suggest

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// longestWord bounds the work: nothing longer is a slip of the hand.
const longestWord = 200

// Nearest returns the option closest to word, ignoring case, if it is close enough to be what
// was meant: about one edit in three letters, or one word starting with the other. The first
// option wins a tie.
func Nearest[S ~string](word string, options []S) (S, bool) {
	var best S
	if word == "" || len(word) > longestWord {
		return best, false
	}
	word = strings.ToLower(word)
	least := -1
	for _, option := range options {
		lower := strings.ToLower(string(option))
		edits := levenshtein.ComputeDistance(word, lower)
		if (least < 0 || edits < least) && near(word, lower, edits) {
			best, least = option, edits
		}
	}
	return best, least >= 0
}

func near(a, b string, edits int) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	switch {
	case edits <= min(len(b)/3, 4):
		return true
	case len(a) < 4:
		return false
	default:
		return strings.HasPrefix(b, a) || edits == 2 && swapped(a, b)
	}
}

// Slip reports whether two names differ only as a typist's would: in case, by a swap, or by a letter inside one of them.
// The names of siblings, such as prod1 and prod2 or dc-a and dc-b, do not.
func Slip(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(b) > longestWord || digits(a) != digits(b) {
		return false
	}
	if len(a) == len(b) {
		return a == b || len(a) > 2 && swapped(a, b)
	}
	return levenshtein.ComputeDistance(a, b) == 1 && !strings.Contains(b, a)
}

func digits(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsDigit(r) }), " ")
}

// swapped reports whether two neighbours changed places, which Levenshtein counts as two edits.
func swapped(a, b string) bool {
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

// Hint ends a message about a wrong word: it asks after the nearest option, or else lists them all.
func Hint[S ~string](word string, options []S) string {
	if nearest, ok := Nearest(word, options); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "write " + Either(options)
}

// Either lists options as "a, b or c".
func Either[S ~string](options []S) string {
	var b strings.Builder
	for i, option := range options {
		switch i {
		case 0:
		case len(options) - 1:
			b.WriteString(" or ")
		default:
			b.WriteString(", ")
		}
		b.WriteString(string(option))
	}
	return b.String()
}
