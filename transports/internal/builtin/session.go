package builtin

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports/internal/wire"
)

// A Session is one connection of the built-in viewer to a screen.
type Session struct {
	screen   *relay.Screen
	viewer   *relay.Viewer
	feed     picture.Feed
	who      relay.ViewerConfig
	pictures *wire.Stream
	began    time.Time

	inbox    inbox
	heard    chan struct{} // one slot: something has arrived
	problems chan string
	held     inputState // act only
	applied  atomic.Uint32
	hidden   atomic.Bool

	mu       sync.Mutex // guards the rest
	pulse    time.Duration
	pulsedAt time.Time
}

// Open starts a session for a viewer that has joined the screen, once there is a picture to send.
func Open(ctx context.Context, screen *relay.Screen, viewer *relay.Viewer, who relay.ViewerConfig, cache string) *Session {
	return &Session{
		screen: screen, viewer: viewer, who: who,
		feed: picture.FeedOf(viewer), pictures: wire.Open(ctx, picture.FeedOf(viewer), cache), began: time.Now(),
		heard: make(chan struct{}, 1), problems: make(chan string, 8),
		held: inputState{send: viewer.SendAt},
	}
}

// Run sends to the viewer and acts for it, until ctx ends or sending fails.
func (s *Session) Run(ctx context.Context, paths Paths) error {
	ctx, cancel := context.WithCancel(ctx)
	var acting sync.WaitGroup
	acting.Go(func() { s.act(context.WithoutCancel(ctx), ctx.Done()) })
	defer acting.Wait()
	defer cancel()
	return (&writer{Session: s, paths: paths}).run(ctx)
}

func (s *Session) MaxMessage() int64 {
	if s.who.MayControl {
		return 2 << 20 // a full clipboard, each byte escaped in JSON
	}
	return 16 << 10
}

// Receive takes a message from the viewer, and never blocks. Any path may call it at any time.
// After an error the session must end.
func (s *Session) Receive(message []byte) error {
	if len(message) == 0 {
		return errors.New("the viewer sent an empty message")
	}
	var err error
	switch kind, body := message[0], message[1:]; kind {
	case wire.TypePainted:
		return s.pictures.Painted(message)
	case typePulse:
		err = s.receivePulse(body)
	case typeEvents:
		err = s.receiveEvents(body)
	default:
		err = fmt.Errorf("the viewer sent a message of unknown type %#x", kind)
	}
	wait.Nudge(s.heard)
	return err
}

func (s *Session) receivePulse(body []byte) error {
	if len(body) != 8 || binary.BigEndian.Uint64(body) > math.MaxInt64/2/uint64(time.Millisecond) {
		return errors.New("the viewer sent a malformed pulse")
	}
	pulse := time.Duration(binary.BigEndian.Uint64(body)) * time.Millisecond
	s.mu.Lock()
	defer s.mu.Unlock()
	if pulse > s.pulse {
		s.pulse, s.pulsedAt = pulse, time.Now()
	}
	return nil
}

// echo is the least that the viewer's clock can read, or 0 before its first pulse.
func (s *Session) echo(now time.Time) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pulse == 0 {
		return 0
	}
	return s.pulse + now.Sub(s.pulsedAt)
}

// errMalformedEvents replaces the parser's own error, which could quote a keystroke.
var errMalformedEvents = errors.New("the viewer sent malformed events")

func (s *Session) receiveEvents(body []byte) error {
	if !json.Valid(body) || !bytes.HasPrefix(body, []byte("[")) {
		return errMalformedEvents
	}
	// One at a time, since a list of empty events takes a hundred times its size to decode.
	events := json.NewDecoder(bytes.NewReader(body))
	_, _ = events.Token() // the bracket
	for count := 0; events.More(); count++ {
		var e event
		if count == maxWaitingEvents {
			return fmt.Errorf("the viewer sent more than %d events at once", maxWaitingEvents)
		}
		if events.Decode(&e) != nil {
			return errMalformedEvents
		}
		if err := s.inbox.put(e); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) setHidden(hidden bool) {
	s.feed.Pause(hidden)
	s.hidden.Store(hidden)
}
