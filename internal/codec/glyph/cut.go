package glyph

import (
	"image"
	"math/bits"
	"slices"
)

const (
	maxSide   = 48      // of a glyph
	gutter    = 14      // blank columns that part two columns of text
	maxDepth  = 24      // of cuts within cuts
	faintLink = 160     // summed contrast under which neighbouring columns belong to different glyphs
	maxUncut  = 8 << 10 // pixels that resist cutting, beyond which the picture is not text
)

// An instance is one occurrence of a glyph in the picture.
type instance struct {
	rect       image.Rectangle
	shape      int    // where its pixels start in cutter.shapes
	background uint32 // a colour next to it
	starts     bool   // it is the first of its line
	entry      *entry
}

// A cutter cuts ink at blank rows and columns, down to lines and then glyphs, in reading order.
type cutter struct {
	on        *layers
	instances []instance
	shapes    []uint32
	columns   []uint64 // for each column of the current line, a bit for each row with ink
	uncut     int
}

func (c *cutter) cut(s *layers) bool {
	c.on, c.instances, c.shapes, c.uncut = s, c.instances[:0], c.shapes[:0], 0
	c.cutRows(image.Rect(0, 0, s.width, s.height), 0)
	return c.uncut <= maxUncut
}

// word returns the ink bits of row y in the 64 columns from 64*i, as far as they are in r.
func (s *layers) word(r image.Rectangle, y, i int) uint64 {
	word := s.inked[y*s.words+i]
	if i == r.Min.X/64 {
		word &= ^uint64(0) << (r.Min.X & 63)
	}
	if i == r.Max.X/64 {
		word &= 1<<(r.Max.X&63) - 1
	}
	return word
}

func (s *layers) blankRow(r image.Rectangle, y int) bool {
	for i := r.Min.X / 64; 64*i < r.Max.X; i++ {
		if s.word(r, y, i) != 0 {
			return false
		}
	}
	return true
}

// widestGap trims blank columns off r, which has ink, and finds the widest run of them that is left.
func (s *layers) widestGap(r image.Rectangle) (trimmed image.Rectangle, from, to int) {
	trimmed, next := r, -1
	for i := r.Min.X / 64; 64*i < r.Max.X; i++ {
		var inked uint64
		for y := r.Min.Y; y < r.Max.Y; y++ {
			inked |= s.word(r, y, i)
		}
		for ; inked != 0; inked &= inked - 1 {
			x := 64*i + bits.TrailingZeros64(inked)
			if next < 0 {
				trimmed.Min.X = x
			} else if x-next > to-from {
				from, to = next, x
			}
			next = x + 1
		}
	}
	trimmed.Max.X = next
	return trimmed, from, to
}

func (c *cutter) cutRows(r image.Rectangle, depth int) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		top := y
		for y < r.Max.Y && !c.on.blankRow(r, y) {
			y++
		}
		if band := image.Rect(r.Min.X, top, r.Max.X, y); band.Overlaps(c.on.area) && c.uncut <= maxUncut {
			c.cutColumns(band, depth)
		}
	}
}

func (c *cutter) cutColumns(band image.Rectangle, depth int) {
	r, from, to := c.on.widestGap(band)
	switch {
	case depth < maxDepth && (to-from >= gutter || to > from && r.Dy() > maxSide/2):
		c.cutRows(image.Rect(r.Min.X, r.Min.Y, from, r.Max.Y), depth+1)
		c.cutRows(image.Rect(to, r.Min.Y, r.Max.X, r.Max.Y), depth+1)
	case r.Dy() <= maxSide:
		c.cutLine(r)
	default:
		c.uncut += r.Dx() * r.Dy()
		for y := r.Min.Y; y < r.Max.Y && c.uncut <= maxUncut; y += maxSide {
			c.cutLine(image.Rect(r.Min.X, y, r.Max.X, min(y+maxSide, r.Max.Y)))
		}
	}
}

func (c *cutter) cutLine(line image.Rectangle) {
	c.columns = zeroed(c.columns, c.on.width)
	for y := line.Min.Y; y < line.Max.Y; y++ {
		for i := line.Min.X / 64; 64*i < line.Max.X; i++ {
			for word := c.on.word(line, y, i); word != 0; word &= word - 1 {
				c.columns[64*i+bits.TrailingZeros64(word)] |= 1 << ((y - line.Min.Y) & 63)
			}
		}
	}
	first := len(c.instances)
	for x := line.Min.X; x < line.Max.X; {
		left, rows := x, c.columns[x]
		if x++; rows == 0 {
			continue
		}
		background := c.backgroundBy(left, line.Min.Y, rows)
		for ; x < line.Max.X && x-left < maxSide && c.linked(x, line.Min.Y, background); x++ {
			rows |= c.columns[x]
		}
		if r := image.Rect(left, line.Min.Y+bits.TrailingZeros64(rows), x, line.Min.Y+bits.Len64(rows)); r.Overlaps(c.on.area) {
			c.instances = append(c.instances, instance{rect: r, shape: len(c.shapes), background: background, starts: len(c.instances) == first})
			c.extract(r, line.Min.Y)
		}
	}
}

// backgroundBy returns the colour just above the ink of a column or, at the top of the picture, just below.
func (c *cutter) backgroundBy(x, top int, rows uint64) uint32 {
	y := top + bits.TrailingZeros64(rows) - 1
	if y < 0 {
		y = min(bits.Len64(rows), c.on.height-1)
	}
	return c.on.pix[y*c.on.width+x]
}

// linked reports whether a stroke crosses from the column before x into x. Glyphs often touch, but faintly.
func (c *cutter) linked(x, top int, background uint32) bool {
	for both := c.columns[x-1] & c.columns[x]; both != 0; both &= both - 1 {
		at := (top+bits.TrailingZeros64(both))*c.on.width + x
		if contrast(c.on.pix[at-1], background)+contrast(c.on.pix[at], background) >= faintLink {
			return true
		}
	}
	return false
}

func channels(colour uint32) (red, green, blue int) {
	return int(colour >> 16 & 0xFF), int(colour >> 8 & 0xFF), int(colour & 0xFF)
}

func contrast(a, b uint32) int {
	ar, ag, ab := channels(a)
	br, bg, bb := channels(b)
	return max(ar-br, br-ar, ag-bg, bg-ag, ab-bb, bb-ab)
}

// extract appends the ink of r to the shapes, row by row.
func (c *cutter) extract(r image.Rectangle, top int) {
	start, width := len(c.shapes), r.Dx()
	c.shapes = slices.Grow(c.shapes, width*r.Dy())[:start+width*r.Dy()]
	shape, pix := c.shapes[start:], c.on.pix[r.Min.Y*c.on.width+r.Min.X:]
	clear(shape)
	for x, rows := range c.columns[r.Min.X:r.Max.X] {
		for rows >>= r.Min.Y - top; rows != 0; rows &= rows - 1 {
			y := bits.TrailingZeros64(rows)
			shape[y*width+x] = pix[y*c.on.width+x] | Opaque
		}
	}
}
