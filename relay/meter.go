package relay

import (
	"maps"
	"sync"
	"sync/atomic"
	"time"
)

// echoWindow is how long after a press a change of the picture counts as its effect.
const echoWindow = 2 * time.Second

// A meter passes on a screen's timings and totals, except while machines may not see the screen. Each key that a
// human types moves them, so a scraper would learn the rhythm of a password and, from the counts, its length.
type meter struct {
	observer Observer // may be nil
	read     func() Stats
	pressed  atomic.Pointer[time.Time] // the earliest press that the picture has yet to answer

	mu        sync.Mutex
	holding   atomic.Bool // written under mu; every viewer's updates read it
	atHold    Stats       // the totals when the hold began, with the memory as first reported after that
	uncounted Stats       // counts made during past takeovers, which are never reported
	timings   [stages]struct {
		sum   time.Duration
		count int
	}
}

// hold freezes or thaws the figures. At the thaw, only the bytes sent and each stage's mean time are added for the time between.
func (m *meter) hold(holding bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.holding.Store(holding); holding {
		m.atHold = m.read()
		clear(m.timings[:])
		return
	}
	told := lessCounts(m.atHold, m.uncounted)
	m.uncounted = lessCounts(m.read(), told)
	for stage, timing := range m.timings {
		if timing.count > 0 {
			m.observer.Observe(Stage(stage), timing.sum/time.Duration(timing.count))
		}
	}
}

func (m *meter) observe(stage Stage, took time.Duration) {
	switch {
	case m.observer == nil:
	case !m.holding.Load():
		m.observer.Observe(stage, took)
	default:
		m.mu.Lock()
		defer m.mu.Unlock()
		m.timings[stage].sum += took
		m.timings[stage].count++
	}
}

func (m *meter) timer(stage Stage) func(time.Duration) {
	return func(took time.Duration) { m.observe(stage, took) }
}

func (m *meter) notePress(made time.Time) {
	if earlier := m.pressed.Load(); earlier == nil || made.Sub(*earlier) > echoWindow {
		m.pressed.Store(&made)
	}
}

// noteFrame times a frame from its first pixel, if it had any, and from the press that it may answer.
func (m *meter) noteFrame(readAt, now time.Time) {
	if pressed := m.pressed.Swap(nil); pressed != nil && now.Sub(*pressed) <= echoWindow {
		m.observe(StageInputToFrame, now.Sub(*pressed))
	}
	if !readAt.IsZero() {
		m.observe(StageIngest, now.Sub(readAt))
	}
}

// report returns the totals that may be told, given the memory that is held now.
func (m *meter) report(memory map[string]int) Stats {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.holding.Load() {
		stats := lessCounts(m.read(), m.uncounted)
		stats.MemoryBytes = memory
		return stats
	}
	if m.atHold.MemoryBytes == nil {
		m.atHold.MemoryBytes = memory
	}
	return lessCounts(m.atHold, m.uncounted)
}

// lessCounts returns a copy of a, less b's counts of frames, updates and lookups.
func lessCounts(a, b Stats) Stats {
	a.Frames -= b.Frames
	a.Updates -= b.Updates
	a.SkippedFrames -= b.SkippedFrames
	a.CacheHits, a.CacheMisses = lessEach(a.CacheHits, b.CacheHits), lessEach(a.CacheMisses, b.CacheMisses)
	a.CodecBytes, a.TransportBytes, a.MemoryBytes = maps.Clone(a.CodecBytes), maps.Clone(a.TransportBytes), maps.Clone(a.MemoryBytes)
	return a
}

func lessEach(a, b map[string]uint64) map[string]uint64 {
	less := map[string]uint64{}
	for key, n := range a {
		less[key] = n - b[key]
	}
	return less
}
