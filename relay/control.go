package relay

import (
	"context"
	"fmt"
	"image"
	"io"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/internal/lease"
	"github.com/screenrelay/screenrelay/relay/internal/gate"
	"github.com/screenrelay/screenrelay/relay/internal/keymap"
	"github.com/screenrelay/screenrelay/relay/internal/upstream"
	"github.com/screenrelay/screenrelay/rfb"
)

// ErrNoDisplay is what [Config.DialDisplay] returns while it knows of no display.
var ErrNoDisplay = gate.ErrNoDisplay

const (
	// keptNotices is how many a viewer that does not read them can have waiting.
	keptNotices = 4
	// echoWindow is how long after a press a change of the picture counts as its effect.
	echoWindow = 2 * time.Second
)

// Display is a connection to a screen's X server, through which characters beyond the US keymap are typed.
type Display struct {
	Conn   io.ReadWriteCloser // not yet spoken on; Close must interrupt Read and Write
	Cookie []byte             // its MIT-MAGIC-COOKIE-1, if it needs one
}

// control is a screen's part in take-overs and input.
type control struct {
	gate   *gate.Gate // nil if the screen can only be watched
	screen *Screen

	mu           sync.Mutex
	pressed      time.Time // the earliest press that the picture has yet to answer
	pointer      image.Point
	pointerKnown bool
	pointerMoved chan struct{} // nil until someone waits
	hidden       bool          // the pointer is not for everyone to see
}

// viewerInput is a viewer's part. It is empty unless the viewer may take control.
type viewerInput struct {
	hand    *gate.Hand
	notices chan Notice
}

// Pointer returns where the pointer was last put, and a channel that is closed when that changes.
// It is not known before the first move, nor behind a curtain.
func (s *Screen) Pointer() (at image.Point, known bool, moved <-chan struct{}) {
	c := &s.control
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pointerMoved == nil {
		c.pointerMoved = make(chan struct{})
	}
	return c.pointer, c.pointerKnown, c.pointerMoved
}

func (s *Screen) openControl(cfg Config) {
	if cfg.LeaseDir == "" {
		return
	}
	s.tenure = tenure{lease: cfg.LastLease, countedAt: time.Now()}
	s.control.screen = s
	s.control.gate = gate.New(gate.Config{
		Store:       lease.NewStore(cfg.LeaseDir),
		Dir:         cfg.LeaseDir,
		OpenDisplay: displayOpener(cfg.DialDisplay),
		Remote:      cfg.Remote,
		OnLease:     s.setLease,
		OnPress:     s.control.notePress,
		OnPointer:   s.control.movePointer,
		OnError:     func(err error) { s.log.Warn("could not clean up after a human", "error", err) },
	})
}

func displayOpener(dial func(context.Context) (Display, error)) func(context.Context) (*keymap.Display, error) {
	return func(ctx context.Context) (*keymap.Display, error) {
		if dial == nil {
			return nil, ErrNoDisplay
		}
		display, err := dial(ctx)
		if err != nil {
			return nil, err
		}
		return keymap.Open(ctx, display.Conn, display.Cookie)
	}
}

func (s *Screen) setLease(l lease.Lease, settling bool) {
	next := publicLease(l)
	next.Settling = settling
	s.mu.Lock()
	transitions := s.tenure.advance(next, l.HandBack, time.Now())
	for _, t := range transitions {
		if t.Kind == Ended {
			s.state.Ended = t
		}
	}
	s.showLeaseLocked(next)
	s.followHolderLocked(l)
	s.mu.Unlock()
	if s.config.OnTransition != nil {
		for _, t := range transitions {
			s.config.OnTransition(t)
		}
	}
}

func (c *control) setUpstream(conn *upstream.Conn, live bool) {
	switch {
	case c.gate == nil:
	case conn == nil:
		c.gate.SetUpstream(nil, false)
	default:
		c.gate.SetUpstream(line{conn.Client, conn, c.screen}, live)
	}
}

// handle takes what concerns control from an event of the upstream.
func (c *control) handle(event rfb.Event) {
	update, _ := event.(rfb.Update)
	if update.Pointer != nil {
		c.movePointer(*update.Pointer)
	}
	if c.gate == nil {
		return
	}
	if update.LEDs != nil {
		c.gate.SetCapsLock(*update.LEDs&rfb.LEDCapsLock != 0)
	}
	switch event := event.(type) {
	case rfb.Clipboard:
		c.gate.Copied(gate.Notice{Clipboard: event.Text})
	case rfb.ClipboardRequested:
		c.gate.ClipboardRequested()
	case rfb.ClipboardTooLarge:
		c.gate.Copied(gate.Notice{Err: fmt.Errorf("%w: %w", ErrNotCopied, event.Err)})
	}
}

func (c *control) join(who ViewerConfig) viewerInput {
	if c.gate == nil || !who.MayControl {
		return viewerInput{}
	}
	in := viewerInput{notices: make(chan Notice, keptNotices)}
	in.hand = c.gate.Join(in.notify)
	return in
}

func (in viewerInput) leave() {
	if in.hand != nil {
		in.hand.Leave()
	}
}

// notify makes room by dropping the oldest notice.
func (in viewerInput) notify(notice gate.Notice) {
	for {
		select {
		case in.notices <- Notice(notice):
			return
		default:
		}
		select {
		case <-in.notices:
		default:
		}
	}
}

func (c *control) notePress(made time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if made.Sub(c.pressed) > echoWindow {
		c.pressed = made
	}
}

// echo returns how long a press has waited for the change of the picture that has just come, if one has.
func (c *control) echo(now time.Time) (waited time.Duration, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	waited, c.pressed = now.Sub(c.pressed), time.Time{}
	return waited, waited <= echoWindow
}

func (c *control) movePointer(at image.Point) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.hidden {
		c.setPointerLocked(at, true)
	}
}

func (c *control) hidePointer(hidden bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.hidden = hidden; hidden {
		c.setPointerLocked(image.Point{}, false)
	}
}

func (c *control) setPointerLocked(at image.Point, known bool) {
	if (at != c.pointer || known != c.pointerKnown) && c.pointerMoved != nil {
		close(c.pointerMoved)
		c.pointerMoved = nil
	}
	c.pointer, c.pointerKnown = at, known
}
