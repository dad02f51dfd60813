package analytics

import (
	"cmp"
	"image"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/texture"
)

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
	var was, hull image.Rectangle
	for _, m := range touched {
		was, hull = was.Union(m.latest), hull.Union(m.hull)
	}
	// A larger change all around something that keeps its place is something else, such as a result right beside a video.
	engulfs := was.In(r) && !r.In(was.Inset(-growth)) && !slices.ContainsFunc(touched, (*mover).roams)
	// What travels grows only along its way. What is both wider and taller, as a page is, must stay where the mover has been.
	swells := min(r.Dx()-was.Dx(), r.Dy()-was.Dy()) > 2*growth && !r.In(hull.Inset(-growth))
	if len(touched) == 0 || !notFarLarger(r, was) || engulfs || swells {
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
