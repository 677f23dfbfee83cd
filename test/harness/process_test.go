package harness_test

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice-gitops/sluice/test/harness"
)

func TestOnlyALostPortIsRetried(t *testing.T) {
	logs := []string{"bind: Address already in use", "bad setting", "never reached"}
	attempts := 0
	err := harness.WithFreeAddrs(1, func([]string) error {
		server, err := harness.StartProcess(exec.Command("echo", logs[attempts]), filepath.Join(t.TempDir(), "log"))
		if err != nil {
			return err
		}
		defer server.Stop()
		attempts++
		return server.Await(t.Context(), func() error { return errors.New("not ready") })
	})
	equal(t, "attempts", attempts, 2)
	if err == nil || !strings.Contains(err.Error(), "bad setting") {
		t.Errorf("got %v, want an error with the server's log", err)
	}
}
