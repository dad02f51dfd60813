package glyph

import (
	"image"
	"slices"
)

// A predictor holds how a glyph was last used in this piece, which predicts its next use.
type predictor struct {
	next          int // 1 + the glyph that last followed it
	before, after int // the last gaps on each side
	descent       int // how far it last reached below the baseline
}

// gapClasses is how many sizes of gap are told apart in predicting another.
const gapClasses = 4

type pieceModel struct {
	count, stripeRow, stripeLeft, stripeWidth, colourIndex, channel numberModel
	lineX, lineY, id, index, descent                                numberModel
	gap                                                             [gapClasses * gapClasses]numberModel
	follows, sameDescent                                            [2]probability
	starts, fresh, sameGap                                          probability
}

type pieceWriter struct {
	coder
	model      pieceModel
	colours    []uint32
	uses       []*entry
	predictors []predictor
	indexOf    []uint16 // by id, 1 + the place in uses
}

func (w *pieceWriter) write(piece *Piece, e *encoder) {
	w.start()
	w.model, w.colours, w.uses, w.predictors = pieceModel{}, w.colours[:0], w.uses[:0], w.predictors[:0]
	if w.indexOf == nil {
		w.indexOf = make([]uint16, generationBytes/entryOverhead)
	}
	w.writeStripes(e.stripes)
	w.writeInstances(e.instances, e.area.Min)
	piece.Data, piece.uses = w.finish(), slices.Clone(w.uses)
	for _, used := range w.uses {
		w.indexOf[used.id] = 0
	}
}

// maxColours is how many colours of background a piece can refer back to.
const maxColours = 64

func (w *pieceWriter) writeStripes(stripes []Stripe) {
	w.number(&w.model.count, len(stripes))
	var last Stripe
	for _, s := range stripes {
		w.number(&w.model.stripeRow, s.Y-last.Y)
		w.signed(&w.model.stripeLeft, s.Left-last.Left)
		w.signed(&w.model.stripeWidth, s.Right-s.Left-(last.Right-last.Left))
		known := slices.Index(w.colours, s.Colour)
		if w.number(&w.model.colourIndex, known+1); known < 0 {
			for shift := 16; shift >= 0; shift -= 8 {
				w.signed(&w.model.channel, int(int8(s.Colour>>shift-last.Colour>>shift)))
			}
			if len(w.colours) < maxColours {
				w.colours = append(w.colours, s.Colour)
			}
		}
		last = s
	}
}

func (w *pieceWriter) writeInstances(instances []instance, origin image.Point) {
	w.number(&w.model.count, len(instances))
	previous, followed := -1, false
	for i, m := range instances {
		if w.flag(&w.model.starts, m.starts) {
			next := image.Pt(m.rect.Min.X, baseline(instances[i:]))
			w.signed(&w.model.lineX, next.X-origin.X)
			w.signed(&w.model.lineY, next.Y-origin.Y)
			origin, previous = next, -1
		}
		index := int(w.indexOf[m.entry.id]) - 1
		predicted := previous >= 0 && w.predictors[previous].next > 0
		if followed = predicted && w.flag(&w.model.follows[bit(followed)], w.predictors[previous].next == index+1); !followed {
			w.writeID(m.entry, index)
		}
		fresh := index < 0
		index = int(w.indexOf[m.entry.id]) - 1
		this := &w.predictors[index]
		if previous >= 0 {
			w.writeGap(&w.predictors[previous], this, m.rect.Min.X-instances[i-1].rect.Max.X, followed)
			w.predictors[previous].next = index + 1
		}
		if descent := m.rect.Max.Y - origin.Y; !w.flag(&w.model.sameDescent[bit(fresh)], descent == this.descent) {
			w.signed(&w.model.descent, descent)
			this.descent = descent
		}
		previous = index
	}
}

// writeID names a glyph by its id the first time, and after that by its place among those of the piece.
func (w *pieceWriter) writeID(e *entry, index int) {
	if !w.flag(&w.model.fresh, index < 0) {
		w.number(&w.model.index, index)
		return
	}
	lastID := 0
	if len(w.uses) > 0 {
		lastID = w.uses[len(w.uses)-1].id
	}
	w.signed(&w.model.id, e.id-lastID)
	w.uses, w.predictors = append(w.uses, e), append(w.predictors, predictor{})
	w.indexOf[e.id] = uint16(len(w.uses))
}

func (w *pieceWriter) writeGap(left, right *predictor, gap int, followed bool) {
	if !followed || !w.flag(&w.model.sameGap, gap == left.after) {
		w.number(&w.model.gap[gapContext(left, right)], gap)
	}
	left.after, right.before = gap, gap
}

func gapContext(left, right *predictor) int {
	return min(left.after, gapClasses-1)*gapClasses + min(right.before, gapClasses-1)
}

// baseline is the row on which most glyphs of the first line stand, if there is such a majority.
func baseline(instances []instance) (y int) {
	lead := 0
	for i, m := range instances {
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
