package cli_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice-gitops/sluice/internal/cli"
)

func TestTheShopExampleAppliesAndVerifiesClean(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	type output struct {
		Summary           map[string]int
		Changes, Warnings []json.RawMessage
	}
	run := func(command string) output {
		t.Helper()
		var stdout, stderr bytes.Buffer
		args := []string{command, "-f", filepath.Join("..", "..", "examples", "shop"), "--sandbox", "-o", "json"}
		if code := cli.Run(t.Context(), args, strings.NewReader(""), &stdout, &stderr); code != 0 {
			t.Fatalf("%s exits %d:\n%s%s", command, code, &stdout, &stderr)
		}
		var out output
		if err := json.Unmarshal(stdout.Bytes(), &out); err != nil {
			t.Fatal(err)
		}
		if len(out.Warnings) > 0 || strings.Count(stderr.String(), "\n") != 1 {
			t.Errorf("%s says more than that it is a simulator:\n%s%s", command, &stderr, out.Warnings)
		}
		return out
	}
	if summary := run("apply").Summary; len(summary) != 1 || summary["Succeeded"] == 0 {
		t.Errorf("outcomes %v, want only Succeeded", summary)
	}
	if changes := run("verify").Changes; len(changes) > 0 {
		t.Errorf("verify finds %s", changes)
	}
}
