package analytics

import (
	"image"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

const (
	// A mover has stopped after a pause of half as much again as its usual one, within these bounds.
	shortestStop, longestStop = 700 * time.Millisecond, 1600 * time.Millisecond
	// growth is how far a mover may spread at once, as a turning shape does. More is something else.
	growth = 32
	// glimpse is long enough for a video to show another frame.
	glimpse = 150 * time.Millisecond
)

// A mover is one thing that changes from look to look, in one place or on its way across the screen. Most change only once.
type mover struct {
	latest           image.Rectangle // what it changed at its last look
	hull             image.Rectangle // all that it has changed, but for the first time: that may have drawn the page around it
	began, changedAt time.Time
	gap              time.Duration // its usual pause
	changes          int
	repeats          int       // how many of its last changes had the outline of the one before
	earlier          time.Time // when its place had last changed before it began
	provedAt         time.Time // when it showed that it goes on whatever the bot does, if it has
	ended            bool
	partOf           *mover // if it has turned out to be a part of another
}

func (m *mover) unprompted() bool { return !m.provedAt.IsZero() }

func (m *mover) prove(now time.Time) {
	if !m.unprompted() {
		m.provedAt = now
	}
}

func (m *mover) going(now time.Time) bool {
	if m == nil || m.ended {
		return false
	}
	if m.gap == 0 && !m.unprompted() {
		return now.Sub(m.changedAt) < longestStop
	}
	return now.Sub(m.changedAt) < min(max(m.gap*3/2, shortestStop), longestStop)
}

// background reports whether the mover was going by itself at that time, and still is.
func (m *mover) background(since, now time.Time) bool {
	return m.unprompted() && !m.began.After(since) && m.going(now)
}

// mayBeGone reports whether a large animation may have gone with its page, and only seemed to go on as other pages were drawn
// in its place.
func (m *mover) mayBeGone(now time.Time) bool {
	return m.unprompted() && m.going(now) && !small(m.hull) && m.repeats < animationRun-1
}

// isGlyph reports whether r could be a digit or two.
func isGlyph(r image.Rectangle) bool { return r.Dy() <= 2*frame.Side && 2*r.Dx() <= 5*r.Dy() }

// mayBeClock reports whether this could be the first tick of a clock that has only just appeared.
func (m *mover) mayBeClock() bool {
	return m.changes == 1 && isGlyph(m.latest) && m.began.Sub(m.earlier) < slack
}

// isTyping reports whether a change at r is text at a block cursor, if the mover is one. A clock's digits carry to the left.
func (m *mover) isTyping(r image.Rectangle) bool {
	return m.repeats > 0 && m.gap > glimpse && isGlyph(m.latest) && r.Max.X > m.hull.Max.X+caretWidth
}

// roams reports whether the mover has been seen elsewhere than where it last changed.
func (m *mover) roams() bool { return !m.hull.In(m.latest.Inset(-growth)) }

func notFarLarger(r, other image.Rectangle) bool {
	return area(r.Inset(-reach)) <= 4*area(other.Inset(-reach))
}

// change takes in that the mover has changed at r.
func (m *mover) change(r image.Rectangle, now time.Time) {
	if !now.After(m.changedAt) { // another part of it, in the same look
		m.latest, m.hull = m.latest.Union(r), m.hull.Union(r)
		return
	}
	// A slow animation shows its beat by its third change, and a clock by its second.
	gap, beat := now.Sub(m.changedAt), time.Duration(0)
	if m.changes == animationRun-1 {
		beat = min(gap, m.gap)
	} else if m.mayBeClock() && gap >= lookEvery-glimpse {
		beat = gap
	}
	m.changedAt, m.gap, m.changes = now, max(gap, m.gap*7/8), m.changes+1
	if m.repeats++; r != m.latest {
		m.repeats = 0
	}
	m.latest, m.hull = r, m.hull.Union(r)
	switch {
	case beat > glimpse && m.began.Sub(m.earlier) < beat+glimpse:
		m.began = m.earlier // by that beat, it has been there since its place was drawn
		m.prove(now)
	case m.changes >= animationRun && now.Sub(m.began) >= animationTime:
		m.prove(now)
	}
}

// isAt reports whether a square that the mover changed at that time is where it now is.
func (m *mover) isAt(square image.Rectangle, changedAt time.Time) bool {
	return m.changes == 1 || square.Overlaps(m.hull) && m.changedAt.Sub(changedAt) <= max(m.gap, glimpse)
}

// keeps reports whether a cell that the mover changed at that time stays its own. So it does for an animation, of which only a
// part may change, or its neighbour as well.
func (m *mover) keeps(changedAt, now time.Time) bool {
	return m.going(now) && m.unprompted() && !changedAt.Before(m.provedAt) && now.Sub(changedAt) < 2*longestStop
}

// merge makes the others parts of the oldest, which it returns.
func merge(parts ...*mover) *mover {
	oldest := slices.MinFunc(parts, func(a, b *mover) int { return a.began.Compare(b.began) })
	for _, m := range parts {
		if m != oldest {
			oldest.hull, m.partOf, m.ended = oldest.hull.Union(m.hull), oldest, true
		}
	}
	return oldest
}
