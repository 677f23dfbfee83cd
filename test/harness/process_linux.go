package harness

import (
	"os/exec"
	"syscall"
)

// dieWithThread has the kernel kill cmd when the thread that starts it ends.
func dieWithThread(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
