package frame

import (
	"image"
	"math/bits"
)

// A Pair is two blocks of the same size, each within one tile. Comparing whole blocks, and not row by row, lets the
// processor fetch many rows from memory at once.
type Pair struct {
	a, b []uint32 // from each block's first pixel on
	w, h int
}

// Against pairs r in p with the block of q whose top left corner is from. Both are in screen coordinates.
func (p *Pixels) Against(r image.Rectangle, q *Pixels, from image.Point) Pair {
	return Pair{p.from(r.Min), q.from(from), r.Dx(), r.Dy()}
}

func (p *Pixels) from(at image.Point) []uint32 { return p[at.Y&(Side-1)*Side+at.X&(Side-1):] }

// UnequalRows has a bit for each row in which the blocks differ, the lowest for the top.
func (p Pair) UnequalRows() uint64 {
	if p.w <= 0 || p.h <= 0 {
		return 0
	}
	return unequalRows(p.a, p.b, p.w, p.h)
}

// EqualLeft counts the columns on the left in which the blocks agree.
func (p Pair) EqualLeft() int {
	w := min(p.w, vectorPixels)
	for done := 0; done < p.w; done += w {
		x := min(done, p.w-w)
		if columns := unequalColumns(p.a[x:], p.b[x:], w, p.h); columns != 0 {
			return x + bits.TrailingZeros8(columns)
		}
	}
	return p.w
}

// EqualRight counts the columns on the right in which the blocks agree.
func (p Pair) EqualRight() int {
	w := min(p.w, vectorPixels)
	for done := 0; done < p.w; done += w {
		x := max(p.w-done-w, 0)
		if columns := unequalColumns(p.a[x:], p.b[x:], w, p.h); columns != 0 {
			return p.w - x - bits.Len8(columns)
		}
	}
	return p.w
}

// UnevenRows has a bit for each row of r that has more than one colour, the lowest for the top.
func (p *Pixels) UnevenRows(r image.Rectangle) uint64 {
	pix := p.from(r.Min)
	return Pair{pix, pix[1:], r.Dx() - 1, r.Dy()}.UnequalRows()
}

// Difference returns the smallest rectangle within r outside which p and q agree. It works inwards from each side, so
// that it reads little of a tile that has changed all over.
func (p *Pixels) Difference(q *Pixels, r image.Rectangle) image.Rectangle {
	const step = 4 // rows
	if p == q {
		return image.Rectangle{}
	}
	unequal := func(top, bottom int) uint64 {
		rows := image.Rectangle{image.Pt(r.Min.X, top), image.Pt(r.Max.X, bottom)}
		return p.Against(rows, q, rows.Min).UnequalRows()
	}
	for ; ; r.Min.Y += step {
		if r.Empty() {
			return image.Rectangle{}
		}
		if rows := unequal(r.Min.Y, min(r.Min.Y+step, r.Max.Y)); rows != 0 {
			r.Min.Y += bits.TrailingZeros64(rows)
			break
		}
	}
	for ; ; r.Max.Y -= step {
		top := max(r.Max.Y-step, r.Min.Y)
		if rows := unequal(top, r.Max.Y); rows != 0 {
			r.Max.Y = top + bits.Len64(rows)
			break
		}
	}
	pair := p.Against(r, q, r.Min)
	r.Min.X, r.Max.X = r.Min.X+pair.EqualLeft(), r.Max.X-pair.EqualRight()
	return r
}
