//go:build unix

package harness

import (
	"os"
	"syscall"
)

func suspend(p *os.Process) (resume func() error, err error) {
	return func() error { return p.Signal(syscall.SIGCONT) }, p.Signal(syscall.SIGSTOP)
}
