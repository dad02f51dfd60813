package relay

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/upstream"
)

// demand has a screen read as often as its most demanding viewer wants pictures, and no more.
type demand struct {
	onChange func(interval time.Duration)

	mu        sync.Mutex
	viewers   map[*Viewer]bool      // whether each wants pictures now
	intervals map[time.Duration]int // how many of those want each
}

// open begins with nobody, for whom heartbeats are enough.
func (d *demand) open() {
	d.viewers, d.intervals = map[*Viewer]bool{}, map[time.Duration]int{upstream.Heartbeat: 1}
	d.onChange(d.shortestLocked())
}

func (d *demand) join(v *Viewer) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.setLocked(v, true)
}

// pause does nothing to a viewer that has left.
func (d *demand) pause(v *Viewer, paused bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, present := d.viewers[v]; present {
		d.setLocked(v, !paused)
	}
}

func (d *demand) leave(v *Viewer) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.setLocked(v, false)
	delete(d.viewers, v)
}

func (d *demand) setLocked(v *Viewer, wants bool) {
	if d.viewers[v] == wants {
		return
	}
	before, interval := d.shortestLocked(), max(v.config.Interval, 0)
	if d.viewers[v] = wants; wants {
		d.intervals[interval]++
	} else if d.intervals[interval]--; d.intervals[interval] == 0 {
		delete(d.intervals, interval)
	}
	if after := d.shortestLocked(); after != before {
		d.onChange(after)
	}
}

func (d *demand) shortestLocked() time.Duration {
	return slices.Min(slices.Collect(maps.Keys(d.intervals)))
}
