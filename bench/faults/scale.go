package main

import (
	"context"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/bench/internal/load"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// A shape is the size of a relay's work.
type shape struct {
	size             image.Point
	screens, viewers int // viewers of each screen
}

// A cost is what a shape takes.
type cost struct {
	cpu, delay time.Duration
	peak       int64
}

func scale(r *run) {
	pixels := func(size image.Point) float64 { return float64(size.X * size.Y) }
	few := max(r.screens/10, 1)
	r.compare(fmt.Sprintf("A screen of %dx%d, then %dx%d", r.screen.X, r.screen.Y, r.largeScreen.X, r.largeScreen.Y),
		pixels(r.largeScreen)/pixels(r.screen), shape{r.screen, 1, 1}, shape{r.largeScreen, 1, 1})
	r.compare(fmt.Sprintf("%d screens, then %d", few, r.screens), float64(r.screens/few), shape{r.screen, few, 1}, shape{r.screen, r.screens, 1})
	r.compare(fmt.Sprintf("%d viewers, then %d", r.crowd/10, r.crowd), 10, shape{r.screen, 1, r.crowd / 10}, shape{r.screen, 1, r.crowd})
}

func (r *run) compare(what string, factor float64, usual, large shape) {
	a, b := r.costOf(usual), r.costOf(large)
	row := func(what string, ratio float64, a, b any) {
		r.measure(what, fmt.Sprintf("at most %.1fx", factor), ratio <= factor, "%v, %v (%.1fx)", a, b, ratio)
	}
	row(what+": CPU for a change", b.cpu.Seconds()/a.cpu.Seconds(), rounded(a.cpu), rounded(b.cpu))
	row("… time until the last viewer has it", b.delay.Seconds()/a.delay.Seconds(), rounded(a.delay), rounded(b.delay))
	row("… peak memory", float64(b.peak)/float64(a.peak), megabytes(a.peak), megabytes(b.peak))
}

// A hall is one relay with its screens and their stock viewers.
type hall struct {
	*run
	relay   *rig.Relay
	servers []*rig.Xvnc
	viewers [][]*load.Viewer // of each screen
}

func (r *run) newHall(s shape, archive *load.Archive) *hall {
	h := &hall{run: r, viewers: make([][]*load.Viewer, s.screens)}
	var flags []string
	for i := range s.screens {
		x := rig.StartXvnc(r, rig.XvncOptions{Size: s.size})
		x.HideCursor()
		h.servers, flags = append(h.servers, x), append(flags, "--screen", fmt.Sprintf("s%d=%s", i, x.Source()))
	}
	h.relay = rig.StartRelay(r, append(flags, "--pprof")...)
	token := h.relay.Token("watch")
	for i := range s.screens {
		for range s.viewers {
			v, err := r.skim(h.relay.RFBURL(fmt.Sprint("s", i), token), archive)
			rig.Check(r, err)
			h.viewers[i] = append(h.viewers[i], v)
		}
	}
	h.awaitCalm(time.Time{})
	return h
}

// skim connects a viewer that decodes nothing while it watches.
func (r *run) skim(source string, archive *load.Archive) (*load.Viewer, error) {
	ctx, cancel := context.WithTimeout(context.Background(), rig.Patience)
	defer cancel()
	v, err := load.Connect(ctx, source, archive)
	if err == nil {
		r.Cleanup(v.Close)
	}
	return v, err
}

// awaitCalm waits until every viewer has had an update since a moment and no more come. It returns when the last came.
func (h *hall) awaitCalm(since time.Time) (last time.Time) {
	const calm = 250 * time.Millisecond
	viewers := slices.Concat(h.viewers...)
	time.Sleep(calm)
	rig.Eventually(h, "every viewer to be up to date", func() bool {
		for _, v := range viewers {
			rig.Check(h, v.Err())
			updates := v.Updates(since)
			if len(updates) == 0 {
				return false
			}
			if at := updates[len(updates)-1].At; at.After(last) {
				last = at
			}
		}
		return time.Since(last) > calm
	})
	return last
}

// costOf writes new text over a quarter of every screen, again and again. No change is skipped,
// since each waits for the one before to have reached every viewer. All shapes keep one pace, so that they
// idle equally long.
func (r *run) costOf(s shape) cost {
	scoped, scope := *r, rig.NewScope(r)
	defer scope.Close()
	scoped.TB = scope
	h := scoped.newHall(s, &load.Archive{})
	changes := make([][]func(), r.changes)
	for i, x := range h.servers {
		painter := scoped.newPainter(x.Display, i)
		for n := range changes {
			quarter := image.Rectangle{Max: s.size.Div(2)}.Add(image.Pt(n%2*s.size.X/2, n/2%2*s.size.Y/2))
			changes[n] = append(changes[n], painter.page(quarter))
		}
	}

	var delays []time.Duration
	before := h.relay.CPU(r)
	for _, pages := range changes {
		began := time.Now()
		for _, show := range pages {
			show()
		}
		delays = append(delays, h.awaitCalm(began).Sub(began))
		time.Sleep(time.Until(began.Add(r.changeEvery)))
	}
	slices.Sort(delays)
	c := cost{cpu: (h.relay.CPU(r) - before) / time.Duration(r.changes), delay: delays[len(delays)/2], peak: h.relay.PeakMemory(r)}
	h.awaitExact()
	return c
}

func (h *hall) awaitExact() {
	for i, viewers := range h.viewers {
		rig.Eventually(h, "every viewer to be exact", func() bool {
			exact, err := load.CountExact(viewers, h.servers[i].Screenshot())
			rig.Check(h, err)
			return exact == len(viewers)
		})
	}
}
