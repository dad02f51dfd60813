package transports_test

import (
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
)

var pausingServers = map[string]scripted.Manner{
	"x11vnc":        scripted.Awake,
	"dozing x11vnc": scripted.Dozing,
	"QEMU":          scripted.BackingOff,
	"wayvnc":        scripted.Trailing,
}

// A pausingDesk is a screen of one colour, served from a copy by a server without fences.
type pausingDesk struct {
	*relay.Screen
	t       *testing.T
	desktop *scripted.Desktop
	line    *cable
	colour  uint8
	lapses  atomic.Int32 // how often it has stopped being live
}

// newPausingDesk changes the screen behind the server's back before it connects.
func newPausingDesk(t *testing.T, manner scripted.Manner, line *cable) *pausingDesk {
	d := &pausingDesk{t: t, desktop: scripted.New(image.Pt(32, 32)), line: line}
	t.Cleanup(d.desktop.Close)
	dial := d.line.to(d.desktop.DialLike(manner))
	d.paint()
	d.Screen = openScreen(t, relay.Config{Dial: dial, Remote: line.up.Load() > 0, LeaseDir: t.TempDir(), OnLive: func(live bool, _ error) {
		if !live {
			d.lapses.Add(1)
		}
	}})
	return d
}

func (d *pausingDesk) paint() {
	d.colour++
	d.desktop.Draw(func(p *rfb.Picture) image.Rectangle {
		p.Fill(p.Bounds(), uint32(d.colour))
		return p.Bounds()
	})
}

func (d *pausingDesk) requireCurrentCapture(screen *relay.Screen) {
	d.t.Helper()
	got, err := screen.Capture(d.t.Context())
	rig.Check(d.t, err)
	if seen := got.RGBAAt(16, 16).B; seen != d.colour {
		d.t.Fatalf("the capture shows picture %d, and the screen %d", seen, d.colour)
	}
}

func (d *pausingDesk) join() *relay.Viewer {
	viewer, err := d.Join(relay.ViewerConfig{ID: "ada", MayControl: true})
	rig.Check(d.t, err)
	d.t.Cleanup(viewer.Leave)
	return viewer
}

func (d *pausingDesk) takeOver() {
	_, err := d.TakeOver(d.t.Context(), relay.Takeover{ViewerID: "ada"})
	rig.Check(d.t, err)
}

func eachPausingServer(t *testing.T, test func(*testing.T, *pausingDesk)) {
	for name, manner := range pausingServers {
		for _, watched := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", watched=", watched), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					d := newPausingDesk(t, manner, newCable(0, 0))
					if watched {
						d.join()
					}
					test(t, d)
				})
			})
		}
	}
}

func TestAPausingServerIsLiveUntilItFreezes(t *testing.T) {
	eachPausingServer(t, func(t *testing.T, d *pausingDesk) {
		time.Sleep(2 * time.Minute)
		if requireLive(t, d.Screen); d.lapses.Load() > 0 {
			t.Fatalf("it stopped being live %d times", d.lapses.Load())
		}
		d.line.down.Store(int64(5 * time.Second))
		if time.Sleep(promise - glance); isLive(d.Screen) {
			t.Error("it is live though frozen")
		}
		d.line.down.Store(0)
		time.Sleep(9 * time.Second)
		requireLive(t, d.Screen)
	})
}

func TestACaptureIsNeverAServersOldCopy(t *testing.T) {
	eachPausingServer(t, func(_ *testing.T, d *pausingDesk) {
		random := rand.New(rand.NewPCG(1, 1))
		for range 20 {
			d.requireCurrentCapture(d.Screen)
			time.Sleep(time.Duration(random.Int64N(int64(3 * time.Second))))
			d.paint()
		}
	})
}

func TestTheCurtainOutlastsAServersOldCopy(t *testing.T) {
	eachPausingServer(t, func(t *testing.T, d *pausingDesk) {
		for i := range 5 {
			d.takeOver()
			time.Sleep(6*time.Second + time.Duration(i)*430*time.Millisecond)
			d.paint()
			paintedAt := time.Now()
			_, err := d.HandBack(t.Context(), "ada", false)
			rig.Check(t, err)
			for d.Bot().State().Curtain {
				time.Sleep(10 * time.Millisecond)
			}
			if d.State().ChangedAt.Before(paintedAt) {
				t.Fatal("the curtain has lifted on the person's last picture")
			}
		}
	})
}

func TestWhatAServerKeptFromItsLastClientIsNeverShown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newPausingDesk(t, scripted.Dozing, newCable(0, 0))
		for d.State().Width == 0 {
			time.Sleep(glance)
		}
		shownAt := d.State().ChangedAt
		if d.requireCurrentCapture(d.Screen); d.State().ChangedAt != shownAt {
			t.Error("the first picture was not the screen's")
		}
	})
}

