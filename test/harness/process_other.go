//go:build !linux

package harness

import "os/exec"

// dieWithThread does nothing here: a server outlives a test binary that crashes.
func dieWithThread(*exec.Cmd) {}
