package rig

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// Process is a running program, in a process group of its own.
type Process struct {
	cmd    *exec.Cmd
	output transcript
	exited chan struct{}
}

// Start runs cmd until the test ends. What it prints, unless cmd sends that
// elsewhere, is kept for Output and logged if the test fails.
func Start(tb TB, cmd *exec.Cmd) *Process {
	tb.Helper()
	NeedsPrograms(tb)
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.output
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &p.output
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.WaitDelay = time.Second
	started := make(chan error)
	go p.run(besideCaller(), started)
	if err := <-started; err != nil {
		tb.Fatalf("%v (`make deps` installs what the tests need)", err)
	}
	tb.Cleanup(func() {
		p.Stop()
		if out := p.Output(); tb.Failed() && out != "" {
			tb.Logf("%s printed:\n%s", filepath.Base(cmd.Path), out[max(0, len(out)-3000):])
		}
	})
	return p
}

// run keeps its thread, because Pdeathsig fires when the thread that forked ends.
func (p *Process) run(inNetwork func(func() error) error, started chan<- error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(p.exited)
	err := inNetwork(p.cmd.Start)
	started <- err
	if err == nil {
		_ = p.cmd.Wait()
		p.signal(syscall.SIGKILL) // whatever it left behind
	}
}

func (p *Process) signal(sig syscall.Signal) {
	select {
	case <-p.exited:
	default:
		_ = syscall.Kill(-p.PID(), sig)
	}
}

// PID returns the process's id, which is also its group's.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Output returns what the process has printed so far.
func (p *Process) Output() string { return p.output.String() }

// Exited is closed once the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// ExitCode waits for the process to end, and returns -1 if a signal ended it.
func (p *Process) ExitCode() int {
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

// Pause freezes the process with SIGSTOP.
func (p *Process) Pause() { p.signal(syscall.SIGSTOP) }

// Resume undoes Pause.
func (p *Process) Resume() { p.signal(syscall.SIGCONT) }

// Kill ends the process with SIGKILL and waits until it is gone.
func (p *Process) Kill() {
	p.signal(syscall.SIGKILL)
	<-p.exited
}

// Stop ends the process with SIGTERM, or kills it if that takes too long.
func (p *Process) Stop() {
	p.signal(syscall.SIGTERM)
	p.Resume()
	select {
	case <-p.exited:
	case <-time.After(5 * time.Second):
		p.Kill()
	}
}

// Output runs cmd to its end and returns its stdout. Any exit code but 0 is a failure.
func Output(tb TB, cmd *exec.Cmd) string {
	tb.Helper()
	NeedsPrograms(tb)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("%v: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

// transcript is a buffer that can be read while a process writes to it.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
