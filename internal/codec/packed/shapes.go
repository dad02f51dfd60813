package packed

import "github.com/screenrelay/screenrelay/internal/codec/glyph"

const (
	maxSide   = 64
	toneBits  = 5
	guessBits = 17
)

// A shape is a glyph's pixels, with how it was last placed.
type shape struct {
	width         int
	pix           []uint32
	descent       int // below the baseline
	before, after int // the gaps beside it, within a word
}

func (s *shape) height() int { return len(s.pix) / s.width }

// A drawing codes the pixels of new glyphs. Letters are made of the same strokes, so what followed the same neighbours last time
// is tried first.
type drawing struct {
	width, height, red, blue tally
	tone                     [1 << toneBits]odds
	guessed                  [4][2][2][16]odds
	blank, likeAbove         [32]odds
	sameShade                odds
	green                    blend

	guesses [2][1 << guessBits]guess // by four neighbours, and by two
	streak  int                      // of right guesses
	shades  [1 << toneBits][256]uint32
}

// A guess is a pixel plus 1, with more of its context's hash in the bits above.
type guess uint32

const guessMask = 2*glyph.Opaque*2 - 1

// shape codes a glyph. A reader passes an empty one.
func (d *drawing) shape(c *coder, s *shape, tone int) {
	width, height := 1+c.number(&d.width, s.width-1), 1+c.number(&d.height, len(s.pix)/max(s.width, 1)-1)
	require(width <= maxSide && height <= maxSide, "a glyph is too large")
	if c.reading {
		s.width, s.pix = width, make([]uint32, width*height)
	}
	tone = c.tree(d.tone[:], toneBits, tone)
	var upper [maxSide + 1]uint32
	for y := range height {
		var left, corner uint32
		row := s.pix[y*width:][:width]
		for x := range row {
			left = d.pixel(c, row[x], neighbours{left, corner, upper[x], upper[x+1]}, tone)
			row[x], corner, upper[x] = left, upper[x], left
		}
	}
}

type neighbours struct{ left, corner, above, ahead uint32 }

func (d *drawing) pixel(c *coder, pixel uint32, n neighbours, tone int) uint32 {
	inked := n.left>>24 | n.corner>>24<<1 | n.above>>24<<2 | n.ahead>>24<<3
	if inked == 0 {
		return d.spell(c, pixel, n, inked, tone)
	}
	near := mingle(mingle(uint32(tone), n.left)+1, n.above)
	var slots [2]*guess
	var checks [2]guess
	var right bool
	refused := guess(0)
	for i, context := range [...]uint32{mingle(mingle(near+1, n.corner)+1, n.ahead), near} {
		slots[i], checks[i] = &d.guesses[i][context&(1<<guessBits-1)], guess(context)&^guessMask
		if said := *slots[i] ^ checks[i]; !right && said != 0 && said <= guessMask && said != refused {
			right = c.flag(&d.guessed[d.streak][i][one(said == 1)][inked], guess(pixel+1) == said)
			if refused = said; right {
				pixel = uint32(said - 1)
			}
		}
	}
	if right {
		d.streak = min(d.streak+1, 3)
	} else {
		d.streak, pixel = 0, d.spell(c, pixel, n, inked, tone)
	}
	*slots[0], *slots[1] = checks[0]|guess(pixel+1), checks[1]|guess(pixel+1)
	return pixel
}

// spell codes a pixel that no guess has. Smoothed ink mostly has one red and one blue for each green.
func (d *drawing) spell(c *coder, pixel uint32, n neighbours, inked uint32, tone int) uint32 {
	inked |= uint32(one(n.left == n.corner)) << 4
	if c.flag(&d.blank[inked], pixel == 0) {
		return 0
	}
	if n.above != 0 && c.flag(&d.likeAbove[inked], pixel == n.above) {
		return n.above
	}
	level := func(p uint32) uint32 { return p>>24<<4 | p>>12&15 }
	base := mingle(1, uint32(tone))
	in := contexts{base, mingle(base+1, level(n.left)<<5|level(n.above)), mingle(base+2, n.left), mingle(base+3, level(n.above)<<10|level(n.ahead)<<5|level(n.corner))}
	green := c.blendedTree(&d.green, &in, 0, 8, int(pixel>>8))
	shades := &d.shades[tone]
	if shades[green] != 0 && c.flag(&d.sameShade, shades[green] == pixel) {
		return shades[green]
	}
	var like uint32
	for step := 0; step < 256 && like == 0; step++ {
		like = max(shades[max(green-step, 0)], shades[min(green+step, 255)])
	}
	brighter := uint32(green) - like>>8
	shades[green] = glyph.Opaque | c.channel(&d.red, like>>16+brighter, pixel>>16)<<16 | uint32(green)<<8 | c.channel(&d.blue, like+brighter, pixel)
	return shades[green]
}

// channel codes the low byte of v by its distance from that of a guess.
func (c *coder) channel(t *tally, guess, v uint32) uint32 {
	return (guess + uint32(c.signed(t, int(int8(v-guess))))) & 0xFF
}
