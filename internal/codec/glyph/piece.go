package glyph

import (
	"image"
	"slices"
)

// A local is what a piece has seen of one glyph, which predicts its next use.
type local struct {
	next          int // 1 + the glyph that last followed it
	before, after int // the last gaps on each side
	drop          int // how far it last reached below the baseline
}

// gapClasses is how many sizes of gap are told apart in predicting another.
const gapClasses = 4

type pieceOdds struct {
	count, spanRow, spanLeft, spanWidth, colourIndex, channel numbers
	lineX, lineY, id, index, drop                             numbers
	gap                                                       [gapClasses * gapClasses]numbers
	follows, sameDrop                                         [2]odds
	starts, fresh, sameGap                                    odds
}

// A pieceWriter spells the paper and the marks of a piece.
type pieceWriter struct {
	coder
	odds    pieceOdds
	colours []uint32
	uses    []*entry
	locals  []local
	indexOf []uint16 // by id, 1 + the place in uses
}

func (w *pieceWriter) write(piece *Piece, e *encoder) {
	w.start()
	w.odds, w.colours, w.uses, w.locals = pieceOdds{}, w.colours[:0], w.uses[:0], w.locals[:0]
	if w.indexOf == nil {
		w.indexOf = make([]uint16, generationBytes/entryOverhead)
	}
	w.writeSpans(e.spans)
	w.writeMarks(e.marks, e.area.Min)
	piece.Data, piece.uses = w.finish(), slices.Clone(w.uses)
	for _, used := range w.uses {
		w.indexOf[used.id] = 0
	}
}

// maxColours is how many colours of paper a piece can refer back to.
const maxColours = 64

func (w *pieceWriter) writeSpans(spans []span) {
	w.number(&w.odds.count, len(spans))
	var last span
	for _, s := range spans {
		w.number(&w.odds.spanRow, s.y-last.y)
		w.signed(&w.odds.spanLeft, s.left-last.left)
		w.signed(&w.odds.spanWidth, s.right-s.left-(last.right-last.left))
		known := slices.Index(w.colours, s.colour)
		if w.number(&w.odds.colourIndex, known+1); known < 0 {
			for shift := 16; shift >= 0; shift -= 8 {
				w.signed(&w.odds.channel, int(int8(s.colour>>shift-last.colour>>shift)))
			}
			if len(w.colours) < maxColours {
				w.colours = append(w.colours, s.colour)
			}
		}
		last = s
	}
}

func (w *pieceWriter) writeMarks(marks []mark, origin image.Point) {
	w.number(&w.odds.count, len(marks))
	previous, followed := -1, false
	for i, m := range marks {
		if w.flag(&w.odds.starts, m.starts) {
			next := image.Pt(m.rect.Min.X, baseline(marks[i:]))
			w.signed(&w.odds.lineX, next.X-origin.X)
			w.signed(&w.odds.lineY, next.Y-origin.Y)
			origin, previous = next, -1
		}
		index := int(w.indexOf[m.entry.id]) - 1
		predicted := previous >= 0 && w.locals[previous].next > 0
		if followed = predicted && w.flag(&w.odds.follows[bit(followed)], w.locals[previous].next == index+1); !followed {
			w.writeName(m.entry, index)
		}
		fresh := index < 0
		index = int(w.indexOf[m.entry.id]) - 1
		this := &w.locals[index]
		if previous >= 0 {
			w.writeGap(&w.locals[previous], this, m.rect.Min.X-marks[i-1].rect.Max.X, followed)
			w.locals[previous].next = index + 1
		}
		if drop := m.rect.Max.Y - origin.Y; !w.flag(&w.odds.sameDrop[bit(fresh)], drop == this.drop) {
			w.signed(&w.odds.drop, drop)
			this.drop = drop
		}
		previous = index
	}
}

// writeName names a glyph by its id the first time, and after that by its place among those of the piece.
func (w *pieceWriter) writeName(e *entry, index int) {
	if !w.flag(&w.odds.fresh, index < 0) {
		w.number(&w.odds.index, index)
		return
	}
	lastID := 0
	if len(w.uses) > 0 {
		lastID = w.uses[len(w.uses)-1].id
	}
	w.signed(&w.odds.id, e.id-lastID)
	w.uses, w.locals = append(w.uses, e), append(w.locals, local{})
	w.indexOf[e.id] = uint16(len(w.uses))
}

func (w *pieceWriter) writeGap(left, right *local, gap int, followed bool) {
	if !followed || !w.flag(&w.odds.sameGap, gap == left.after) {
		w.number(&w.odds.gap[gapContext(left, right)], gap)
	}
	left.after, right.before = gap, gap
}

func gapContext(left, right *local) int {
	return min(left.after, gapClasses-1)*gapClasses + min(right.before, gapClasses-1)
}

// baseline is the row on which most glyphs of the first line stand, if there is such a majority.
func baseline(marks []mark) (y int) {
	lead := 0
	for i, m := range marks {
		if i > 0 && m.starts {
			break
		}
		if lead == 0 {
			y = m.rect.Max.Y
		}
		lead += 2*bit(m.rect.Max.Y == y) - 1
	}
	return y
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
