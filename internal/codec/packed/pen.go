package packed

import "github.com/screenrelay/screenrelay/internal/codec/glyph"

const toneBits, guessBits = 7, 16

// A pen codes the pixels of new glyphs. Each is guessed from the model's pixel or, since letters are made of the same strokes,
// from what followed the same neighbours last time. Only if that fails is it spelt out.
type pen struct {
	guesses [1 << guessBits]guess
	streak  int // of right guesses, up to 3

	likeModel  [4][2][2]odds
	guessed    [4][2][2][16]odds
	blank      [3][32]odds
	likeAbove  [32]odds
	sameShade  [4]odds
	shadesHeld int // a bit for each of the last two that were as before

	levels [levelClasses * levelClasses][256]odds
	off    [8]tally
	bends  [1 << toneBits][16]int8 // how far from a straight mapping of the model each tone's levels last were
	red    [2]tally
	blue   [4]tally
	shades [1 << toneBits][256]uint32 // smoothed ink mostly has one red and one blue for each green
}

// A guess is a pixel plus 1, with more of its context's hash in the bits above.
type guess uint32

const guessMask = 4*glyph.Opaque - 1

// A spot is where a pixel is to be drawn.
type spot struct {
	s, model                   *shape
	left, corner, above, ahead uint32
	inked                      uint32 // a bit for each of those four
	under                      uint32 // the model's pixel
}

func (p *pen) draw(c *coder, s, model *shape) {
	var upper [maxSide + 1]uint32
	for y := range s.size.Y {
		at := spot{s: s, model: model}
		row := s.pix[y*s.size.X:][:s.size.X]
		for x := range row {
			at.above, at.ahead = upper[x], upper[x+1]
			at.inked = at.left>>24 | at.corner>>24<<1 | at.above>>24<<2 | at.ahead>>24<<3
			if model != nil {
				at.under = model.pix[y*s.size.X+x]
			}
			at.left = p.pixel(c, row[x], &at)
			row[x], at.corner, upper[x] = at.left, at.above, at.left
		}
	}
}

func (p *pen) pixel(c *coder, pixel uint32, at *spot) uint32 {
	context, recoloured := uint32(at.s.tone), false
	if at.model != nil {
		recoloured = at.model.tone != at.s.tone
		if (at.under == 0 || !recoloured) && p.judge(c, &p.likeModel[p.streak][one(at.under == 0)][one(recoloured)], pixel == at.under) {
			return at.under
		}
	}
	switch recoloured = recoloured && at.under != 0; {
	case recoloured:
		context = mingle(mingle(context<<8|uint32(at.model.tone), 1), at.under)
	case at.inked != 0:
		context = mingle(at.left*0x85EBCA6B+at.corner*0xC2B2AE35+at.above*0x27D4EB2F, at.ahead)
	default:
		return p.spell(c, pixel, at)
	}
	slot, check := &p.guesses[context&(1<<guessBits-1)], guess(context)&^guessMask
	if said := *slot ^ check; said != 0 && said <= guessMask && p.judge(c, &p.guessed[p.streak][one(recoloured)][one(said == 1)][at.inked], said == guess(pixel+1)) {
		return uint32(said - 1)
	}
	pixel = p.spell(c, pixel, at)
	*slot = check | guess(pixel+1)
	return pixel
}

func (p *pen) judge(c *coder, o *odds, right bool) bool {
	right = c.flag(o, right)
	p.streak = min(p.streak+1, 3) * one(right)
	return right
}

func (p *pen) spell(c *coder, pixel uint32, at *spot) uint32 {
	around := at.inked | uint32(one(at.left == at.corner))<<4
	if c.flag(&p.blank[one(at.model != nil)+one(at.under != 0)][around], pixel == 0) {
		return 0
	}
	if at.above != 0 && at.under == 0 && c.flag(&p.likeAbove[around], pixel == at.above) {
		return at.above
	}
	var level int
	if at.under != 0 {
		level = p.nearModel(c, green(pixel), at)
	} else {
		level = at.s.paper - c.tree(p.levels[at.class(at.left)*levelClasses+at.class(at.above)][:], 8, at.s.paper-green(pixel))
	}
	return p.shade(c, pixel, level&0xFF, at)
}

const levelClasses = 6

// class says roughly how much ink a neighbour has.
func (at *spot) class(pixel uint32) int {
	return one(pixel != 0) * min(1+abs(green(pixel)-at.s.paper)/48, levelClasses-1)
}

// nearModel codes a green by its distance from the model's, stretched between this shape's paper and ink.
func (p *pen) nearModel(c *coder, level int, at *spot) int {
	s, m := at.s, at.model
	straight, depth := s.ink, 15
	if full := m.ink - m.paper; full != 0 {
		straight, depth = s.paper+(green(at.under)-m.paper)*(s.ink-s.paper)/full, 15*abs(green(at.under)-m.paper)/abs(full)
	}
	bend, contrast := &p.bends[s.tone][depth], min(abs(s.ink-s.paper)/48, 3)
	if m.tone == s.tone {
		return c.near(&p.off[4+contrast], straight, level)
	}
	level = c.near(&p.off[contrast], straight+int(*bend), level)
	*bend += int8((level - straight - int(*bend)) / 2)
	return level
}

// shade codes the red and blue that go with a green.
func (p *pen) shade(c *coder, pixel uint32, level int, at *spot) uint32 {
	shades := &p.shades[at.s.tone]
	known := shades[level] != 0
	if known {
		held := c.flag(&p.sameShade[p.shadesHeld], shades[level] == pixel)
		if p.shadesHeld = (p.shadesHeld<<1 | one(held)) & 3; held {
			return shades[level]
		}
	}
	// The nearer in green of the two neighbours, unless the tone has had a nearer still.
	like := at.above
	if like == 0 || at.left != 0 && abs(green(at.left)-level) <= abs(green(like)-level) {
		like = at.left
	}
	reach := 255
	if like != 0 {
		reach = abs(green(like)-level) * one(p.shadesHeld != 0)
	}
	for step := one(known); step < reach; step++ {
		if near := max(shades[max(level-step, 0)], shades[min(level+step, 255)]); near != 0 {
			like = near
			break
		}
	}
	brighter := uint32(level) - like>>8
	red := c.channel(&p.red[one(known)], like>>16+brighter, pixel>>16)
	redder := int8(red - like>>16 - brighter)
	shades[level] = glyph.Opaque | red<<16 | uint32(level)<<8 | c.channel(&p.blue[min(abs(int(redder)), 3)], like+brighter-uint32(redder), pixel)
	return shades[level]
}
