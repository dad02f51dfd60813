package motion

import (
	"image"
	"iter"
	"math/bits"
	"slices"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

const (
	minSavedStrips = 6 // fewer cost less to encode than a copy's header
	maxRectangles  = 12
)

// A match records which strips of an area equal the old frame at one offset. A strip is one row of one tile.
type match struct {
	old, cur *frame.Frame
	offset   image.Point
	area     image.Rectangle
	tiles    []strips
	savings  int
}

// strips has a bit for each row of a tile, the lowest for the top.
type strips struct {
	matching uint64
	saved    uint64 // those of them that would otherwise have to be encoded
}

// rowsOf has the bits of the rows of r, which lies in one tile.
func rowsOf(r image.Rectangle) uint64 { return (1<<r.Dy() - 1) << (r.Min.Y % frame.Side) }

func matchAt(old, cur *frame.Frame, changed []image.Rectangle, area image.Rectangle, offset image.Point, taken []Move) *match {
	m := &match{old: old, cur: cur, offset: offset, area: area.Intersect(old.Bounds().Sub(offset)), tiles: make([]strips, cur.Len())}
	for i, part := range cur.Cells(m.area) {
		free := rowsOf(part)
		for _, t := range taken {
			free &^= rowsOf(t.To.Intersect(part))
		}
		if free != 0 {
			m.tiles[i] = m.compareTile(cur.Tiles[i].Pix, part, free, rowsOf(changed[i]))
			m.savings += bits.OnesCount64(m.tiles[i].saved)
		}
	}
	return m
}

// compareTile finds which of the free rows match. The old pixels lie in up to four tiles; a strip matches if its part in each does.
func (m *match) compareTile(pix *frame.Pixels, part image.Rectangle, free, changed uint64) strips {
	s := strips{matching: free}
	for i, source := range m.old.Cells(part.Add(m.offset)) {
		if tile, target := m.old.Tiles[i], source.Sub(m.offset); tile == nil {
			s.matching &^= rowsOf(target)
		} else if s.matching&rowsOf(target) != 0 {
			s.matching &^= pix.Against(target, tile.Pix, source.Min).UnequalRows() << (target.Min.Y % frame.Side)
		}
	}
	if s.saved = s.matching & changed; s.saved != 0 {
		s.saved &= pix.UnevenRows(part) << (part.Min.Y % frame.Side)
	}
	return s
}

// claim takes the strips that r touches out of the match and returns how many of them were savings.
func (m *match) claim(r image.Rectangle) (saved int) {
	for i, part := range m.cur.Cells(r) {
		s, rows := &m.tiles[i], rowsOf(part)
		saved += bits.OnesCount64(s.saved & rows)
		*s = strips{s.matching &^ rows, s.saved &^ rows}
	}
	m.savings -= saved
	return saved
}

// appendMoves carves the matching strips into few rectangles, largest first.
func (m *match) appendMoves(moves []Move) []Move {
	for range maxRectangles {
		if m.savings < minSavedStrips {
			break
		}
		r := m.largestRectangle()
		if m.claim(r) < minSavedStrips {
			continue
		}
		wide := m.widen(r)
		if !slices.ContainsFunc(moves, func(other Move) bool { return other.To.Overlaps(wide) }) {
			r = wide
		}
		moves = append(moves, Move{To: r, From: r.Min.Add(m.offset)})
	}
	return moves
}

// largestRectangle keeps how far up each column matches, and finds the best rectangle under that skyline at each row
// where one may end.
func (m *match) largestRectangle() (best image.Rectangle) {
	columns := m.cur.Columns()
	carried := make([]int, columns) // the heights at the bottom of the row of tiles above
	heights := make([]int, columns+1)
	for first := 0; first < len(m.tiles); first += columns {
		row := m.tiles[first:][:columns]
		height := func(x, y int) int {
			n := bits.LeadingZeros64(^(row[x].matching << (frame.Side - 1 - y)))
			if n > y {
				n += carried[x]
			}
			return n
		}
		var ends uint64
		for _, s := range row {
			ends |= s.matching &^ (s.matching >> 1)
		}
		for ; ends != 0; ends &= ends - 1 {
			y := bits.TrailingZeros64(ends)
			for x := range row {
				heights[x] = height(x, y)
			}
			best = largestUnder(heights, first/columns*frame.Side+y+1, best)
		}
		for x := range row {
			carried[x] = height(x, frame.Side-1)
		}
	}
	return best.Intersect(m.area)
}

// largestUnder returns the largest rectangle under a skyline of tiles that ends in a zero, or best if that is no smaller.
func largestUnder(heights []int, bottom int, best image.Rectangle) image.Rectangle {
	rising := make([]int, 0, 64)
	for x, height := range heights {
		for len(rising) > 0 && heights[rising[len(rising)-1]] >= height {
			top, left := heights[rising[len(rising)-1]], 0
			if rising = rising[:len(rising)-1]; len(rising) > 0 {
				left = rising[len(rising)-1] + 1
			}
			if top*(x-left)*frame.Side > best.Dx()*best.Dy() {
				best = image.Rect(left*frame.Side, bottom-top, x*frame.Side, bottom)
			}
		}
		rising = append(rising, x)
	}
	return best
}

// widen extends r into the tiles beside it, up to the edge of the pane or window that moved.
func (m *match) widen(r image.Rectangle) image.Rectangle {
	wide := image.Rect(r.Min.X-frame.Side, r.Min.Y, r.Max.X+frame.Side, r.Max.Y).Intersect(m.area)
	for part, pair := range m.pairs(image.Rect(wide.Min.X, r.Min.Y, r.Min.X, r.Max.Y)) {
		if n := pair.EqualRight(); n < part.Dx() {
			wide.Min.X = max(wide.Min.X, part.Max.X-n)
		}
	}
	for part, pair := range m.pairs(image.Rect(r.Max.X, r.Min.Y, wide.Max.X, r.Max.Y)) {
		if n := pair.EqualLeft(); n < part.Dx() {
			wide.Max.X = min(wide.Max.X, part.Min.X+n)
		}
	}
	return wide
}

// pairs cuts r into parts that lie in one tile of each frame, and pairs each with the pixels that it would be copied from.
// Where those are unknown the pair is empty, so that none of its columns counts as equal.
func (m *match) pairs(r image.Rectangle) iter.Seq2[image.Rectangle, frame.Pair] {
	return func(yield func(image.Rectangle, frame.Pair) bool) {
		for i, whole := range m.cur.Cells(r) {
			for j, source := range m.old.Cells(whole.Add(m.offset)) {
				var pair frame.Pair
				part := source.Sub(m.offset)
				if tile := m.old.Tiles[j]; tile != nil {
					pair = m.cur.Tiles[i].Pix.Against(part, tile.Pix, source.Min)
				}
				if !yield(part, pair) {
					return
				}
			}
		}
	}
}
