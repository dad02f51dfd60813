package transports_test

import (
	"context"
	"fmt"
	"image"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
)

const (
	promise  = 2 * time.Second
	twoMbit  = 250_000
	poorTrip = 150 * time.Millisecond
	glance   = 50 * time.Millisecond
)

var losslessNoVNC = append([]rfb.Encoding{rfb.EncodingTight}, streaming...)

// A film paints a desktop with numbered pictures, so that the age of any pixel can be read from its blue.
type film struct {
	*scripted.Desktop
	random    *rand.Rand
	paintedAt []time.Time
}

var filmSize = image.Pt(640, 384)

const firstBlue = 0x80 // which dimming and banners stay under

func newFilm(t *testing.T) *film {
	f := &film{Desktop: scripted.New(filmSize), random: rand.New(rand.NewPCG(1, 1))}
	t.Cleanup(f.Close)
	f.paint(0)
	return f
}

// paint replaces the whole picture. The bits of noise set how many bytes that takes.
func (f *film) paint(noise uint32) {
	f.Draw(func(p *rfb.Picture) image.Rectangle {
		for i := range p.Pix {
			p.Pix[i] = f.random.Uint32()&noise<<8 | uint32(firstBlue+len(f.paintedAt))
		}
		f.paintedAt = append(f.paintedAt, time.Now())
		return p.Bounds()
	})
}

// age is how long ago the oldest part of a picture left the screen.
func (f *film) age(pixel func(x, y int) uint32) (age time.Duration) {
	for y := 0; y < filmSize.Y; y += 32 {
		for x := 0; x < filmSize.X; x += 32 {
			if next := int(pixel(x, y)&0xFF) - firstBlue + 1; next > 0 && next < len(f.paintedAt) {
				age = max(age, time.Since(f.paintedAt[next]))
			}
		}
	}
	return age
}

// look returns the age of what a stock viewer shows, and whether a banner says that it is not live.
func (f *film) look(w *watcher) (age time.Duration, marked bool) {
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	pixel := func(x, y int) uint32 { return w.shown.Pix[y*filmSize.X+x] }
	return f.age(pixel), pixel(filmSize.X/2, filmSize.Y/2-32)&0xFF < firstBlue
}

func openScreen(t *testing.T, config relay.Config) *relay.Screen {
	config.Logger = slog.New(slog.DiscardHandler)
	screen, err := relay.Open(config)
	rig.Check(t, err)
	t.Cleanup(func() { _ = screen.Close() })
	return screen
}

func dialRelay(t *testing.T, screen *relay.Screen) dialer {
	return func(context.Context) (io.ReadWriteCloser, error) {
		conn, _ := connectStock(t, screen)
		return conn, nil
	}
}

// openEdge returns an edge whose origin's events always call the screen live.
func openEdge(t *testing.T, origin *relay.Screen, over *cable) *relay.Screen {
	edge := openScreen(t, relay.Config{Dial: over.to(dialRelay(t, origin)), Remote: true, Edge: true})
	edge.ReportOrigin(relay.OriginReport{Freshness: relay.Live})
	return edge
}

func isLive(screen *relay.Screen) bool { return screen.State().Freshness == relay.Live }

func requireLive(t *testing.T, screen *relay.Screen) {
	t.Helper()
	if state := screen.State(); state.Freshness != relay.Live {
		t.Fatalf("the screen is %s: %v", state.Freshness, state.Err)
	}
}

func TestTheAgesOfAllHopsAddUp(t *testing.T) {
	for name, c := range map[string]struct {
		hops        []*cable
		noise       uint32
		live, stale bool // whether each is to be seen
	}{
		"a thin link":            {[]*cable{newCable(twoMbit, poorTrip)}, 0xFFFF, true, true},
		"a thin link, then more": {[]*cable{newCable(twoMbit, poorTrip), newCable(0, 0), newCable(0, 0)}, 0xFFFF, true, true},
		"three long hops":        {[]*cable{newCable(0, 900*time.Millisecond), newCable(0, 900*time.Millisecond), newCable(0, 900*time.Millisecond)}, 0, false, true},
		"three healthy hops":     {[]*cable{newCable(twoMbit, poorTrip), newCable(twoMbit, poorTrip), newCable(twoMbit, poorTrip)}, 0, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFilm(t)
				last := openScreen(t, relay.Config{Dial: f.Dial})
				for _, hop := range c.hops {
					last = openEdge(t, last, hop)
					time.Sleep(12 * time.Second)
				}
				w := watch(t, last, losslessNoVNC, 0)
				time.Sleep(5 * time.Second)
				var live, stale bool
				for i := range 160 {
					if i%40 == 0 {
						f.paint(c.noise)
					}
					time.Sleep(glance)
					if age, marked := f.look(w); age > promise && (isLive(last) || !marked) {
						t.Fatalf("a picture %v old: the edge is %s; marked: %v", age, last.State().Freshness, marked)
					}
					live, stale = live || isLive(last), stale || !isLive(last)
				}
				if live != c.live || stale != c.stale {
					t.Errorf("seen live: %v; seen stale: %v", live, stale)
				}
				if time.Sleep(10 * time.Second); c.live {
					requireLive(t, last)
				}
			})
		})
	}
}

