// Package upstream follows one connection to a VNC server: it turns updates into frames and proves that they are current.
package upstream

import (
	"image"
	"io"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/rfb"
)

// A Sink hears what happens on a connection. Its methods must not wait.
type Sink interface {
	// Frame brings a frame that differs from the one before.
	Frame(*frame.Frame)
	// Event brings all that is not pixels: an update's cursor, name and LEDs, and the clipboard.
	Event(rfb.Event)
	// Proved says that the last frame was the screen's at that moment or later. A person's plain keys never cause it,
	// since its times would tell a password's length and rhythm.
	Proved(at time.Time)
}

type Config struct {
	Login  rfb.ClientConfig // but for its encodings
	Remote bool             // it is across a network
	Relay  Expectation
}

// A Conn is one connection, from handshake to failure.
type Conn struct {
	Client   *rfb.Client
	OpenedAt time.Time

	config Config
	wire   *timedWire
	sink   Sink
	wake   chan struct{}
	done   chan struct{}

	mu        sync.Mutex // never held across I/O
	size      image.Point
	isRelay   bool // the server has said so; only the reader writes it
	hasFences bool
	canStream bool
	demand    demand
	requested bool // an update has been asked for and has not come
	askAgain  bool // the last update brought nothing new, so the request is made again
	repaint   bool // the whole screen must be asked for

	sent      []*probe // oldest first
	next      *probe
	clock     time.Time
	askedAt   time.Time // when the newest probe that proves was sent
	reachedAt time.Time // likewise, of those that the server has read
	provedAt  time.Time
	pixels    pixelProbes
	sizes     sizeOffer
	delays    delays
	rouser    rouser
	warm      bool // see untilWarmLocked
	looks     int  // see sweepingLocked
}

func Handshake(wire io.ReadWriteCloser, config Config, sink Sink) (*Conn, error) {
	c := &Conn{
		config: config, wire: &timedWire{ReadWriteCloser: wire}, sink: sink, wake: make(chan struct{}, 1), done: make(chan struct{}),
		demand: demand{interval: Heartbeat}, repaint: true, delays: delays{shortest: math.MaxInt64},
	}
	config.Login.Encodings = encodings(config.Remote)
	client, err := rfb.NewClient(c.wire, config.Login)
	if err != nil {
		return nil, err
	}
	c.Client, c.size, c.OpenedAt = client, client.Size(), time.Now()
	c.Prove()
	return c, nil
}

// Abandon makes Run return.
func (c *Conn) Abandon() { _ = c.wire.Close() }

// Silent is how long no byte has come from the server.
func (c *Conn) Silent(now time.Time) time.Duration {
	return now.Sub(time.Unix(0, c.wire.readAt.Load()))
}

type timedWire struct {
	io.ReadWriteCloser
	readAt atomic.Int64
}

func (w *timedWire) Read(p []byte) (int, error) {
	n, err := w.ReadWriteCloser.Read(p)
	w.readAt.Store(time.Now().UnixNano())
	return n, err
}

func (c *Conn) nudge() { wait.Nudge(c.wake) }

// Run reads until the connection fails, and closes it. Frames continue from last, so that a reconnect resends nothing.
func (c *Conn) Run(last *frame.Frame) error {
	var driver sync.WaitGroup
	driver.Go(func() {
		if c.drive() != nil {
			c.Abandon() // the reader reports the cause
		}
	})
	err := c.read(last)
	close(c.done)
	c.Abandon()
	driver.Wait()
	return err
}

func (c *Conn) read(last *frame.Frame) error {
	canvas := &canvas{Builder: frame.NewBuilder(last)}
	canvas.Resize(c.Client.Size())
	drawn := last
	for {
		event, err := c.Client.Receive(canvas)
		if err != nil {
			return err
		}
		switch event := event.(type) {
		case rfb.Update:
			if c.config.Relay == MustBeRelay && !c.isRelay {
				return ErrNotRelay
			}
			before := drawn
			drawn = canvas.Commit()
			u := update{size: canvas.size, hasPixels: event.Painted, refused: event.Refusal != rfb.ResizeDone, changed: drawn != before, painted: canvas.painted}
			u.traits = event.Traits
			if canvas.painted = 0; u.changed {
				u.changedNear = canvas.changed(before, drawn)
			}
			provedAt, warm := c.updated(u)
			// A new size is shown with its first pixels, not as a black frame before them.
			if drawn != last && event.Painted && warm {
				last = drawn
				c.sink.Frame(drawn)
			}
			c.sink.Event(event)
			c.prove(provedAt)
			c.askOn()
		case rfb.Fence:
			if provedAt, ok := picture.ParseReport(event.Payload); !ok {
				c.fenced(event.Flags&rfb.FenceRequest == 0)
			} else if err := c.reported(provedAt); err != nil {
				return err
			}
		case rfb.ContinuousUpdatesEnded:
			c.mu.Lock()
			c.canStream = true
			c.mu.Unlock()
			c.nudge()
		default:
			c.sink.Event(event)
		}
	}
}
