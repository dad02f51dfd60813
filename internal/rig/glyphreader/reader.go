// Package glyphreader decodes the text codec as the browser does, for tests and benchmarks. It shares no code with
// package glyph, so that it can check it, and it trusts the data.
package glyphreader

import (
	"fmt"
	"image"
)

const (
	toneBits   = 5
	guessBits  = 14
	gapClasses = 4
	opaque     = 1 << 24 // marks a pixel of ink
)

type glyph struct {
	width int
	pix   []uint32
}

type definitionModel struct {
	count, id, width, height, red, blue numberModel
	tone                                [1 << toneBits]probability
	green                               [256]probability
	guessed                             [128]probability
	blank, likeAbove, likeLeft          [32]probability
	sameShade                           probability

	guesses [1 << guessBits]uint32 // 1 + the pixel
	streak  int
	shades  [1 << toneBits][256]uint32
}

type pieceModel struct {
	count, stripeRow, stripeLeft, stripeWidth, colourIndex, channel numberModel
	lineX, lineY, id, index, descent                                numberModel
	gap                                                             [gapClasses * gapClasses]numberModel
	follows, sameDescent                                            [2]probability
	starts, fresh, sameGap                                          probability
}

// A predictor holds what followed a glyph last time (counted from 1), the gaps beside it, and its descent.
type predictor struct{ next, before, after, descent int }

// A Reader holds the glyphs that one viewer has been sent. The zero value has none.
type Reader struct {
	glyphs map[[2]int]glyph // by generation and id
}

// Pixels returns the picture in a piece's data.
func (v *Reader) Pixels(generation uint32, data []byte, size image.Point) ([]uint32, error) {
	d, o := newDecoder(data), new(pieceModel)
	pix := d.background(o, size)
	return pix, v.stampAll(d, o, int(generation), pix, size)
}

// Define takes in the data of Definitions.
func (v *Reader) Define(generation uint32, data []byte) {
	if v.glyphs == nil {
		v.glyphs = map[[2]int]glyph{}
	}
	d, s, id := newDecoder(data), new(definitionModel), -1
	for range d.number(&s.count) {
		id += 1 + d.number(&s.id)
		e := glyph{width: 1 + d.number(&s.width)}
		e.pix = make([]uint32, e.width*(1+d.number(&s.height)))
		shades := &s.shades[d.tree(s.tone[:], toneBits)]
		at := func(x, y int) uint32 {
			if x < 0 || y < 0 || x == e.width {
				return 0
			}
			return e.pix[y*e.width+x]
		}
		for i := range e.pix {
			x, y := i%e.width, i/e.width
			e.pix[i] = d.pixel(s, at(x-1, y), at(x-1, y-1), at(x, y-1), at(x+1, y-1), shades)
		}
		v.glyphs[[2]int{int(generation), id}] = e
	}
}

func (d *decoder) pixel(s *definitionModel, left, corner, above, ahead uint32, shades *[256]uint32) (pixel uint32) {
	around := bit(left != 0) + 2*bit(corner != 0) + 4*bit(above != 0) + 8*bit(ahead != 0)
	if around != 0 {
		slot := &s.guesses[(left*0x9E3779B1+corner*0x85EBCA6B+above*0xC2B2AE35+ahead*0x27D4EB2F)>>(32-guessBits)]
		defer func() { *slot = pixel + 1 }()
		if *slot != 0 && d.flag(&s.guessed[32*s.streak+16*bit(*slot == 1)+around]) {
			s.streak = min(s.streak+1, 3)
			return *slot - 1
		}
		s.streak *= bit(*slot == 0)
	}
	switch around += 16 * bit(left == corner); {
	case d.flag(&s.blank[around]):
		return 0
	case above != 0 && d.flag(&s.likeAbove[around]):
		return above
	case left != 0 && left != above && d.flag(&s.likeLeft[around]):
		return left
	}
	green := d.tree(s.green[:], 8)
	if shades[green] == 0 || !d.flag(&s.sameShade) {
		var near uint32
		for step := 0; step < 256 && near == 0; step++ {
			near = max(shades[max(green-step, 0)], shades[min(green+step, 255)])
		}
		r, g, b := channels(near)
		red, blue := uint8(green+r-g+d.signed(&s.red)), uint8(green+b-g+d.signed(&s.blue))
		shades[green] = opaque | uint32(red)<<16 | uint32(green)<<8 | uint32(blue)
	}
	return shades[green]
}

func (d *decoder) background(o *pieceModel, size image.Point) []uint32 {
	pix := make([]uint32, size.X*size.Y)
	var colours []uint32
	var colour uint32
	var top, left, width int
	for range d.number(&o.count) {
		top, left, width = top+d.number(&o.stripeRow), left+d.signed(&o.stripeLeft), width+d.signed(&o.stripeWidth)
		if known := d.number(&o.colourIndex); known > 0 {
			colour = colours[known-1]
		} else {
			r, g, b := channels(colour)
			colour = 0
			for _, level := range []int{r, g, b} {
				colour = colour<<8 | uint32(uint8(level+d.signed(&o.channel)))
			}
			colours = append(colours, colour)
		}
		for y := top; y < size.Y; y++ {
			for x := range width {
				pix[y*size.X+left+x] = colour
			}
		}
	}
	return pix
}

func (v *Reader) stampAll(d *decoder, o *pieceModel, generation int, pix []uint32, size image.Point) error {
	ids, predictors := []int{0}, []predictor{{}} // counted from 1, as predictor.next is
	var line image.Point
	x, previous, followed := 0, 0, false
	for range d.number(&o.count) {
		if d.flag(&o.starts) {
			line = line.Add(image.Pt(d.signed(&o.lineX), d.signed(&o.lineY)))
			x, previous = line.X, 0
		}
		this, fresh := predictors[previous].next, false
		if followed = this > 0 && d.flag(&o.follows[bit(followed)]); !followed {
			if fresh = d.flag(&o.fresh); fresh {
				this, ids, predictors = len(ids), append(ids, ids[len(ids)-1]+d.signed(&o.id)), append(predictors, predictor{})
			} else {
				this = 1 + d.number(&o.index)
			}
		}
		if left, right := &predictors[previous], &predictors[this]; previous > 0 {
			if !followed || !d.flag(&o.sameGap) {
				left.after = d.number(&o.gap[min(left.after, gapClasses-1)*gapClasses+min(right.before, gapClasses-1)])
			}
			x, right.before, left.next = x+left.after, left.after, this
		}
		if !d.flag(&o.sameDescent[bit(fresh)]) {
			predictors[this].descent = d.signed(&o.descent)
		}
		e, defined := v.glyphs[[2]int{generation, ids[this]}]
		if !defined {
			return fmt.Errorf("glyph %d was never defined", ids[this])
		}
		for i, ink := range e.pix {
			if at := image.Pt(x+i%e.width, line.Y+predictors[this].descent-len(e.pix)/e.width+i/e.width); ink != 0 && at.In(image.Rectangle{Max: size}) {
				pix[at.Y*size.X+at.X] = ink &^ opaque
			}
		}
		x, previous = x+e.width, this
	}
	return nil
}

func channels(colour uint32) (red, green, blue int) {
	return int(colour >> 16 & 0xFF), int(colour >> 8 & 0xFF), int(colour & 0xFF)
}
