package echo_test

import (
	"context"
	"image"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/echo"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

const ms = time.Millisecond

// page is an application and its screen, whose picture follows from the time.
type page struct {
	cost      time.Duration // of a key
	slowsTo   time.Duration // if set, its cost after 5 s
	starves   bool          // it paints after one key and then only when none is waiting, as Chromium can
	stall     time.Duration // its stallAt-th key takes this long, and its caret stands still meanwhile
	stallAt   int
	silent    bool
	noCaret   bool
	underline bool          // the caret is a text console's
	spinner   time.Duration // the period of an animation in one place
	ball      bool          // an animation that moves about
	roundTrip time.Duration

	looks   int
	began   time.Time
	handled []time.Time // when each key was or will be
	shown   []time.Time // likewise, painted
	frame   *frame.Frame
	painted map[image.Rectangle]uint32
}

func (p *page) send(keys int) {
	at := time.Now()
	if p.slowsTo != 0 && time.Since(p.began) > 5*time.Second {
		p.cost = p.slowsTo
	}
	idle := p.backlog() == 0
	if p.starves && !idle {
		p.shown = p.shown[:len(p.shown)-1]
	}
	at = at.Add(p.backlog())
	for i := range keys {
		at = at.Add(p.cost)
		if len(p.handled)+1 == p.stallAt {
			at = at.Add(p.stall)
		}
		p.handled = append(p.handled, at)
		if !p.starves || i == keys-1 || i == 0 && idle {
			p.shown = append(p.shown, at)
		}
	}
}

func (p *page) backlog() time.Duration {
	if len(p.handled) == 0 {
		return 0
	}
	return max(0, time.Until(p.handled[len(p.handled)-1]))
}

func (p *page) Frame() *frame.Frame { return p.frame }

func (p *page) Refresh(context.Context) error {
	p.looks++
	age, echoed := time.Since(p.began), len(p.shown)
	for echoed > 0 && p.shown[echoed-1].After(time.Now()) {
		echoed--
	}
	builder := frame.NewBuilder(p.frame)
	paint := func(r image.Rectangle, colour uint32) {
		if p.painted[r] != colour {
			p.painted[r] = colour
			builder.Fill(r, colour)
		}
	}
	if stalled := p.stall != 0 && p.backlog() > 0; !stalled && !p.noCaret {
		if p.underline {
			paint(image.Rect(40, 8, 49, 10), uint32(age/(250*ms)))
		} else {
			paint(image.Rect(40, 0, 41, 10), uint32(age/(500*ms))) // the caret
		}
	}
	if !p.silent {
		paint(image.Rect(0, 0, 10, 10), uint32(echoed))
	}
	if p.spinner != 0 {
		paint(image.Rect(200, 0, 210, 10), uint32(age/p.spinner))
	}
	if step := int(age / (16 * ms)); p.ball {
		paint(image.Rect(0, 100, 10, 110).Add(image.Pt(step*20%1200, 0)), uint32(step))
	}
	next := builder.Commit()
	time.Sleep(p.roundTrip)
	p.frame = next
	return nil
}

func (p *page) watch(t *testing.T) *echo.Watcher {
	p.began, p.frame, p.painted = time.Now(), frame.Black(image.Pt(1280, 128)), map[image.Rectangle]uint32{}
	w := echo.NewWatcher(t.Context())
	t.Cleanup(w.Wait)
	return w
}

func TestAtMostHalfASecondIsInFlight(t *testing.T) {
	for name, c := range map[string]struct {
		page
		rate int // keys a second, at least
	}{
		"quick":                  {page{cost: ms}, 300},
		"quick with a spinner":   {page{cost: ms, spinner: 16 * ms}, 250},
		"quick on a console":     {page{cost: ms, underline: true}, 300},
		"quick and far away":     {page{cost: ms, roundTrip: 150 * ms}, 35},
		"5 ms":                   {page{cost: 5 * ms}, 100},
		"20 ms":                  {page{cost: 20 * ms}, 25},
		"20 ms and far away":     {page{cost: 20 * ms, roundTrip: 150 * ms}, 15},
		"100 ms":                 {page{cost: 100 * ms}, 4},
		"5 ms, starving":         {page{cost: 5 * ms, starves: true}, 60},
		"20 ms, starving":        {page{cost: 20 * ms, starves: true}, 15},
		"suddenly 20 ms":         {page{cost: ms, slowsTo: 20 * ms}, 100},
		"no echo":                {page{cost: 20 * ms, silent: true}, 15},
		"no echo, no caret":      {page{cost: 20 * ms, silent: true, noCaret: true}, 8},
		"no echo, a spinner":     {page{cost: 20 * ms, silent: true, spinner: 16 * ms}, 10},
		"no echo, a slow ticker": {page{cost: 20 * ms, silent: true, spinner: 130 * ms}, 10},
		"20 ms, a moving ball":   {page{cost: 20 * ms, ball: true}, 10},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := &c.page
				w, worst := p.watch(t), time.Duration(0)
				for time.Since(p.began) < 10*time.Second {
					keys := w.Room()
					w.Expect(p, echo.Input{Keys: keys, MustShow: true})
					p.send(keys)
					worst = max(worst, p.backlog())
					<-w.Consumed()
				}
				<-w.Landed()
				rate := len(p.handled) / 10
				t.Logf("%d keys a second, and at most %v in flight", rate, worst)
				if worst > 500*ms || rate < c.rate || p.backlog() > 0 {
					t.Errorf("want at least %d a second; %v were left after landing", c.rate, p.backlog())
				}
			})
		})
	}
}

