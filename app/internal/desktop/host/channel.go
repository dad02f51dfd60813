package host

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"
	"unicode"
)

const maxReply, maxMessage = 64 << 10, 2 << 10

// A channel is the connection that carries one request to a helper.
type channel struct {
	*watchedConn
	in      *bufio.Reader
	far     string            // what is at the other end, for messages
	explain func(error) error // replaces a failure to read with its cause, if that is known
}

func newChannel(conn net.Conn, far string) *channel {
	watched := &watchedConn{conn, replySilence}
	return &channel{watched, bufio.NewReaderSize(watched, maxReply), far, func(err error) error { return err }}
}

// ask sends a line, and waits for the first reply. The context bounds the wait alone.
func (c *channel) ask(ctx context.Context, line string) (reply, error) {
	inTime := context.AfterFunc(ctx, func() { c.Close() })
	fmt.Fprintln(c, line) // a failure shows in the reading
	r, err := c.readReply()
	switch {
	case !inTime():
		return reply{}, Refuse(CodeSandboxFailed, "%s did not answer: %v", c.far, ctx.Err())
	case err != nil:
		return reply{}, c.failed(err)
	case r.Error != nil:
		return reply{}, r.Error
	}
	c.allowSilence(0) // what follows is the stream of a protocol with its own probes, or of a user's program
	return r, nil
}

func (c *channel) failed(err error) error {
	if errors.Is(err, errSilent) {
		return Refuse(CodeSandboxFailed, "%s did not answer: %v", c.far, err)
	}
	return Refuse(CodeSandboxFailed, "%s failed: %v", c.far, c.explain(err))
}

func (c *channel) readReply() (r reply, err error) {
	for {
		line, err := c.in.ReadSlice('\n')
		if err != nil {
			return r, err
		}
		if text, ok := bytes.CutPrefix(line, []byte(replyMark)); ok {
			err := json.Unmarshal(text, &r)
			r.Report.Display, r.Report.Crash = printable(r.Report.Display), printable(r.Report.Crash)
			if r.Error != nil {
				r.Error.Message = printable(r.Error.Message)
			}
			return r, err
		}
	}
}

// printable fits for a log or a terminal what a helper has read in files that any program on its desktop can write.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text[:min(len(text), maxMessage)])
}

func (c *channel) Read(p []byte) (int, error) { return c.in.Read(p) }

// closed is for a request whose first reply is all of its answer.
func closed[C net.Conn](c C, r reply, err error) (reply, error) {
	if err == nil {
		c.Close()
	}
	return r, err
}
