package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/internal/subprocess"
)

const exitGrace = 2 * time.Second

// A shellChannel is a channel to a shell in a sandbox.
type shellChannel struct {
	*channel
	shell shellConn
}

// openShell runs a script in a sandbox, and waits for its reply. The script goes to the shell's input, since ssh
// would split arguments again and docker would not.
func openShell(ctx context.Context, p Place, script string, stderr io.Writer) (*shellChannel, reply, error) {
	command, err := subprocess.Start(append(slices.Clip(p.Prefix), "sh"), stderr)
	if err != nil {
		return nil, reply{}, Refuse(CodeSandboxFailed, "cannot reach the %s sandbox: %v", p.Backend, err)
	}
	shell := shellConn{command}
	c := &shellChannel{newChannel(shell, "the "+p.Backend+" sandbox"), shell}
	c.explain = shell.explain
	// In braces, the shell reads all of it before it runs any, and so leaves none for the program.
	r, err := c.ask(ctx, "{ "+script+"; exit; }")
	if err != nil {
		shell.abort()
		return nil, r, err
	}
	return c, r, nil
}

// finish feeds the command, copies its output, and returns how it ended.
func (c *shellChannel) finish(ctx context.Context, in io.Reader, out io.Writer) error {
	defer c.shell.abort()
	defer context.AfterFunc(ctx, c.shell.abort)()
	go func() {
		if in != nil {
			_, _ = io.Copy(c.watchedConn, in) // the command need not read it all
		}
		_ = c.shell.CloseWrite() // fails if it has ended
	}()
	if _, err := io.Copy(out, c.in); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	if c.silence > 0 && !c.shell.ExitsWithin(c.silence) {
		return fmt.Errorf("%w after its output had ended", errSilent)
	}
	return c.shell.Wait(ctx)
}

type shellConn struct{ *subprocess.Conn }

// Close gives the command a while to end by itself, which is cleaner than a signal.
func (c shellConn) Close() error {
	c.HangUp()
	go c.endWithin(exitGrace)
	return nil
}

// abort is Close for a caller that may be about to exit, and so cannot leave the ending for later.
func (c shellConn) abort() {
	c.HangUp()
	c.endWithin(time.Millisecond)
}

// endWithin spares what a command that has ended by itself left running, such as a program on the desktop.
func (c shellConn) endWithin(patience time.Duration) {
	if !c.ExitsWithin(patience) {
		c.Conn.Close()
	}
}

// explain replaces an error with why the command ended, if it has.
func (c shellConn) explain(err error) error {
	if errors.Is(err, errSilent) || !c.ExitsWithin(exitGrace) {
		return err
	}
	how, said := c.LastWords()
	return errors.New(cmp.Or(said, fmt.Sprintf("its command ended without an answer (%v); it must pass on standard input, as `docker exec -i` does", how)))
}
