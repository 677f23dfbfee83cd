package manual

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sluice-gitops/sluice/test/harness"
)

// patience bounds a command. It is generous because test machines are often overloaded.
const patience = 5 * time.Minute

// prelude puts the built programs on PATH, and keeps the environment for the next command.
const prelude = `PATH=$1/bin:$PATH; trap 'env -0 > "$1/env"' EXIT` + "\n"

var program = regexp.MustCompile(`(?:^|[(|] ?)(sluice|kubectl sluice|sluice-operator) `)

// start starts a step's command in bash, after a prefix. The function that it returns waits, and checks the exit code and output.
func (r *Reader) start(step Step, prefix string) func(code int) string {
	t := r.t
	t.Helper()
	if step.Command == "" {
		t.Fatalf("%s: the test does not compare this output:\n%s", step.Place, step)
	}
	line := r.replaced(step.Command)
	if m := program.FindStringSubmatch(line); m != nil {
		name := strings.ReplaceAll(m[1], " ", "-")
		if err := os.Symlink(harness.Binary(t, name), filepath.Join(r.home, "bin", name)); !os.IsExist(err) {
			must(t, err)
		}
	}

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	cmd := exec.CommandContext(ctx, "bash", "-e", "-o", "pipefail", "-c", prelude+prefix+line, "bash", r.home)
	var printed strings.Builder
	// A busy machine must not add a line of progress.
	cmd.Env = append(slices.Clone(r.Env), "SLUICE_NO_PROGRESS=1")
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = r.Dir, &printed, &printed, time.Minute
	wait := sync.OnceValue(cmd.Wait)
	t.Cleanup(func() { cancel(); _ = wait() })
	must(t, cmd.Start())

	return func(code int) string {
		t.Helper()
		err := wait()
		output := printed.String()
		if cmd.ProcessState.ExitCode() != code {
			t.Fatalf("%s: %s\nended with %v, want exit code %d:\n%s", step.Place, line, err, code, output)
		}
		t.Logf("$ %s\n%s", line, output)
		if shown := r.replaced(step.Output); shown != "" && !shows(r.steady(shown), r.steady(output)) {
			t.Errorf("%s: %s\nprinted\n%s\nbut the page shows\n%s", step.Place, line, output, shown)
		}
		if prefix == "" {
			r.keepEnvironment()
		}
		return output
	}
}

func (r *Reader) keepEnvironment() {
	env, err := os.ReadFile(filepath.Join(r.home, "env"))
	must(r.t, err)
	r.Env = strings.Split(strings.TrimSuffix(string(env), "\x00"), "\x00")
	for _, variable := range r.Env {
		if dir, ok := strings.CutPrefix(variable, "PWD="); ok {
			r.Dir = dir
		}
	}
}
