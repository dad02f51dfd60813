package glyph

import (
	"bytes"
	"image"
	"slices"
	"unsafe"
)

// A run of one colour this long is no stroke of a glyph: it is a background, a rule or a border.
const (
	paperAcross = 16
	paperDown   = 22
)

// opaque marks a pixel of ink. Where the paper shows, there is 0.
const opaque = 1 << 24

// A span recolours the paper between two columns, from its row down.
type span struct {
	y, left, right int
	colour         uint32
}

// A sheet is a picture split into paper and ink.
type sheet struct {
	pix           []uint32
	width, height int
	area          image.Rectangle // the part to be sent

	spans []span   // the paper of area, relative to its corner
	inked []uint64 // a bit for each pixel that differs from the paper
	words int      // of inked, in a row

	paper, spanned []uint32 // the current row of paper, and what the spans so far make of it
	recoloured     bool
}

// separate reports false, early, for a picture that is mostly ink.
func (s *sheet) separate(pix []uint32, width int, area image.Rectangle) bool {
	s.pix, s.width, s.height, s.area, s.words = pix, width, len(pix)/width, area, (width+63)/64
	s.spans, s.inked = s.spans[:0], zeroed(s.inked, s.words*s.height)
	s.paper, s.spanned = zeroed(s.paper, width), zeroed(s.spanned, width)
	s.guessPaper()
	ink := 0
	for y := range s.height {
		if ink += s.scan(y); 2*ink > width*max(y, min(s.height, 2*Margin)) {
			return false
		}
		if s.recoloured && y >= area.Min.Y && y < area.Max.Y {
			s.addSpans(y)
		}
	}
	return true
}

func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

func bytesOf(pix []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(pix))), 4*len(pix))
}

func fill(pix []uint32, colour uint32) {
	for i := range pix {
		pix[i] = colour
	}
}

func runEnd(row []uint32, x int) int {
	colour := row[x]
	for x++; x < len(row) && row[x] == colour; x++ {
	}
	return x
}

// guessPaper carries each long run of the first row on under whatever text follows it.
func (s *sheet) guessPaper() {
	row, colour, from := s.pix[:s.width], s.pix[0], 0
	for x := 0; x < len(row); {
		end := runEnd(row, x)
		if end-x >= paperAcross {
			fill(s.paper[from:x], colour)
			colour, from = row[x], x
		}
		x = end
	}
	fill(s.paper[from:], colour)
	s.recoloured = true
}

// scan brings the paper down to row y, marks the ink there and returns how much there is.
func (s *sheet) scan(y int) (ink int) {
	row, paper, inked := s.pix[y*s.width:][:s.width], s.paper[:s.width], s.inked[y*s.words:]
	for word := range s.words {
		from, to := 64*word, min(64*word+64, len(row))
		if bytes.Equal(bytesOf(row[from:to]), bytesOf(paper[from:to])) {
			continue
		}
		var marks uint64
		for x := from; x < to; x++ {
			if row[x] != paper[x] && !s.recolour(row, x, y) {
				marks |= 1 << (x & 63)
				ink++
			}
		}
		inked[word] = marks
	}
	return ink
}

// recolour makes a pixel part of the paper if it is in a long run.
func (s *sheet) recolour(row []uint32, x, y int) bool {
	colour, left, right := row[x], x, runEnd(row, x)
	for left > 0 && right-left < paperAcross && row[left-1] == colour {
		left--
	}
	if right-left < paperAcross {
		if right = x + 1; !s.runsDown(x, y) {
			return false
		}
	}
	fill(s.paper[x:right], colour)
	s.recoloured = true
	return true
}

func (s *sheet) runsDown(x, y int) bool {
	if y+paperDown > s.height {
		return false
	}
	top := y*s.width + x
	for at := top + (paperDown-1)*s.width; at > top; at -= s.width {
		if s.pix[at] != s.pix[top] {
			return false
		}
	}
	return true
}

func (s *sheet) addSpans(y int) {
	paper, spanned := s.paper[s.area.Min.X:s.area.Max.X], s.spanned[s.area.Min.X:]
	for x := range paper {
		if paper[x] != spanned[x] {
			end := runEnd(paper, x)
			s.spans = append(s.spans, span{y - s.area.Min.Y, x, end, paper[x]})
			copy(spanned[x:], paper[x:end])
		}
	}
	s.recoloured = false
}
