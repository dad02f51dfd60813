package motion

import (
	"image"
	"slices"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

// What is known of a strip: one row of one tile.
const (
	differs = iota
	matches
	saves // matches, and would otherwise have to be encoded
)

const (
	minSavedStrips = 6 // fewer cost less to encode than a copy's header
	maxRectangles  = 12
)

// A match records which strips of an area equal the old frame at one offset.
type match struct {
	old, cur *frame.Frame
	offset   image.Point
	area     image.Rectangle
	columns  int
	strips   []uint8
	savings  int
}

func matchAt(old, cur *frame.Frame, changed []image.Rectangle, area image.Rectangle, offset image.Point, taken []Move) *match {
	area = area.Intersect(old.Bounds().Sub(offset))
	m := &match{old: old, cur: cur, offset: offset, area: area}
	if area.Empty() {
		return m
	}
	m.columns = (area.Max.X-1)/frame.Side - area.Min.X/frame.Side + 1
	m.strips = make([]uint8, m.columns*area.Dy())
	for i, part := range cur.Cells(area) {
		if !slices.ContainsFunc(taken, func(t Move) bool { return part.In(t.To) }) {
			m.compareTile(cur.Tiles[i].Pix, part, changed[i])
		}
	}
	for _, t := range taken {
		m.claim(t.To.Intersect(area))
	}
	return m
}

func (m *match) strip(x, y int) int {
	return (y-m.area.Min.Y)*m.columns + x/frame.Side - m.area.Min.X/frame.Side
}

func (m *match) compareTile(pix *frame.Pixels, part, changed image.Rectangle) {
	at := m.strip(part.Min.X, part.Min.Y)
	// The old pixels lie in up to four tiles; a strip matches if its part in each does.
	for y := range part.Dy() {
		m.strips[at+y*m.columns] = matches
	}
	for i, source := range m.old.Cells(part.Add(m.offset)) {
		tile, target := m.old.Tiles[i], source.Sub(m.offset)
		for y := target.Min.Y; y < target.Max.Y; y++ {
			if tile == nil || !frame.Equal(pix.Row(target.Min.X, target.Max.X, y), tile.Pix.Row(source.Min.X, source.Max.X, y+m.offset.Y)) {
				m.strips[at+(y-part.Min.Y)*m.columns] = differs
			}
		}
	}
	for y := max(part.Min.Y, changed.Min.Y); y < min(part.Max.Y, changed.Max.Y); y++ {
		if s := &m.strips[at+(y-part.Min.Y)*m.columns]; *s == matches && !frame.Flat(pix.Row(part.Min.X, part.Max.X, y)) {
			*s = saves
			m.savings++
		}
	}
}

// claim takes the strips that r touches out of the match and returns how many of them were savings.
func (m *match) claim(r image.Rectangle) (saved int) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := m.strips[m.strip(r.Min.X, y) : m.strip(r.Max.X-1, y)+1]
		for _, s := range row {
			if s == saves {
				saved++
			}
		}
		clear(row)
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

// largestRectangle keeps, row by row, how far up each column matches, and finds the best rectangle under that skyline.
func (m *match) largestRectangle() image.Rectangle {
	var best image.Rectangle
	bestArea := 0
	heights := make([]int, m.columns+1)
	rising := make([]int, 0, m.columns+1)
	for y := range m.area.Dy() {
		row := m.strips[y*m.columns:][:m.columns]
		for x, s := range row {
			heights[x] = (heights[x] + 1) * int(min(s, 1))
		}
		if y+1 < m.area.Dy() && continues(row, m.strips[(y+1)*m.columns:]) {
			continue
		}
		rising = rising[:0]
		for x, height := range heights {
			for len(rising) > 0 && heights[rising[len(rising)-1]] >= height {
				top, left := heights[rising[len(rising)-1]], 0
				if rising = rising[:len(rising)-1]; len(rising) > 0 {
					left = rising[len(rising)-1] + 1
				}
				if area := top * (x - left); area > bestArea {
					best, bestArea = image.Rect(left*frame.Side, y+1-top, x*frame.Side, y+1), area
				}
			}
			rising = append(rising, x)
		}
	}
	return best.Add(image.Pt(m.area.Min.X&^(frame.Side-1), m.area.Min.Y)).Intersect(m.area)
}

// continues reports whether every rectangle that ends on row could grow into the next.
func continues(row, next []uint8) bool {
	for x, s := range row {
		if s != differs && next[x] == differs {
			return false
		}
	}
	return true
}

// widen extends r into the tiles beside it, up to the edge of the pane or window that moved.
func (m *match) widen(r image.Rectangle) image.Rectangle {
	left, right := min(frame.Side, r.Min.X-m.area.Min.X), min(frame.Side, m.area.Max.X-r.Max.X)
	var buffer [frame.Side]uint32
	for y := r.Min.Y; y < r.Max.Y && left+right > 0; y++ {
		if left > 0 {
			left = m.agreement(buffer[:left], r.Min.X-left, y, frame.CommonSuffix)
		}
		if right > 0 {
			right = m.agreement(buffer[:right], r.Max.X, y, frame.CommonPrefix)
		}
	}
	return image.Rect(r.Min.X-left, r.Min.Y, r.Max.X+right, r.Max.Y)
}

// agreement applies common to len(buffer) new pixels at (x, y) and to those they would be copied from.
func (m *match) agreement(buffer []uint32, x, y int, common func(a, b []uint32) int) int {
	from := image.Pt(x, y).Add(m.offset)
	for n := 0; n < len(buffer); {
		run := m.old.Run(from.X+n, from.X+len(buffer), from.Y)
		if run == nil {
			return 0
		}
		n += copy(buffer[n:], run)
	}
	return common(m.cur.Run(x, x+len(buffer), y), buffer)
}