func TestAnUpstreamThatAnswersLateIsNeverLive(t *testing.T) {
	for _, kind := range []string{"still server", "moving server", "still relay", "moving relay"} {
		t.Run(kind, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f, line := newFilm(t), newCable(0, 20*time.Millisecond)
				var screen *relay.Screen
				if strings.HasSuffix(kind, "relay") {
					screen = openEdge(t, openScreen(t, relay.Config{Dial: f.Dial}), line)
				} else {
					screen = openScreen(t, relay.Config{Dial: line.to(f.Dial), Remote: true})
				}
				viewer, err := screen.Join(relay.ViewerConfig{})
				rig.Check(t, err)
				defer viewer.Leave()
				time.Sleep(time.Second)
				requireLive(t, screen)

				line.down.Store(int64(4 * time.Second))
				live := 0
				for i := -20; i < 240; i++ {
					if strings.HasPrefix(kind, "moving") {
						f.Draw(func(p *rfb.Picture) image.Rectangle {
							p.Pix[0]++
							return image.Rect(0, 0, 8, 8)
						})
					}
					if time.Sleep(promise / 20); i >= -1 && isLive(screen) {
						live++
					}
				}
				if live > 0 {
					t.Errorf("live in %d of 240 samples", live)
				}
				line.down.Store(0)
				time.Sleep(10 * time.Second)
				requireLive(t, screen)
			})
		})
	}
}

// serveFencesOnly sends a first picture and then answers only fences, as Xvnc does while it holds pixels back.
func serveFencesOnly(conn net.Conn) {
	size := image.Pt(8, 8)
	server, err := rfb.Accept(conn, rfb.ServerInit{Size: size})
	first := rfb.AppendRaw(rfb.AppendUpdateHeader(rfb.AppendFence(nil, rfb.FenceRequest, nil), 1), image.Rectangle{Max: size}, make([]byte, 4*size.X*size.Y))
	for err == nil {
		var m *rfb.ClientMessage
		switch m, err = server.Receive(); {
		case err != nil:
		case m.Type == rfb.MessageUpdateRequest && first != nil:
			_, err = conn.Write(first)
			first = nil
		case m.Type == rfb.MessageFence && m.Fence.Flags&rfb.FenceRequest != 0:
			_, err = conn.Write(rfb.AppendFence(nil, 0, m.Fence.Payload))
		}
	}
}

func TestAFenceAheadOfPixelsProvesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		screen := openScreen(t, relay.Config{Dial: newCable(0, 0).to(func(context.Context) (io.ReadWriteCloser, error) {
			near, far := net.Pipe()
			go serveFencesOnly(far)
			return near, nil
		})})
		time.Sleep(promise / 2)
		requireLive(t, screen)
		if time.Sleep(promise / 2); isLive(screen) {
			t.Error("the screen is live on fences alone")
		}
	})
}

func TestACaptureAtAnEdgeIsNeverOlderThanItsCall(t *testing.T) {
	for _, watched := range []bool{false, true} {
		t.Run(fmt.Sprint("watched=", watched), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFilm(t)
				origin := openScreen(t, relay.Config{Dial: newCable(0, 100*time.Millisecond).to(f.Dial)})
				edge := openEdge(t, openEdge(t, origin, newCable(twoMbit, 10*time.Millisecond)), newCable(0, 0))
				if time.Sleep(5 * time.Second); watched {
					watch(t, edge, losslessNoVNC, 0)
				}
				for range 4 {
					time.Sleep(1130 * time.Millisecond)
					f.paint(1)
					got, err := edge.Capture(t.Context())
					rig.Check(t, err)
					time.Sleep(time.Millisecond)
					if age := f.age(func(x, y int) uint32 { return uint32(got.RGBAAt(x, y).B) }); age > 0 {
						t.Fatal("the capture is from before the painting")
					}
				}
			})
		})
	}
}

func TestAStockViewerIsToldWhenItsLinkFallsBehind(t *testing.T) {
	for noise, wantMarked := range map[uint32]bool{0xFFFF: true, 1: false} {
		synctest.Test(t, func(t *testing.T) {
			f := newFilm(t)
			conn, _ := connectStock(t, openScreen(t, relay.Config{Dial: f.Dial}))
			w := watchOver(t, newCable(twoMbit, poorTrip).plug(conn), losslessNoVNC, 0)
			time.Sleep(3 * time.Second)
			everMarked := false
			for i := range 160 {
				if i%40 == 0 {
					f.paint(noise)
				}
				time.Sleep(glance)
				age, marked := f.look(w)
				if everMarked = everMarked || marked; age > promise && !marked {
					t.Fatalf("a picture %v old passes for live", age)
				}
			}
			if everMarked != wantMarked {
				t.Errorf("with noise %#x, marked: %v", noise, everMarked)
			}
			time.Sleep(5 * time.Second)
			w.awaitExact(t, "the viewer", f.Picture())
		})
	}
}

func TestARelayIsNotTakenForAServerNorAServerForARelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		origin := openScreen(t, relay.Config{Dial: newFilm(t).Dial})
		for want, config := range map[string]relay.Config{
			"/api/v1/screens/NAME/rfb?token=": {Dial: dialRelay(t, origin), LeaseDir: t.TempDir()},
			"upgrade the origin":              {Dial: newFilm(t).Dial, Edge: true},
		} {
			screen := openScreen(t, config)
			screen.ReportOrigin(relay.OriginReport{Freshness: relay.Live})
			time.Sleep(time.Second)
			if state := screen.State(); state.Freshness != relay.Offline || !strings.Contains(fmt.Sprint(state.Err), want) {
				t.Errorf("the screen is %s: %v; want %q", state.Freshness, state.Err, want)
			}
		}
	})
}

func TestAScreenIsNotStaleWhileItsFirstPictureComes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		screen := openScreen(t, relay.Config{Dial: newCable(twoMbit, poorTrip).to(newFilm(t).Dial)})
		for began := time.Now(); !isLive(screen); time.Sleep(glance) {
			if state := screen.State(); state.Freshness == relay.Stale || state.Err != nil {
				t.Fatalf("after %v it is %s: %v", time.Since(began), state.Freshness, state.Err)
			}
		}
	})
}
