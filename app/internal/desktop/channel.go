package desktop

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/screenrelay/screenrelay/internal/tail"
)

const (
	maxReply  = 64 << 10
	exitGrace = 2 * time.Second
)

// channel is the standard input and output of a shell in a sandbox. They are one end of a socket pair, which gives
// its users deadlines and a half close.
type channel struct {
	*watchedConn
	in      *bufio.Reader
	said    tail.Buffer   // the end of its stderr; readable once exited is closed
	exited  chan struct{} // closed once outcome is set
	outcome error
	kill    context.CancelFunc
}

// openChannel runs a script in a sandbox, and waits for its reply. The script goes to the shell's input, since ssh
// would split arguments again and docker would not. The context bounds the wait alone.
func openChannel(ctx context.Context, p place, script string, stderr io.Writer) (*channel, reply, error) {
	c, err := startShell(p, stderr)
	if err != nil {
		return nil, reply{}, refuse(codeSandboxFailed, "cannot reach the %s sandbox: %v", p.Backend, err)
	}
	inTime := context.AfterFunc(ctx, func() { c.Close() })
	// In braces, the shell reads all of it before it runs any, and so leaves none for the program.
	fmt.Fprintf(c, "{ %s; exit; }\n", script) // a failure shows in the reading
	r, err := c.readReply()
	switch {
	case !inTime():
		err = refuse(codeSandboxFailed, "the %s sandbox did not answer: %v", p.Backend, ctx.Err())
	case errors.Is(err, errSilent):
		err = refuse(codeSandboxFailed, "the %s sandbox did not answer: %v", p.Backend, err)
	case err != nil:
		err = refuse(codeSandboxFailed, "the %s sandbox failed: %v", p.Backend, c.explain(err))
	case r.Error != nil:
		err = r.Error
	default:
		c.allowSilence(0) // what follows is the stream of a protocol with its own probes, or of a user's program
		return c, r, nil
	}
	c.abort()
	return nil, reply{}, err
}

func startShell(p place, stderr io.Writer) (*channel, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	life, kill := context.WithCancel(context.Background())
	watched := &watchedConn{ours, replySilence}
	c := &channel{watchedConn: watched, in: bufio.NewReaderSize(watched, maxReply), exited: make(chan struct{}), kill: kill}
	cmd := exec.CommandContext(life, p.Prefix[0], append(p.Prefix[1:len(p.Prefix):len(p.Prefix)], "sh")...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = theirs, theirs, &c.said, exitGrace/4
	if stderr != nil {
		cmd.Stderr = stderr
	}
	// In a session of its own, a password prompt fails instead of waiting on our terminal.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	go func() {
		if c.outcome = cmd.Wait(); life.Err() != nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // whatever it started that ignored SIGTERM
		}
		close(c.exited)
	}()
	return c, nil
}

func socketPair() (ours net.Conn, theirs *os.File, err error) {
	syscall.ForkLock.RLock() // no other child may inherit them
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	file, theirs := os.NewFile(uintptr(pair[0]), "sandbox"), os.NewFile(uintptr(pair[1]), "sandbox")
	defer file.Close()
	if ours, err = net.FileConn(file); err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return ours, theirs, nil
}

func (c *channel) readReply() (r reply, err error) {
	for {
		line, err := c.in.ReadSlice('\n')
		if err != nil {
			return r, err
		}
		if text, ok := bytes.CutPrefix(line, []byte(replyMark)); ok {
			return r, json.Unmarshal(text, &r)
		}
	}
}

func (c *channel) Read(p []byte) (int, error) { return c.in.Read(p) }

// Close ends the command.
func (c *channel) Close() error {
	time.AfterFunc(exitGrace, c.kill) // most end at once, and more cleanly, on seeing their input closed
	return c.Conn.Close()
}

// abort ends the command now. A process that is about to exit would not live to see Close's grace run out.
func (c *channel) abort() {
	c.Close()
	c.kill()
	c.exitsWithin(exitGrace) // not for ever: it may be another user's, or stuck in the kernel
}

func (c *channel) exitsWithin(d time.Duration) bool {
	select {
	case <-c.exited:
		return true
	case <-time.After(d):
		return false
	}
}

// finish feeds the command, copies its output, and returns how it ended.
func (c *channel) finish(ctx context.Context, in io.Reader, out io.Writer) error {
	defer c.abort()
	defer context.AfterFunc(ctx, c.abort)()
	go func() {
		if in != nil {
			_, _ = io.Copy(c.watchedConn, in) // the command need not read it all
		}
		_ = c.Conn.(*net.UnixConn).CloseWrite() // fails if it has ended
	}()
	if _, err := io.Copy(out, c.in); err != nil && !errors.Is(err, syscall.ECONNRESET) { // a reset is input left unread
		return err
	}
	var timeout <-chan time.Time
	if c.silence > 0 {
		timeout = time.After(c.silence)
	}
	select {
	case <-c.exited:
		return c.outcome
	case <-timeout:
		return fmt.Errorf("%w after its output had ended", errSilent)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// explain replaces an error with why the command ended, if it has.
func (c *channel) explain(err error) error {
	if errors.Is(err, errSilent) || !c.exitsWithin(exitGrace) {
		return err
	}
	if said := strings.Join(strings.Fields(string(c.said)), " "); said != "" {
		return errors.New(said)
	}
	return fmt.Errorf("its command ended without an answer (%v); it must pass on standard input, as `docker exec -i` does", c.outcome) //nolint:errorlint // it may be nil
}