// captureWhileSweeping returns how long the first capture took.
func captureWhileSweeping(t *testing.T, roundTrip time.Duration, stall func() time.Duration) (took time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		d := newPausingDesk(t, scripted.Sweeping(stall), newCable(0, roundTrip))
		got, err := d.Capture(t.Context())
		rig.Check(t, err)
		took = time.Since(began)
		for y := range got.Rect.Dy() {
			if got.RGBAAt(16, y).B != d.colour {
				t.Fatalf("line %d is old after %v", y, took)
			}
		}
	})
	return took
}

func TestAFirstPictureWaitsForEveryLineOfABusyServer(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 1))
		captureWhileSweeping(t, 0, func() time.Duration {
			return []time.Duration{0, 0, 120 * time.Millisecond}[random.IntN(3)]
		})
	}
}

func TestAFirstPictureDoesNotWaitARoundTripForEachLine(t *testing.T) {
	for _, roundTrip := range []time.Duration{0, poorTrip, 3 * poorTrip} {
		if took := captureWhileSweeping(t, roundTrip, func() time.Duration { return 0 }); took > 2*time.Second+14*roundTrip {
			t.Errorf("it took %v from %v away", took, roundTrip)
		}
	}
}

func TestACaptureAtAnEdgeIsNotItsServersOldCopy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newPausingDesk(t, scripted.Trailing, newCable(0, 0))
		edge := openEdge(t, d.Screen, newCable(0, 0))
		for i := range 25 {
			time.Sleep(time.Second + time.Duration(i)*20*time.Millisecond)
			d.paint()
			d.requireCurrentCapture(edge)
		}
	})
}

func TestASlowServerStaysStaleAndUsable(t *testing.T) {
	for _, interval := range []time.Duration{1400 * time.Millisecond, 2 * time.Second, 3 * time.Second} {
		t.Run(interval.String(), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				d := newPausingDesk(t, scripted.Every(interval), newCable(0, 0))
				ada := d.join()
				time.Sleep(2 * time.Minute)
				if state := d.State(); state.Freshness != relay.Stale || !strings.Contains(fmt.Sprint(state.Err), "slow to answer") || d.lapses.Load() > 3 {
					t.Fatalf("it is %s (%v), and stopped being live %d times", state.Freshness, state.Err, d.lapses.Load())
				}
				d.paint()
				d.requireCurrentCapture(d.Screen)
				d.takeOver()
				rig.Check(t, ada.Send(relay.Pointer{}))

				d.line.down.Store(int64(time.Minute))
				time.Sleep(10 * time.Second)
				if err := ada.Send(relay.Pointer{}); !errors.Is(err, relay.ErrUnreachable) {
					t.Errorf("once it is frozen, input gets %v", err)
				}
			})
		})
	}
}

func TestAServerThatMotionWakesStaysLive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var woken atomic.Bool
		d := newPausingDesk(t, func(p *scripted.Poller) {
			if woken.Load() {
				scripted.Awake(p)
			} else {
				scripted.Dozing(p)
			}
		}, newCable(0, 0))
		d.join()
		time.Sleep(time.Minute)
		woken.Store(true)
		for range 200 {
			d.paint()
			time.Sleep(glance)
		}
		requireLive(t, d.Screen)
	})
}

// When all of the screen moves, every update paints whatever pixel a probe asked for.
func TestMotionIsNotTakenForAnAnswer(t *testing.T) {
	for _, roundTrip := range []time.Duration{poorTrip, 4 * time.Second} {
		t.Run(roundTrip.String(), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				d := newPausingDesk(t, scripted.Every(10*time.Millisecond), newCable(0, poorTrip))
				d.join()
				time.Sleep(3 * time.Second)
				d.line.down.Store(int64(roundTrip - poorTrip/2))
				for i := range 500 {
					d.paint()
					if time.Sleep(glance); i > 40 && isLive(d.Screen) != (roundTrip < promise) {
						t.Fatalf("after %d pictures it is %s", i, d.State().Freshness)
					}
				}
			})
		})
	}
}

func TestUpdatesDoNotPileUpOnAThinLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newPausingDesk(t, scripted.BackingOff, newCable(40_000, 20*time.Millisecond))
		d.join()
		d.requireCurrentCapture(d.Screen)
		for range 2000 {
			d.paint()
			time.Sleep(30 * time.Millisecond)
		}
		requireLive(t, d.Screen)
		stoppedAt := time.Now()
		time.Sleep(time.Minute)
		if late := d.State().ChangedAt.Sub(stoppedAt); late > promise/2 {
			t.Errorf("the last picture came %v late", late)
		}
	})
}
