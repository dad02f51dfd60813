package devtools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// Version names how a relay and a hub talk. A hub outlives the relay, and so may be an older program's.
const Version = "screenrelay-devtools/1"

// ErrVersion says that a hub has another Version.
var ErrVersion = errors.New("another version of screenrelay started the browser; close it, and connect again")

// ErrHungUp says that a hub ended as it was greeted.
var ErrHungUp = errors.New("the browser closed before it answered")

// Caller says on whose behalf a client connects.
type Caller struct {
	Screen string
	Relay  string // differs each time that a relay begins to serve the screen
	Epoch  uint64 // of the lease
}

// supersedes reports whether a client of the other caller has no more right to act.
func (c Caller) supersedes(other Caller) bool {
	return c.Screen == other.Screen && (c.Relay != other.Relay || c.Epoch > other.Epoch)
}

// hello is the first message to a hub, which answers with its Version. Commands follow, and an empty message says
// that the client has left of its own accord.
type hello struct {
	Caller
	Settle bool
	Follow *time.Duration `json:",omitempty"` // how far back the news is to go
}

// Open begins a client on a stream to a hub, which it takes over. The client has the browser as if on a connection
// of its own. The context bounds the opening alone.
func Open(ctx context.Context, stream io.ReadWriteCloser, caller Caller) (*Conn, error) {
	return greet(ctx, stream, hello{Caller: caller})
}

// Leave tells the hub that the client is done, so that the browser contexts that were to end with it do.
// After any other end they are kept. The hub then hangs up.
func (c *Conn) Leave() error { return c.Write(nil) }

// Settle cuts off the screen's clients from earlier epochs and from other relays, and returns once none of their
// commands can still take effect. It closes the stream.
func Settle(ctx context.Context, stream io.ReadWriteCloser, caller Caller) error {
	defer stream.Close()
	_, err := greet(ctx, stream, hello{Caller: caller, Settle: true})
	return err
}

func greet(ctx context.Context, stream io.ReadWriteCloser, h hello) (*Conn, error) {
	defer context.AfterFunc(ctx, func() { stream.Close() })()
	conn := NewConn(stream)
	_ = conn.Write(encode(h)) // a failure shows in the reading
	answer, err := conn.Read()
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case err != nil:
		err = fmt.Errorf("%w: %w", ErrHungUp, err)
	case string(answer) != Version:
		err = ErrVersion
	default:
		return conn, nil
	}
	conn.Close()
	return nil, err
}

// ErrNoHub says that no hub serves a browser, usually because none runs.
var ErrNoHub = errors.New("the browser is not running")
