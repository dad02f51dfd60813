package vp8

import "image"

// A coder codes frames at a given step of the quantiser. It may code one frame several times before it advances.
type coder struct {
	scratch // first, so that its arrays are aligned for vectors

	size, grid    image.Point // in pixels, and in macroblocks
	source        []tile      // the row in hand
	current, last frame
	halfway       frame // a prediction that is interpolated across, and not yet down
	sameRows      frame // of stride 0
	lastOdds      model

	// These go by index, with a margin of one macroblock.
	pitch                  int
	choices                []choice
	verdicts, lastVerdicts []verdict

	settings
	position

	odds                  model
	header, modes, tokens record
	tally                 tally
	narrowings            narrowings
	above                 []blockSet // of each column's neighbourhood
	out                   []byte
	squaredError          int  // of the luma, before the loop filter
	learnt                int  // how many tokens the prices reflect
	changed               bool // from the last frame
}

// settings hold for a frame.
type settings struct {
	key         bool
	plain       bool // only the cheapest modes, and no flag for empty macroblocks
	step        float64
	limit       int // in bytes
	quantisers  quantisers
	levels      filterLevels
	knee        int // for estimate
	bitPrice    int // what a 256th of a bit adds to a score
	searchPrice int // what 16 bits add to an absolute error
	vectorCosts vectorCosts
	modePrices
}

func (c *coder) resize(size image.Point) {
	c.size, c.grid = size, size.Add(image.Pt(15, 15)).Div(16)
	c.source = resized(c.source, c.grid.X)
	c.current.resize(c.grid)
	c.pitch = c.grid.X + 1
	c.choices = resized(c.choices, c.pitch*(c.grid.Y+2)+1)
	clear(c.choices)
	c.verdicts, c.lastVerdicts = resized(c.verdicts, len(c.choices)), resized(c.lastVerdicts, len(c.choices))
	c.above = resized(c.above, c.grid.X)
	c.halfway = frame{pix: resized(c.halfway.pix, 16*(16+5)), stride: 16}
	c.sameRows.pix = resized(c.sameRows.pix, 16)
	c.best, c.spare = &c.trials[0], &c.trials[1]
}

func (c *coder) index(at image.Point) int { return (at.Y+1)*c.pitch + at.X + 1 }

// encode returns a picture as a frame, and its length. If that is sure to be over the limit, it may stop early
// with no frame and a guess at the length. A step past the format's largest goes on raising the price of bits.
func (c *coder) encode(pix []uint32, step float64, key bool, limit int) (frame []byte, length int) {
	c.key, c.step, c.limit, c.plain = key, step, limit, false
	if frame, length = c.pass(pix); length == 0 {
		c.plain = true // these modes fit at any size
		return c.pass(pix)
	}
	return frame, length
}

// pass is encode with the settings in force. The length is 0 if the modes take more room than the format has.
func (c *coder) pass(pix []uint32) (frame []byte, length int) {
	c.begin()
	for y := range c.grid.Y {
		c.load(pix, y)
		c.codeRow(y)
		if (len(c.modes)+len(c.tokens))/8 > c.limit {
			if least := c.tally.leastBytes(); least > c.limit {
				return nil, least * c.grid.Y / (y + 1)
			}
		}
	}
	c.chooseLevels()
	frame = c.write()
	return frame, len(frame)
}

// bitWorth is the squared error of a coefficient that a bit is worth, in squared steps. Like the other thresholds of
// this package, it was fitted to footage.
const bitWorth = 0.057

func (c *coder) begin() {
	if c.odds = c.lastOdds; c.key {
		c.odds = defaultModel
		clear(c.verdicts)
	} else {
		c.vectorCosts.set(&c.odds)
	}
	c.bitPrice = int(bitWorth*c.step*c.step*coefficientWeight/oneBit + 0.5)
	c.searchPrice = int(3 * c.step)
	c.knee = int(min(0.65*c.step, 1000))
	c.quantisers.set(c.step)
	c.quantisers.setPrices(&c.odds, c.bitPrice)
	c.setModePrices(&c.odds, c.key, c.bitPrice)
	c.modes, c.tokens, c.tally, c.squaredError = c.modes[:0], c.tokens[:0], tally{}, 0
	c.learnt, c.changed = 0, false
	clear(c.above)
	c.current.primeBorders()
}

func (c *coder) codeRow(y int) {
	modes, tokens := len(c.modes), len(c.tokens)
	c.neighbours.left = 0
	for x := range c.grid.X {
		c.codeMacroblock(image.Pt(x, y))
	}
	c.current.extendRow(y)
	c.tally.add(c.modes[modes:])
	c.tally.add(c.tokens[tokens:])
	if c.key && len(c.tokens) > c.learnt*3/2+4000 {
		c.learnPrices()
	}
}

// learnPrices moves the prices of tokens from the default odds towards those of the frame so far.
func (c *coder) learnPrices() {
	const trust = 16 // as many decisions as the default counts for
	c.learnt = len(c.tokens)
	odds := c.odds
	for slot := firstTokenSlot; slot < firstTokenSlot+tokenSlots; slot++ {
		zeros, ones := int(c.tally[2*slot]), int(c.tally[2*slot+1])
		odds[slot] = uint8(min(max((256*zeros+trust*int(odds[slot]))/(zeros+ones+trust), 1), 255))
	}
	c.quantisers.setPrices(&odds, c.bitPrice)
}

// bits returns the price of whole bits.
func (s *settings) bits(n int) int { return n * oneBit * s.bitPrice }

func (c *coder) meanSquaredError() float64 {
	return float64(c.squaredError) / float64(lumaBytes*c.grid.X*c.grid.Y)
}

// advance makes the frame that was coded last the one that the next is predicted from.
func (c *coder) advance() {
	c.filter()
	c.current.extendBorders()
	c.current, c.last, c.lastOdds = c.last, c.current, c.odds
	c.verdicts, c.lastVerdicts = c.lastVerdicts, c.verdicts
}
