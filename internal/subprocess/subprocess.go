// Package subprocess uses a command's standard input and output as a connection.
package subprocess

import (
	"cmp"
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// killGrace is how long a command has to end after each signal.
	killGrace = 500 * time.Millisecond
	// keptStderr is how many bytes of its last words explain why a command ended.
	keptStderr = 1024
)

// A Conn is a net.Conn to a running command.
type Conn struct {
	cmd           *exec.Cmd
	stdin, stdout *os.File
	stderr        tail
	exited        chan struct{} // closed once stderr and outcome may be read
	outcome       error
	closing       sync.Once
}

// Start runs a command. Its standard error goes to stderr or, if that is nil, is kept for LastWords.
func Start(argv []string, stderr io.Writer) (*Conn, error) {
	// The pipes of os/exec will not do: they have no deadlines, and Wait closes them with output still unread.
	theirInput, stdin, inErr := os.Pipe()
	stdout, theirOutput, outErr := os.Pipe()
	defer theirInput.Close()
	defer theirOutput.Close()
	cmd := exec.Command(argv[0], argv[1:]...)
	c := &Conn{cmd: cmd, stdin: stdin, stdout: stdout, exited: make(chan struct{})}
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = theirInput, theirOutput, cmp.Or(stderr, io.Writer(&c.stderr)), killGrace/2
	// In a session of its own, a whole pipeline can be ended, and a password prompt fails instead of waiting on our terminal.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err := cmp.Or(inErr, outErr)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		c.HangUp()
		return nil, err
	}
	go func() {
		c.outcome = cmd.Wait()
		close(c.exited)
	}()
	return c, nil
}

func (c *Conn) Read(p []byte) (int, error)  { return c.stdout.Read(p) }
func (c *Conn) Write(p []byte) (int, error) { return c.stdin.Write(p) }

func (c *Conn) SetReadDeadline(t time.Time) error  { return c.stdout.SetDeadline(t) }
func (c *Conn) SetWriteDeadline(t time.Time) error { return c.stdin.SetDeadline(t) }
func (c *Conn) SetDeadline(t time.Time) error {
	return cmp.Or(c.SetReadDeadline(t), c.SetWriteDeadline(t))
}
func (c *Conn) LocalAddr() net.Addr  { return &net.UnixAddr{Net: "pipe"} }
func (c *Conn) RemoteAddr() net.Addr { return c.LocalAddr() }

// CloseWrite ends the command's input.
func (c *Conn) CloseWrite() error { return c.stdin.Close() }

// HangUp closes both streams, at which most commands end by themselves.
func (c *Conn) HangUp() {
	c.stdin.Close()
	c.stdout.Close()
}

// Close ends the command and whatever it started.
func (c *Conn) Close() error {
	c.closing.Do(func() {
		c.HangUp()
		// The command may obey the first and leave children. Waiting is bounded, since it may be another user's, or stuck in the kernel.
		for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			_ = syscall.Kill(-c.cmd.Process.Pid, signal) // fails only if all have ended
			c.ExitsWithin(killGrace)
		}
	})
	return nil
}

// ExitsWithin waits for the command to end, and reports whether it has.
func (c *Conn) ExitsWithin(patience time.Duration) bool {
	select {
	case <-c.exited:
		return true
	case <-time.After(patience):
		return false
	}
}

// Wait returns what exec.Cmd.Wait did, or the context's error.
func (c *Conn) Wait(ctx context.Context) error {
	select {
	case <-c.exited:
		return c.outcome
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// LastWords returns how the command ended, and the end of its standard error as one line. It must have ended.
func (c *Conn) LastWords() (*os.ProcessState, string) {
	return c.cmd.ProcessState, strings.Join(strings.Fields(string(c.stderr)), " ")
}

// tail is the end of what has been written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-keptStderr):]
	return len(p), nil
}
