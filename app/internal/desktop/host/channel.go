package host

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/internal/subprocess"
)

const (
	maxReply  = 64 << 10
	exitGrace = 2 * time.Second
)

// A channel is the connection to a shell in a sandbox.
type channel struct {
	*watchedConn
	shell *subprocess.Conn
	in    *bufio.Reader
}

// openChannel runs a script in a sandbox, and waits for its reply. The script goes to the shell's input, since ssh
// would split arguments again and docker would not. The context bounds the wait alone.
func openChannel(ctx context.Context, p Place, script string, stderr io.Writer) (*channel, reply, error) {
	shell, err := subprocess.Start(append(slices.Clip(p.Prefix), "sh"), stderr)
	if err != nil {
		return nil, reply{}, Refuse(CodeSandboxFailed, "cannot reach the %s sandbox: %v", p.Backend, err)
	}
	watched := &watchedConn{shell, replySilence}
	c := &channel{watched, shell, bufio.NewReaderSize(watched, maxReply)}
	inTime := context.AfterFunc(ctx, func() { c.Close() })
	// In braces, the shell reads all of it before it runs any, and so leaves none for the program.
	fmt.Fprintf(c, "{ %s; exit; }\n", script) // a failure shows in the reading
	r, err := c.readReply()
	switch {
	case !inTime():
		err = Refuse(CodeSandboxFailed, "the %s sandbox did not answer: %v", p.Backend, ctx.Err())
	case errors.Is(err, errSilent):
		err = Refuse(CodeSandboxFailed, "the %s sandbox did not answer: %v", p.Backend, err)
	case err != nil:
		err = Refuse(CodeSandboxFailed, "the %s sandbox failed: %v", p.Backend, c.explain(err))
	case r.Error != nil:
		err = r.Error
	default:
		c.allowSilence(0) // what follows is the stream of a protocol with its own probes, or of a user's program
		return c, r, nil
	}
	c.abort()
	return nil, reply{}, err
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

// Close gives the command a while to end by itself, which is cleaner than a signal.
func (c *channel) Close() error {
	c.shell.HangUp()
	go c.endWithin(exitGrace)
	return nil
}

// abort is Close for a caller that may be about to exit, and so cannot leave the ending for later.
func (c *channel) abort() {
	c.shell.HangUp()
	c.endWithin(time.Millisecond)
}

// endWithin spares what a command that has ended by itself left running, such as a program on the desktop.
func (c *channel) endWithin(patience time.Duration) {
	if !c.shell.ExitsWithin(patience) {
		c.shell.Close()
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

// explain replaces an error with why the command ended, if it has.
func (c *channel) explain(err error) error {
	if errors.Is(err, errSilent) || !c.shell.ExitsWithin(exitGrace) {
		return err
	}
	how, said := c.shell.LastWords()
	return errors.New(cmp.Or(said, fmt.Sprintf("its command ended without an answer (%v); it must pass on standard input, as `docker exec -i` does", how)))
}
