package transports

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/screenrelay/screenrelay/internal/tail"
)

const exitGrace = 500 * time.Millisecond

func execSource(command string) Source {
	label := "exec:" + programName(command)
	return Source{label: label, remote: true, dial: func(context.Context) (io.ReadWriteCloser, error) {
		return startCommand(label, command)
	}}
}

// programName skips leading assignments, such as SSHPASS=secret.
func programName(command string) string {
	for word := range strings.FieldsSeq(command) {
		if strings.ContainsAny(word, `'"\`) {
			break
		}
		if !strings.Contains(word, "=") {
			return word
		}
	}
	return "sh"
}

// commandUpstream is a running command's standard input and output.
type commandUpstream struct {
	label   string
	cmd     *exec.Cmd
	stdin   io.WriteCloser
	stdout  *os.File
	stderr  tail.Buffer   // readable once exited is closed
	exited  chan struct{} // closed once cmd.ProcessState is set
	closing sync.Once
}

func startCommand(label, command string) (io.ReadWriteCloser, error) {
	// Not cmd.StdoutPipe, which Wait would close with output still unread.
	stdout, childStdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childStdout.Close()
	cmd := exec.Command("/bin/sh", "-c", command)
	u := &commandUpstream{label: label, cmd: cmd, stdout: stdout, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = childStdout, &u.stderr, exitGrace/2
	// A session of its own lets Close end a whole pipeline, and makes a
	// password prompt fail with a message instead of waiting on our terminal.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if u.stdin, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start %s: %w", label, err), stdout.Close())
	}
	go func() {
		_ = cmd.Wait() // explain reports ProcessState
		close(u.exited)
	}()
	return u, nil
}

func (u *commandUpstream) Read(p []byte) (int, error) {
	n, err := u.stdout.Read(p)
	return n, u.explain(err)
}

func (u *commandUpstream) Write(p []byte) (int, error) {
	n, err := u.stdin.Write(p)
	return n, u.explain(err)
}

// explain replaces the error of a closed pipe with why the command ended.
func (u *commandUpstream) explain(err error) error {
	if err == nil || !u.exitsWithin(exitGrace) {
		return err
	}
	if said := strings.TrimSpace(string(u.stderr)); said != "" {
		return fmt.Errorf("%s ended (%v): %s", u.label, u.cmd.ProcessState, said)
	}
	return fmt.Errorf("%s ended (%v)", u.label, u.cmd.ProcessState)
}

func (u *commandUpstream) exitsWithin(d time.Duration) bool {
	select {
	case <-u.exited:
		return true
	case <-time.After(d):
		return false
	}
}

// Close ends the command and whatever it started.
func (u *commandUpstream) Close() error {
	u.closing.Do(func() {
		u.stdin.Close()
		u.stdout.Close()
		group := -u.cmd.Process.Pid
		_ = syscall.Kill(group, syscall.SIGTERM) // fails only if all have ended
		u.exitsWithin(exitGrace)
		_ = syscall.Kill(group, syscall.SIGKILL) // the shell may have ended and left the rest
		u.exitsWithin(exitGrace)                 // not for ever: it may be another user's, or stuck in the kernel
	})
	return nil
}
