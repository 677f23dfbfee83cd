package harness

import (
	"fmt"
	"strings"
	"testing"
)

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError wants an error that holds phrase, or none for an empty phrase.
func WantError(t testing.TB, what string, err error, phrase string) {
	t.Helper()
	if (err == nil) != (phrase == "") || err != nil && !strings.Contains(err.Error(), phrase) {
		t.Errorf("%s: got the error %v, want %q", what, err, phrase)
	}
}

// Holds returns an error unless text holds every part. It suits Eventually.
func Holds(text string, parts ...string) error {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return fmt.Errorf("%q is missing from: %s", part, text)
		}
	}
	return nil
}
