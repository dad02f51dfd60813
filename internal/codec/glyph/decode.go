package glyph

import (
	"fmt"
	"image"
)

// A decoder undoes a coder. It leaves the learning of odds to one, whose output it ignores.
type decoder struct {
	mirror coder
	value  uint32
	in     []byte
}

func newDecoder(data []byte) *decoder {
	d := &decoder{in: data}
	d.mirror.start()
	d.shift(4)
	return d
}

func (d *decoder) shift(bytes int) {
	for range bytes {
		if d.value <<= 8; len(d.in) > 0 {
			d.value, d.in = d.value|uint32(d.in[0]), d.in[1:]
		}
	}
}

func (d *decoder) flag(o *odds) bool {
	m := &d.mirror
	m.out = m.out[:0]
	set := m.flag(o, d.value <= m.low+(m.high-m.low)>>12*uint32(2048+int32(*o>>4)))
	d.shift(len(m.out))
	return set
}

func (d *decoder) tree(nodes []odds, n int) int {
	v := 1
	for range n {
		v = v<<1 | bit(d.flag(&nodes[v]))
	}
	return v - 1<<n
}

func (d *decoder) number(m *numbers) int {
	n, v := 0, 1
	for d.flag(&m.length[n]) {
		n++
	}
	if n <= learntBits {
		return 1<<n + d.tree(m.digits[1<<n:], n) - 1
	}
	for range n {
		v = v<<1 | bit(d.flag(&m.digits[0]))
	}
	return v - 1
}

func (d *decoder) signed(m *numbers) int {
	v := d.number(m)
	return v>>1 ^ -(v & 1)
}

// A Reader decodes as the browser does, for tests and benchmarks: it trusts the data. The zero value knows no glyph.
type Reader struct {
	glyphs map[[2]int]entry // by generation and id
}

// Pixels returns the picture in a piece's data.
func (v *Reader) Pixels(generation uint32, data []byte, size image.Point) ([]uint32, error) {
	d, o := newDecoder(data), new(pieceOdds)
	pix := d.paper(o, size)
	return pix, v.stampAll(d, o, int(generation), pix, size)
}

// Learn takes in the data of Definitions.
func (v *Reader) Learn(generation uint32, data []byte) {
	if v.glyphs == nil {
		v.glyphs = map[[2]int]entry{}
	}
	d, s, id := newDecoder(data), new(definerState), -1
	for range d.number(&s.count) {
		id += 1 + d.number(&s.id)
		e := entry{width: 1 + d.number(&s.width)}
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

func (d *decoder) pixel(s *definerState, left, corner, above, ahead uint32, shades *[256]uint32) (pixel uint32) {
	around := bit(left != 0) + 2*bit(corner != 0) + 4*bit(above != 0) + 8*bit(ahead != 0)
	if around != 0 {
		slot := &s.guesses[guessSlot(left, corner, above, ahead)]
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
		r, g, b := channels(nearestShade(shades, green))
		red, blue := uint8(green+r-g+d.signed(&s.red)), uint8(green+b-g+d.signed(&s.blue))
		shades[green] = opaque | uint32(red)<<16 | uint32(green)<<8 | uint32(blue)
	}
	return shades[green]
}

func (d *decoder) paper(o *pieceOdds, size image.Point) []uint32 {
	pix := make([]uint32, size.X*size.Y)
	var colours []uint32
	var colour uint32
	var top, left, width int
	for range d.number(&o.count) {
		top, left, width = top+d.number(&o.spanRow), left+d.signed(&o.spanLeft), width+d.signed(&o.spanWidth)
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
			fill(pix[y*size.X+left:][:width], colour)
		}
	}
	return pix
}

func (v *Reader) stampAll(d *decoder, o *pieceOdds, generation int, pix []uint32, size image.Point) error {
	ids, locals := []int{0}, []local{{}} // counted from 1, as local.next is
	var line image.Point
	x, previous, followed := 0, 0, false
	for range d.number(&o.count) {
		if d.flag(&o.starts) {
			line = line.Add(image.Pt(d.signed(&o.lineX), d.signed(&o.lineY)))
			x, previous = line.X, 0
		}
		this, fresh := locals[previous].next, false
		if followed = this > 0 && d.flag(&o.follows[bit(followed)]); !followed {
			if fresh = d.flag(&o.fresh); fresh {
				this, ids, locals = len(ids), append(ids, ids[len(ids)-1]+d.signed(&o.id)), append(locals, local{})
			} else {
				this = 1 + d.number(&o.index)
			}
		}
		if left, right := &locals[previous], &locals[this]; previous > 0 {
			if !followed || !d.flag(&o.sameGap) {
				left.after = d.number(&o.gap[gapContext(left, right)])
			}
			x, right.before, left.next = x+left.after, left.after, this
		}
		if !d.flag(&o.sameDrop[bit(fresh)]) {
			locals[this].drop = d.signed(&o.drop)
		}
		e, defined := v.glyphs[[2]int{generation, ids[this]}]
		if !defined {
			return fmt.Errorf("glyph %d was never defined", ids[this])
		}
		for i, ink := range e.pix {
			if at := image.Pt(x+i%e.width, line.Y+locals[this].drop-len(e.pix)/e.width+i/e.width); ink != 0 && at.In(image.Rectangle{Max: size}) {
				pix[at.Y*size.X+at.X] = ink &^ opaque
			}
		}
		x, previous = x+e.width, this
	}
	return nil
}
