package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// Process is a server that runs in the background and writes to a log file.
type Process struct {
	cmd     *exec.Cmd
	logFile string
	exited  chan struct{}
}

// StartProcess starts cmd with its output in logFile. The caller must Stop it.
// On Linux it also ends when this program dies.
func StartProcess(cmd *exec.Cmd, logFile string) (*Process, error) {
	log, err := os.Create(logFile)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	dieWithThread(cmd)

	p := &Process{cmd: cmd, logFile: logFile, exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// The child dies with the thread that started it, so keep that thread until the child is gone.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.exited)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // Await reports the exit status.
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// Stop kills the process and waits until it is gone. It may be called again.
func (p *Process) Stop() {
	_ = p.cmd.Process.Kill() // It fails only if the process has ended.
	<-p.exited
}

// Log returns what the process has written so far.
func (p *Process) Log() string {
	log, err := os.ReadFile(p.logFile)
	if err != nil {
		return err.Error()
	}
	return string(log)
}

// Await calls ready until it returns nil. It fails, with the end of the log, if the process or ctx ends first.
func (p *Process) Await(ctx context.Context, ready func() error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-p.exited:
			cancel(fmt.Errorf("%s ended: %s", p.cmd.Args[0], p.cmd.ProcessState))
		case <-ctx.Done():
		}
	}()
	err := poll(ctx, ready)
	if err == nil {
		return nil
	}
	log := p.Log()
	if strings.Contains(strings.ToLower(log), "address already in use") {
		err = errors.Join(errPortTaken, err)
	}
	const tail = 6000
	return fmt.Errorf("%w\nthe log ends:\n%s", err, log[max(0, len(log)-tail):])
}

// output runs a program in dir and returns its stdout. An error holds all that it printed.
func output(ctx context.Context, dir, name string, args ...string) (string, error) {
	runtime.LockOSThread() // See StartProcess.
	defer runtime.UnlockOSThread()

	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, startEnv, &stdout, &stderr
	dieWithThread(cmd)
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", cmd, err, &stdout, &stderr)
	}
	return stdout.String(), nil
}
