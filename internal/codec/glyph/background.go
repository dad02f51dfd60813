package glyph

import (
	"bytes"
	"image"
	"slices"
	"unsafe"
)

// A run of one colour this long is no stroke of a glyph: it is a background, a rule or a border.
const (
	minRunAcross = 16
	minRunDown   = 22
)

// Opaque flags a pixel of ink. Where the background shows, there is 0.
const Opaque = 1 << 24

// A Stripe recolours the background between two columns, from its row down.
type Stripe struct {
	Y, Left, Right int
	Colour         uint32
}

// layers is a picture split into background and ink.
type layers struct {
	pix           []uint32
	width, height int
	area          image.Rectangle // the part to be sent

	stripes []Stripe // the background of area, relative to its corner
	inked   []uint64 // a bit for each pixel that differs from the background
	words   int      // of inked, in a row

	background, striped []uint32 // the current row of background, and what the stripes so far make of it
	recoloured          bool
}

// separate reports false, early, for a picture that is mostly ink.
func (s *layers) separate(pix []uint32, width int, area image.Rectangle) bool {
	s.pix, s.width, s.height, s.area, s.words = pix, width, len(pix)/width, area, (width+63)/64
	s.stripes, s.inked = s.stripes[:0], zeroed(s.inked, s.words*s.height)
	s.background, s.striped = zeroed(s.background, width), zeroed(s.striped, width)
	s.guessBackground()
	ink := 0
	for y := range s.height {
		if ink += s.scan(y); 2*ink > width*max(y, min(s.height, 2*Margin)) {
			return false
		}
		if s.recoloured && y >= area.Min.Y && y < area.Max.Y {
			s.addStripes(y)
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

// guessBackground takes each long run of the first row for the background, up to the next long run.
func (s *layers) guessBackground() {
	row, colour, from := s.pix[:s.width], s.pix[0], 0
	for x := 0; x < len(row); {
		end := runEnd(row, x)
		if end-x >= minRunAcross {
			fill(s.background[from:x], colour)
			colour, from = row[x], x
		}
		x = end
	}
	fill(s.background[from:], colour)
	s.recoloured = true
}

// scan updates the background for row y, flags the ink there and returns how much there is.
func (s *layers) scan(y int) (ink int) {
	row, background, inked := s.pix[y*s.width:][:s.width], s.background[:s.width], s.inked[y*s.words:]
	for word := range s.words {
		from, to := 64*word, min(64*word+64, len(row))
		if bytes.Equal(bytesOf(row[from:to]), bytesOf(background[from:to])) {
			continue
		}
		var mask uint64
		for x := from; x < to; x++ {
			if row[x] != background[x] && !s.recolour(row, x, y) {
				mask |= 1 << (x & 63)
				ink++
			}
		}
		inked[word] = mask
	}
	return ink
}

// recolour makes a pixel part of the background if it is in a long run.
func (s *layers) recolour(row []uint32, x, y int) bool {
	colour, left, right := row[x], x, runEnd(row, x)
	for left > 0 && right-left < minRunAcross && row[left-1] == colour {
		left--
	}
	if right-left < minRunAcross {
		if right = x + 1; !s.runsDown(x, y) {
			return false
		}
	}
	fill(s.background[x:right], colour)
	s.recoloured = true
	return true
}

func (s *layers) runsDown(x, y int) bool {
	if y+minRunDown > s.height {
		return false
	}
	top := y*s.width + x
	for at := top + (minRunDown-1)*s.width; at > top; at -= s.width {
		if s.pix[at] != s.pix[top] {
			return false
		}
	}
	return true
}

func (s *layers) addStripes(y int) {
	background, striped := s.background[s.area.Min.X:s.area.Max.X], s.striped[s.area.Min.X:]
	for x := range background {
		if background[x] != striped[x] {
			end := runEnd(background, x)
			s.stripes = append(s.stripes, Stripe{y - s.area.Min.Y, x, end, background[x]})
			copy(striped[x:], background[x:end])
		}
	}
	s.recoloured = false
}
