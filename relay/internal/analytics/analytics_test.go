package analytics

import (
	"context"
	"errors"
	"image"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/relay/activity"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

// A desk is a Source that, like an unwatched screen, may be read late.
type desk struct {
	*Analyser
	mu     sync.Mutex
	canvas *frame.Builder
	read   *frame.Frame
	epoch  uint64 // a human holds the odd ones

	confirmed uint64 // the epoch of read
	pointer   []image.Point
	paint     func() // if set, it is called before each reading
}

func onDesk(t *testing.T, test func(*testing.T, *desk)) {
	synctest.Test(t, func(t *testing.T) {
		d := &desk{read: frame.Black(screen.Max)}
		d.canvas, d.Analyser = frame.NewBuilder(d.read), New(d)
		go d.Run(t.Context())
		time.Sleep(time.Second + time.Millisecond)
		test(t, d)
	})
}

func (d *desk) locked(do func()) { d.mu.Lock(); defer d.mu.Unlock(); do() }

func (d *desk) Newest() (seen Sample) {
	d.locked(func() {
		seen = Sample{Frame: d.read, Epoch: d.epoch, Pointer: d.pointer}
		if d.epoch%2 == 1 || d.confirmed != d.epoch {
			seen.Paused = activity.Takeover
		}
	})
	return seen
}

func (d *desk) Confirm(context.Context) error {
	d.locked(func() {
		if d.paint != nil {
			d.paint()
		}
		d.read, d.confirmed = d.canvas.Commit(), d.epoch
	})
	return nil
}

func (d *desk) fill(r image.Rectangle, colour uint32) { d.locked(func() { d.canvas.Fill(r, colour) }) }
func (d *desk) changeHands()                          { d.locked(func() { d.epoch++ }) }

func TestATakeoverFeedsNothing(t *testing.T) {
	for _, lasts := range []time.Duration{0, 5 * time.Second} { // the first falls between two looks
		onDesk(t, func(t *testing.T, d *desk) {
			d.changeHands()
			d.fill(videoPlace, 1)
			_ = d.Confirm(t.Context())
			time.Sleep(lasts)
			d.fill(videoPlace, 2) // not yet read at the hand-back
			d.changeHands()
			time.Sleep(2 * time.Second)
			_ = d.Confirm(t.Context())
			time.Sleep(2 * time.Second)
			if now := d.Summary(); now.Totals.Changes > 0 || now.Paused != "" || slices.Max(d.Heatmap().Levels.Pix) > 0 {
				t.Errorf("after a takeover of %v: %+v", lasts, now)
			}
			d.fill(videoPlace, 3)
			_ = d.Confirm(t.Context())
			if time.Sleep(time.Second); d.Summary().Totals.Changes != 1 {
				t.Error("analysis did not resume")
			}
		})
	}
}

func TestAStartAfterATakeoverShowsNone(t *testing.T) {
	onDesk(t, func(t *testing.T, d *desk) {
		d.locked(func() { d.epoch, d.confirmed = 2, 2 })
		restarted := New(d)
		go restarted.Run(t.Context())
		time.Sleep(time.Second)
		if steps := restarted.Timeline(); len(steps) == 0 || steps[0].Paused != "" || restarted.Summary().Paused != "" {
			t.Errorf("the timeline is %+v", steps)
		}
	})
}

func TestWaits(t *testing.T) {
	loading := func(d *desk) {
		for n := range 10 {
			time.Sleep(200 * time.Millisecond)
			d.fill(screen, uint32(n+1))
		}
	}
	for name, c := range map[string]struct {
		wait    activity.Wait
		happens func(*desk)
		outcome string
		after   float64
	}{
		"a still screen":   {activity.Wait{}, func(*desk) {}, "settled", 0.5},
		"a loading page":   {activity.Wait{}, loading, "settled", 2.5},
		"a slow page":      {activity.Wait{Timeout: new(1.0)}, loading, "timeout", 1},
		"a change":         {activity.Wait{Until: "changed"}, loading, "changed", 0.2},
		"a caret":          {activity.Wait{Until: "changed"}, func(d *desk) { time.Sleep(time.Second); d.fill(box(9, 9, 1, 18), 9) }, "timeout", 10},
		"a change already": {activity.Wait{Until: "changed", Since: "last"}, func(*desk) {}, "changed", 0},
	} {
		onDesk(t, func(t *testing.T, d *desk) {
			d.capture()
			d.fill(label, 99)
			var happening sync.WaitGroup
			defer happening.Wait()
			happening.Go(func() { c.happens(d) })
			got, err := d.Wait(t.Context(), c.wait)
			if late := got.WaitedSeconds - c.after; err != nil || got.Outcome != c.outcome || late < 0 || late > 2*pollEvery.Seconds() {
				t.Errorf("%s: %+v, %v", name, got, err)
			}
		})
	}
}

func TestATakeoverEndsWaitsAndTheirNumberIsBounded(t *testing.T) {
	onDesk(t, func(t *testing.T, d *desk) {
		ended := make(chan error)
		for range maxWaits + 1 {
			go func() {
				_, err := d.Wait(t.Context(), activity.Wait{Until: "changed"})
				ended <- err
			}()
		}
		if err := <-ended; !errors.Is(err, activity.ErrTooManyWaits) {
			t.Error(err)
		}
		synctest.Wait()
		d.changeHands()
		d.fill(screen, 1)
		for range maxWaits {
			if err := <-ended; !errors.Is(err, activity.ErrTakenOver) {
				t.Error(err)
			}
		}
	})
}

func (d *desk) capture() (id string) {
	_ = d.Confirm(context.Background()) // which publishes what was painted
	seen := d.Newest()
	return d.Remember(seen.Frame, seen.Epoch)
}

func TestOldCapturesAreForgotten(t *testing.T) {
	onDesk(t, func(t *testing.T, d *desk) {
		first := d.capture()
		d.fill(videoPlace, 1)
		d.fill(label, 1)
		for i := range keptCaptures - 1 {
			if d.fill(label, uint32(2+i)); d.capture() != d.capture() { //nolint:staticcheck // each call captures
				t.Error("one frame has two ids")
			}
		}
		want := []activity.Region{activity.RegionOf(videoPlace), activity.RegionOf(label)}
		if got, err := d.ChangesSince(t.Context(), first); !slices.Equal(got.Regions, want) {
			t.Errorf("got %+v, %v", got, err)
		}
		d.fill(label, 99)
		d.capture()
		if _, err := d.ChangesSince(t.Context(), first); !errors.Is(err, activity.ErrUnknownCapture) {
			t.Error(err)
		}
	})
}

func TestSketchesDifferWherePixelsDo(t *testing.T) {
	random, size := rand.New(rand.NewPCG(1, 2)), image.Pt(333, 222)
	canvas := frame.NewBuilder(frame.Black(size))
	old := canvas.Commit()
	before := digestOf(old, digest{})
	for n := range 200 {
		scripted.Scribble(random, canvas, size)
		cur := canvas.Commit()
		after := digestOf(cur, before)
		if !slices.EqualFunc(after.since(before).rects, compare(old, cur).rects, image.Rectangle.Eq) {
			t.Fatalf("scribble %d", n)
		}
		old, before = cur, after
	}
}
