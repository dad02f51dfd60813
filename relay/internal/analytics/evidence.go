package analytics

import (
	"image"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

// evidence is how much a change looks like the result of an action.
type evidence int

const (
	nothing  evidence = iota
	feedback          // a control's hover, pressed or focus look, which is also all that a checkbox does
	slight            // a few words or grey boxes, which may only stand in for the result
	plenty
)

const (
	// These count cells with something new to see.
	labelCells  = 40 // more than a button has
	plentyCells = smallArea / cellSide / cellSide

	inkContrast = 110 // of 255. Text has more, and a page's grey skeleton less
	vividness   = 64  // between a colour's strongest and weakest channel
	ringWidth   = 6
)

// A baseline is a picture that later ones are compared with.
type baseline struct {
	frame *frame.Frame
	at    time.Time
}

// news returns how f differs from a baseline, but for carets and the background. A resize changes everything.
func (a *Analyser) news(from baseline, f *frame.Frame, now time.Time) (difference, []region) {
	d := compare(from.frame, f)
	if f.Size == from.frame.Size && f.Size == a.movers.last.Size {
		for i, whole := range d.rects {
			d.rects[i] = image.Rectangle{}
			for c, square := range a.movers.cellsIn(whole) {
				if c.changedAt.After(from.at) && !c.by().background(from.at, now) {
					d.rects[i] = d.rects[i].Union(f.Tiles[i].Pix.Difference(from.frame.Tiles[i].Pix, square))
				}
			}
		}
	}
	return d, slices.DeleteFunc(d.regions(), func(r region) bool { return isCaret(r.bounds) || a.tracker.filter.isMinuteHand(r.bounds, now) })
}

// weigh judges what has changed since the step's last action.
func (a *Analyser) weigh(s step, now time.Time) (found evidence) {
	v := &a.movers
	if v.last.Size != s.latest.frame.Size {
		return plenty
	}
	if v.caretMoved.After(s.latest.at) {
		found = feedback
	}
	d, regions := a.news(s.latest, v.last, now)
	cells := 0
	for _, r := range regions {
		look := v.inspect(s.latest.frame, d, r)
		pointedAt := 4*area(r.bounds) <= area(d.Bounds()) &&
			slices.ContainsFunc(s.pointers, func(p image.Point) bool { return p.In(r.bounds.Inset(-2 * reach)) })
		switch {
		case pointedAt && !s.keys && s.pointers[len(s.pointers)-1].In(r.bounds) && v.blinkedAt.After(s.latest.at) && !v.caret.Empty() && v.caret.In(r.bounds):
			return plenty // a click into a field is for the caret
		case pointedAt && look.written < labelCells, look.isRing(), look.doubtful:
			found = max(found, feedback)
		case pointedAt:
			found, cells = slight, cells+look.written
		default:
			found, cells = slight, cells+look.written+look.coloured
		}
		if cells >= plentyCells {
			return plenty
		}
	}
	return found
}

// An appearance counts a region's changed cells by what they now show.
type appearance struct {
	written, coloured int
	thin, thick       int // by the shape of the change
	doubtful          bool
}

// isRing reports whether only an outline has changed, as when a field loses the focus. The thick cells are its corners and the caret.
func (a appearance) isRing() bool { return a.thick <= 8 && a.thin > 2*a.thick }

func (v *movers) inspect(old *frame.Frame, d difference, r region) (a appearance) {
	a.doubtful = isGlyph(r.bounds)
	for _, i := range r.tiles {
		was, is := old.Tiles[i].Pix, v.last.Tiles[i].Pix
		for c, square := range v.cellsIn(d.rects[i]) {
			changed := is.Difference(was, square)
			if changed.Empty() {
				continue
			}
			a.doubtful = a.doubtful && c.by() != nil && c.by().mayBeClock()
			if min(changed.Dx(), changed.Dy()) <= ringWidth {
				a.thin++
			} else {
				a.thick++
			}
			if hasNewInk(was, is, changed) {
				a.written++
			} else if darkest, brightest := channels(is.Row(changed.Min.X, changed.Max.X, changed.Min.Y)[0]); brightest-darkest >= vividness {
				a.coloured++
			}
		}
	}
	return a
}

// hasNewInk reports whether r has a sharp edge where it was even. Text that is only dimmed or tinted has none.
func hasNewInk(was, is *frame.Pixels, r image.Rectangle) bool {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		old, row := was.Row(r.Min.X, r.Max.X, y), is.Row(r.Min.X, r.Max.X, y)
		for x := 2; x < len(row); x++ { // a smoothed edge takes two pixels
			if row[x] != row[x-2] && old[x] == old[x-2] {
				a, _ := channels(row[x])
				if b, _ := channels(row[x-2]); max(a-b, b-a) >= inkContrast {
					return true
				}
			}
		}
	}
	return false
}

func channels(p uint32) (darkest, brightest int) {
	r, g, b := int(p>>16&0xFF), int(p>>8&0xFF), int(p&0xFF)
	return min(r, g, b), max(r, g, b)
}
