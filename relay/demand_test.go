package relay_test

import (
	"context"
	"image"
	"io"
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
)

const tenth = 100 * time.Millisecond

// shades is a screen of one colour, served as Xvnc does: with fences and continuous updates.
type shades struct {
	painted chan struct{}
	shade   atomic.Uint32
	sent    atomic.Uint32 // the last shade
	changes atomic.Int32  // how many updates had a new one
}

func (s *shades) dial(context.Context) (io.ReadWriteCloser, error) {
	near, far := net.Pipe()
	go func() {
		server, err := rfb.Accept(far, rfb.ServerInit{Size: image.Pt(1, 1)})
		messages := make(chan rfb.ClientMessage, 100)
		defer close(messages)
		go s.serve(far, messages)
		for m := new(rfb.ClientMessage); err == nil; m, err = server.Receive() {
			m.Fence.Payload = slices.Clone(m.Fence.Payload)
			messages <- *m
		}
	}()
	return near, nil
}

func (s *shades) serve(conn net.Conn, messages <-chan rfb.ClientMessage) {
	var requested, forced, streaming bool
	for out := rfb.AppendEndOfContinuousUpdates(rfb.AppendFence(nil, rfb.FenceRequest, nil)); ; out = nil {
		if len(out) == 0 {
			select {
			case <-s.painted:
			case m, open := <-messages:
				switch {
				case !open:
					return
				case m.Type == rfb.MessageUpdateRequest:
					requested, forced = true, forced || !m.Incremental
				case m.Type == rfb.MessageContinuousUpdates:
					streaming = m.Enable
				case m.Type == rfb.MessageFence && m.Fence.Flags&rfb.FenceRequest != 0:
					out = rfb.AppendFence(out, 0, m.Fence.Payload)
				}
			}
		}
		if shade := s.shade.Load(); forced || (requested || streaming) && shade != s.sent.Load() {
			if requested, forced = false, false; s.sent.Swap(shade) != shade {
				s.changes.Add(1)
			}
			out = rfb.AppendRaw(rfb.AppendUpdateHeader(out, 1), image.Rect(0, 0, 1, 1), rfb.NativeFormat().AppendPixels(nil, []uint32{shade}))
		}
		if len(out) > 0 {
			_, _ = conn.Write(out) // a failure also ends the messages
		}
	}
}

func (s *shades) paint() {
	s.shade.Add(1)
	s.painted <- struct{}{}
	synctest.Wait()
}

// rate paints 100 times a second, and returns how many of those changes are read.
func (s *shades) rate() int {
	const seconds = 4
	time.Sleep(time.Second)
	s.changes.Store(0)
	for range 100 * seconds {
		s.paint()
		time.Sleep(10 * time.Millisecond)
	}
	return int(s.changes.Load()) / seconds
}

func openShades(t *testing.T, config relay.Config) (*shades, *relay.Screen) {
	s := &shades{painted: make(chan struct{})}
	config.Dial = s.dial
	return s, open(t, config)
}

func join(t *testing.T, screen *relay.Screen, interval time.Duration) *relay.Viewer {
	viewer, err := screen.Join(relay.ViewerConfig{Interval: interval})
	rig.Check(t, err)
	return viewer
}

func TestAScreenIsReadAsOftenAsItsMostDemandingViewerNeeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, screen := openShades(t, relay.Config{})
		expect := func(when string, least, most int) {
			t.Helper()
			if rate := s.rate(); rate < least || rate > most || screen.State().Freshness != relay.Live {
				t.Errorf("%s: %d changes a second and %s, want %d to %d and live", when, rate, screen.State().Freshness, least, most)
			}
		}
		expect("alone", 2, 4)
		recorder := join(t, screen, tenth)
		expect("with a recorder", 10, 12) // heartbeats bring some too
		person := join(t, screen, 0)
		expect("with a person too", 100, 100)
		picture.FeedOf(person).Pause(true)
		expect("with their tab hidden", 10, 12)
		picture.FeedOf(person).Pause(false)
		expect("with it shown again", 100, 100)
		person.Leave()
		picture.FeedOf(person).Pause(false)
		expect("after they have left", 10, 12)
		recorder.Leave()
		expect("alone again", 2, 4)
	})
}

func TestARemoteScreenIsNotHeldToAnInterval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, screen := openShades(t, relay.Config{Remote: true})
		join(t, screen, tenth)
		if rate := s.rate(); rate != 100 {
			t.Errorf("%d of 100 changes a second were read", rate)
		}
	})
}

func TestAnIntervalDelaysOnlyAChangeThatFollowsAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, screen := openShades(t, relay.Config{})
		join(t, screen, tenth)
		read := func() bool { synctest.Wait(); return s.sent.Load() == s.shade.Load() }
		for range 20 { // at every distance from a heartbeat
			time.Sleep(730 * time.Millisecond)
			if s.paint(); !read() {
				t.Fatal("a change after a rest had to wait")
			}
			s.paint()
			if time.Sleep(tenth); !read() {
				t.Fatal("a second change waited for longer than the interval")
			}
		}
	})
}

func TestCapturesAndFirstPicturesDoNotWaitForAnInterval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, screen := openShades(t, relay.Config{})
		picture.FeedOf(join(t, screen, tenth)).Greet(t.Context())
		for name, look := range map[string]func(){
			"a capture":       func() { rig.Check(t, screen.Confirm(t.Context())) },
			"a first picture": func() { picture.FeedOf(join(t, screen, tenth)).Greet(t.Context()) },
		} {
			time.Sleep(730 * time.Millisecond)
			s.paint()
			s.paint()
			began := time.Now()
			if look(); s.sent.Load() != s.shade.Load() || time.Since(began) > 0 {
				t.Errorf("%s has shade %d of %d, after %v", name, s.sent.Load(), s.shade.Load(), time.Since(began))
			}
		}
	})
}
