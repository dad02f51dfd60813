package analytics

import (
	"image"
	"iter"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

const cellSide = 16

// A cell is a small square of the screen, and its last change.
type cell struct {
	mover     *mover
	changedAt time.Time
}

// by returns the mover that made the change, or nil.
func (c *cell) by() *mover {
	for c.mover != nil && c.mover.partOf != nil {
		c.mover = c.mover.partOf
	}
	return c.mover
}

// movers follows everything that changes on a screen. Where a changeFilter takes seconds to be sure of an animation, this
// says at any moment which changes carry on from before an action.
type movers struct {
	last    *frame.Frame
	cells   []cell
	current []*mover

	caret                 image.Rectangle // empty unless it has blinked since the text around it changed
	blinkedAt, caretMoved time.Time
}

// cellsIn yields each cell that r touches, with its square.
func (v *movers) cellsIn(r image.Rectangle) iter.Seq2[*cell, image.Rectangle] {
	return func(yield func(*cell, image.Rectangle) bool) {
		r, columns := r.Intersect(v.last.Bounds()), v.last.Columns()*frame.Side/cellSide
		for y := r.Min.Y / cellSide; y*cellSide < r.Max.Y; y++ {
			for x := r.Min.X / cellSide; x*cellSide < r.Max.X; x++ {
				square := image.Rect(x*cellSide, y*cellSide, min((x+1)*cellSide, v.last.Size.X), min((y+1)*cellSide, v.last.Size.Y))
				if !yield(&v.cells[y*columns+x], square) {
					return
				}
			}
		}
	}
}

// see takes in a frame, unless it has seen a later one.
func (v *movers) see(f *frame.Frame, now time.Time) {
	old := v.last
	if old != nil && f.Serial <= old.Serial {
		return
	}
	if old == nil || old.Size != f.Size {
		*v = movers{cells: make([]cell, f.Len()*frame.Side*frame.Side/cellSide/cellSide)}
	}
	if old == nil {
		old = frame.Black(image.Point{}) // all of a first picture is new
	}
	v.last = f
	v.current = slices.DeleteFunc(v.current, func(m *mover) bool { return !m.going(now) })
	d := compare(old, f)
	for _, r := range d.regions() {
		if isCaret(r.bounds) {
			v.blink(r.bounds, now)
		} else {
			v.follow(old, d, r, now)
		}
	}
}

func (v *movers) blink(r image.Rectangle, now time.Time) {
	if !v.caret.Empty() && r != v.caret {
		v.caretMoved = now
	}
	if v.caret, v.blinkedAt = r, now; v.caretMoved.Equal(now) {
		v.caret = image.Rectangle{} // r may be where it was, or where it is
	}
}

// inDoubt reports whether it would take another look to tell what is moving now.
func (v *movers) inDoubt(now time.Time) bool {
	return slices.ContainsFunc(v.current, func(m *mover) bool {
		return m.mayBeGone(now) || !m.unprompted() && now.Sub(m.changedAt) < glimpse
	})
}

// glimpsed takes in what has changed since then, with no action to cause it. It reports whether an animation is missing. If
// that is final, the animation has ended.
func (v *movers) glimpsed(since time.Time, final bool) (missing bool) {
	for _, m := range v.current {
		if m.changedAt.After(since) {
			m.prove(m.changedAt)
		} else if m.mayBeGone(since) {
			missing, m.ended = true, final
		}
	}
	return missing
}

// finished notes the end of an action. What changed all through it, as a long text does, has not shown that it moves by itself.
func (v *movers) finished(began, now time.Time) {
	for _, m := range v.current {
		if m.changes > 1 && m.began.After(began) {
			m.began, m.provedAt = now, time.Time{}
		}
	}
}

// acted ends the movers that do not go on by themselves. What changes in their places from now on is the action's doing.
func (v *movers) acted() {
	for _, m := range v.current {
		m.ended = m.ended || !m.unprompted()
	}
}