func TestNothingIsSentIntoAStall(t *testing.T) {
	for name, p := range map[string]*page{
		"at the first key": {cost: 20 * ms, stall: 3 * time.Second, stallAt: 1},
		"in the text":      {cost: 20 * ms, stall: 8 * time.Second, stallAt: 10},
		"beside a spinner": {cost: 20 * ms, stall: 3 * time.Second, stallAt: 10, spinner: 16 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := p.watch(t)
				for time.Since(p.began) < time.Second {
					<-w.Consumed()
					keys := w.Room()
					w.Expect(p, echo.Input{Keys: keys, MustShow: true})
					p.send(keys)
					if waiting := len(p.handled) - p.stallAt; p.backlog() > time.Second && waiting > 25 {
						t.Fatalf("%d keys wait behind the stall", waiting)
					}
				}
				if <-w.Landed(); p.backlog() > 0 {
					t.Errorf("%v were left after landing", p.backlog())
				}
			})
		})
	}
}

func TestKeysWaitForAShortcutToShow(t *testing.T) {
	for name, c := range map[string]struct {
		page
		from, to time.Duration
	}{
		"quick":                      {page{cost: 10 * ms}, 60 * ms, 80 * ms},
		"slow, while a caret blinks": {page{cost: 700 * ms}, 750 * ms, 770 * ms},
		"slow, beside a spinner":     {page{cost: 700 * ms, spinner: 16 * ms}, 750 * ms, 770 * ms},
		"slow, beside a moving ball": {page{cost: 700 * ms, ball: true}, 990 * ms, 1020 * ms},
		"on a page that is busy":     {page{stall: 3 * time.Second, stallAt: 1}, 3050 * ms, 3070 * ms},
		"without any sign of life":   {page{silent: true, noCaret: true}, 5 * time.Second, 5020 * ms},
		"without any effect":         {page{silent: true}, time.Second, 1020 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := &c.page
				w := p.watch(t)
				w.Expect(p, echo.Input{Keys: 1, Barrier: true, MustShow: true, Patience: time.Second, Rest: 50 * ms})
				p.send(1)
				if !w.HasBarrier() || w.Room() != 0 {
					t.Error("keys may follow at once")
				}
				<-w.Consumed()
				if waited := time.Since(p.began); waited < c.from || waited > c.to {
					t.Errorf("keys waited %v, want %v to %v", waited, c.from, c.to)
				}
			})
		})
	}
}

func TestTheScreenIsSeldomLookedAtWhileNothingWaits(t *testing.T) {
	click := echo.Input{Keys: 1, Barrier: true, Patience: time.Second, Rest: 100 * ms, Unhurried: true}
	run := func(name string, test func(t *testing.T, p *page, w *echo.Watcher)) {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := &page{cost: 30 * ms}
				w := p.watch(t)
				p.send(1)
				w.Expect(p, click)
				test(t, p, w)
			})
		})
	}
	run("a click alone", func(t *testing.T, p *page, w *echo.Watcher) {
		time.Sleep(2 * time.Second)
		if w.HasBarrier() || p.looks > 10 {
			t.Errorf("after %d looks, the click is in flight: %v", p.looks, w.HasBarrier())
		}
	})
	run("keys that come to wait", func(t *testing.T, p *page, w *echo.Watcher) {
		time.Sleep(10 * ms)
		<-w.Consumed()
		if waited := time.Since(p.began); waited < 130*ms || waited > 140*ms {
			t.Errorf("they went after %v, want 100 ms after the click showed", waited)
		}
	})
	run("a change between two looks", func(t *testing.T, p *page, w *echo.Watcher) {
		if time.Sleep(40 * ms); w.Watching() {
			t.Fatal("a frame of 40 ms ago passes for current")
		}
		_ = p.Refresh(t.Context())
		p.cost = 400 * ms
		p.send(1)
		w.Expect(p, click)
		if <-w.Consumed(); p.backlog() > 0 {
			t.Error("the first click's effect passed for the second's")
		}
	})
}
