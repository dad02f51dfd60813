package analytics

import (
	"cmp"
	"image"
	"iter"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/texture"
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

// follow gives a region to the mover that it carries on, or to a new one.
func (v *movers) follow(old *frame.Frame, d difference, r region, now time.Time) {
	if r.bounds.Overlaps(v.caret) {
		v.caret = image.Rectangle{}
	}
	touched, earlier := v.around(d, r, now)
	m := joined(touched, r.bounds)
	if m == nil || !m.unprompted() {
		m = cmp.Or(v.videoAt(old, d, r, now), m)
	}
	if m == nil {
		m = &mover{latest: r.bounds, began: now, changedAt: now, changes: 1, earlier: earlier}
		v.current = append(v.current, m)
	} else {
		m.change(r.bounds, now)
	}
	for _, i := range r.tiles {
		for c, square := range v.cellsIn(d.rects[i]) {
			switch by := c.by(); {
			case by == m || !by.keeps(c.changedAt, now) || by.isTyping(r.bounds):
				c.mover = m
			case m.unprompted():
				m = merge(m, by)
				m.change(r.bounds, now)
			default:
				by.change(square, now)
			}
			c.changedAt = now
		}
	}
}

// around returns the movers whose last change r touches, and when r's place last changed.
func (v *movers) around(d difference, r region, now time.Time) (touched []*mover, earlier time.Time) {
	for _, i := range r.tiles {
		for c, square := range v.cellsIn(d.rects[i].Inset(-reach / 2)) {
			if c.changedAt.After(earlier) && c.changedAt.Before(now) {
				earlier = c.changedAt
			}
			if m := c.by(); m.going(now) && m.isAt(square, c.changedAt) && !slices.Contains(touched, m) {
				touched = append(touched, m)
			}
		}
	}
	// What lies in a far larger single change, such as a new page, does not carry that on.
	return slices.DeleteFunc(touched, func(m *mover) bool {
		return m.changes == 1 && !m.unprompted() && !notFarLarger(m.latest, r.bounds) || m.isTyping(r.bounds)
	}), earlier
}

// joined returns the mover that r carries on, or nil. The two edges of a sliding box are two movers, until they meet.
func joined(touched []*mover, r image.Rectangle) *mover {
	if slices.ContainsFunc(touched, (*mover).unprompted) {
		touched = slices.DeleteFunc(touched, func(m *mover) bool { return !m.unprompted() })
	}
	var was image.Rectangle
	for _, m := range touched {
		was = was.Union(m.latest)
	}
	// A larger change all around something that keeps its place is something else, such as a result right beside a video.
	engulfs := was.In(r) && !r.In(was.Inset(-growth)) && !slices.ContainsFunc(touched, (*mover).roams)
	if len(touched) == 0 || !notFarLarger(r, was) || engulfs {
		return nil
	}
	return merge(touched...)
}

// videoAt returns the video that r belongs to, or nil. Any part of a video may be the next to change, so r need only be near
// where the mover has been, and be a photo both before and after.
func (v *movers) videoAt(old *frame.Frame, d difference, r region, now time.Time) *mover {
	for _, m := range v.current {
		if !m.unprompted() || !m.going(now) || !r.bounds.Overlaps(m.hull.Inset(-2*frame.Side)) {
			continue
		}
		photos, others := 0, 0
		for _, i := range r.tiles {
			if cell := d.Cell(i); photos > 0 && d.rects[i].In(m.hull) {
				continue
			} else if isPictorial(old.Tiles[i], cell) && isPictorial(v.last.Tiles[i], cell) {
				photos++
			} else if !d.rects[i].In(m.hull) {
				others++
			}
		}
		if photos > 2*others {
			return m
		}
	}
	return nil
}

func isPictorial(tile *frame.Tile, cell image.Rectangle) bool {
	grain := texture.Of(tile.Pix, cell)
	return grain.Photo() || grain.Smooth()
}

// inDoubt reports whether something has changed since then that may or may not go on.
func (v *movers) inDoubt(since time.Time) bool {
	return slices.ContainsFunc(v.current, func(m *mover) bool { return !m.unprompted() && m.changedAt.After(since) })
}

// caughtMoving notes that whatever has changed since then, in a glimpse before an action, moves by itself.
func (v *movers) caughtMoving(since time.Time) {
	for _, m := range v.current {
		if m.changedAt.After(since) {
			m.prove(m.changedAt)
		}
	}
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
