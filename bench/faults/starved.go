package main

import (
	"image"
	"strings"
	"time"
)

// starved repaints a screen for half the largest crowd, while the relay is stopped for nine tenths
// of each 100 ms, as a container's CPU quota would stop it. The screen itself is healthy throughout.
func starved(r *run) {
	h := r.newHall(shape{r.screen, 1, r.crowd / 2}, nil)
	painter := r.newPainter(h.servers[0].Display, 0)
	var pages []func()
	for range 8 {
		pages = append(pages, painter.page(image.Rectangle{Max: r.screen}))
	}
	logged := len(h.relay.Output())
	relieve := r.repeat(10*time.Millisecond, func() {
		h.relay.Pause()
		time.Sleep(90 * time.Millisecond)
		h.relay.Resume()
	})
	began := time.Now()
	for n := range 5 * r.changes {
		pages[n%len(pages)]()
		time.Sleep(framePause)
	}
	relieve()
	relieved, fewest := time.Now(), len(h.viewers[0][0].Updates(began))
	for _, v := range h.viewers[0] {
		fewest = min(fewest, len(v.Updates(began)))
	}
	recovery := h.awaitCalm(began).Sub(relieved)
	r.note("A relay with a tenth of the time", "%d viewers, %d whole new pages in %v; at least %d updates each; called stale %d times",
		r.crowd/2, 5*r.changes, rounded(relieved.Sub(began)), fewest, strings.Count(h.relay.Output()[logged:], "screen is not answering"))
	r.within("… every viewer caught up, once it has its time back", recovery, 2*time.Second)
}
