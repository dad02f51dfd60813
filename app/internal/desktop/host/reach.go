package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http/httputil"

	"github.com/screenrelay/screenrelay/app/internal/desktop/session"
)

// Resident is most of a Host, reached through a helper that Reside runs. A kind of place embeds it, and adds how that
// helper comes and goes.
type Resident struct {
	Name    string // of the place, for messages, such as "the screen's pod"
	Connect func(context.Context) (net.Conn, error)
}

func (r Resident) open(ctx context.Context, words ...string) (*channel, reply, error) {
	conn, err := r.connect(ctx)
	if err != nil {
		return nil, reply{}, err
	}
	return r.ask(ctx, conn, words...)
}

func (r Resident) connect(ctx context.Context) (net.Conn, error) {
	conn, err := r.Connect(ctx)
	if err != nil {
		return nil, AsRefusal(fmt.Errorf("cannot reach %s: %w", r.Name, err), CodeSandboxFailed)
	}
	return conn, nil
}

func (r Resident) ask(ctx context.Context, conn net.Conn, words ...string) (*channel, reply, error) {
	raw := make([][]byte, len(words))
	for i, word := range words {
		raw[i] = []byte(word)
	}
	c := newChannel(conn, r.Name)
	answer, err := c.ask(ctx, inJSON(raw))
	if err != nil {
		c.Close()
		return nil, answer, err
	}
	return c, answer, nil
}

// Prepare has nothing to do.
func (Resident) Prepare(context.Context) error { return nil }

// Inspect is part of Host.
func (r Resident) Inspect(ctx context.Context) (Report, error) {
	answer, err := closed(r.open(ctx, "inspect"))
	return answer.Report, err
}

// Start is part of Host.
func (r Resident) Start(ctx context.Context, spec session.Spec) error {
	_, err := closed(r.open(ctx, "start", inJSON(spec)))
	return err
}

// Stop ends the desktop, and leaves the helper.
func (r Resident) Stop(ctx context.Context) error {
	_, err := closed(r.open(ctx, "stop"))
	return err
}

// Dial is part of Host.
func (r Resident) Dial(ctx context.Context, port string) (net.Conn, []byte, error) {
	c, answer, err := r.open(ctx, "dial", port)
	if err != nil {
		return nil, nil, err
	}
	return c, answer.Greeting, nil
}

// Install is part of Host.
func (r Resident) Install(ctx context.Context, streams Streams) error {
	return r.run(ctx, Streams{Out: streams.Out, Err: streams.Err}, "install")
}

// Exec is part of Host.
func (r Resident) Exec(ctx context.Context, argv []string, streams Streams) error {
	return r.run(ctx, streams, append([]string{"exec"}, argv...)...)
}

// run is the relay's side of runApart.
func (r Resident) run(ctx context.Context, streams Streams, words ...string) error {
	c, _, err := r.open(ctx, words...)
	if err != nil {
		return err
	}
	defer c.Close()
	defer context.AfterFunc(ctx, func() { c.Close() })()
	c.allowSilence(workSilence)
	go func() {
		chunks := httputil.NewChunkedWriter(c)
		if streams.In != nil {
			_, _ = io.Copy(chunks, streams.In) // the program need not read it all
		}
		_ = chunks.Close()
	}()
	for {
		switch piece, err := c.readReply(); {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			return c.failed(err)
		case piece.Error != nil:
			return piece.Error
		case piece.Exit != nil && *piece.Exit != 0:
			return *piece.Exit
		case piece.Exit != nil:
			return nil
		default:
			if err := errors.Join(writeTo(streams.Out, piece.Out), writeTo(streams.Err, piece.Err)); err != nil {
				return err
			}
		}
	}
}

func writeTo(stream io.Writer, p []byte) (err error) {
	if stream != nil && len(p) > 0 {
		_, err = stream.Write(p)
	}
	return err
}
