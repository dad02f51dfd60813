package vp8

import "image"

// A coder codes frames at a given step of the quantiser. It may code one frame several times before it advances.
type coder struct {
	size, grid    image.Point // in pixels, and in macroblocks
	source        []tile
	current, last frame
	lastOdds      model

	// These go by index, with a margin of one macroblock.
	pitch   int
	choices []choice
	rests   []rest

	settings
	position
	scratch

	odds                  model
	header, modes, tokens record
	tally                 tally
	above                 []uint16 // of each column's neighbourhood
	out                   []byte
	squaredError          int // of the luma, before the loop filter
}

// settings hold for a frame.
type settings struct {
	key         bool
	plain       bool // only the cheapest modes, and no flag for empty macroblocks
	step        float64
	quantisers  quantisers
	levels      filterLevels
	knee        int // for estimate
	bitPrice    int // what a 256th of a bit adds to a score
	searchPrice int // what 16 bits add to an absolute error
	vectorCosts vectorCosts
	modePrices
}

// position is the macroblock in hand.
type position struct {
	at           image.Point
	here         int // its index
	tile         *tile
	neighbours   neighbourhood
	nearby       nearby
	motionPrices [newMotion + 1]int
	best, spare  *trial
}

type scratch struct {
	trials    [2]trial
	blocks    [meansBlock + 1]block
	marks     [meansBlock + 1]uint16
	estimates [16]int32
	halfway   [16 * (16 + 6)]byte // interpolated across, and not yet down
}

func (c *coder) resize(size image.Point) {
	c.size, c.grid = size, size.Add(image.Pt(15, 15)).Div(16)
	c.source = resized(c.source, c.grid.X*c.grid.Y)
	c.current.resize(c.grid)
	c.pitch = c.grid.X + 1
	c.choices = resized(c.choices, c.pitch*(c.grid.Y+2)+1)
	clear(c.choices)
	c.rests = resized(c.rests, len(c.choices))
	c.above = resized(c.above, c.grid.X)
	c.best, c.spare = &c.trials[0], &c.trials[1]
}

func (c *coder) index(at image.Point) int { return (at.Y+1)*c.pitch + at.X + 1 }

// encode returns the loaded picture as a frame. A step past the format's largest goes on raising the price of bits.
func (c *coder) encode(step float64, key bool) []byte {
	c.key, c.step = key, step
	for c.plain = false; ; c.plain = true { // plain modes fit at any size
		c.begin()
		c.codeRows()
		if frame := c.write(); frame != nil {
			return frame
		}
	}
}

func (c *coder) begin() {
	price := tune[2]
	if c.odds = c.lastOdds; c.key {
		c.odds, price = defaultModel, tune[3]
		clear(c.rests)
	} else {
		c.vectorCosts.set(&c.odds)
	}
	c.bitPrice = int(price*c.step*c.step*coefficientWeight/oneBit + 0.5)
	c.searchPrice = int(c.step * 16 * 0.18 * tune[13])
	c.knee = int(min(c.step*tune[4], 1000))
	c.quantisers.set(c.step)
	c.quantisers.setPrices(&c.odds, c.bitPrice)
	c.setModePrices(&c.odds, c.key, c.bitPrice)
	c.modes, c.tokens, c.tally, c.squaredError = c.modes[:0], c.tokens[:0], tally{}, 0
	clear(c.above)
	c.current.primeBorders()
}

func (c *coder) codeRows() {
	changed, priced := false, 0
	for y := range c.grid.Y {
		counted := len(c.tokens)
		c.neighbours.left = 0
		for x := range c.grid.X {
			c.codeMacroblock(image.Pt(x, y))
			changed = changed || c.best.coded || c.best.mode != zeroMotion
		}
		c.current.extendRow(y)
		c.tally.add(c.tokens[counted:])
		if c.key && len(c.tokens) > priced*3/2+4000 {
			priced = len(c.tokens)
			c.learnPrices()
		}
	}
	level := min(int(c.step*tune[5]+tune[17]), 63) * bitOf(changed)
	if c.levels = (filterLevels{level, level}); !c.key {
		c.levels.unmoved = int(float64(level) * tune[6])
	}
}

// learnPrices moves the prices of tokens from the default odds towards those of the frame so far.
func (c *coder) learnPrices() {
	const trust = 16 // as many decisions as the default counts for
	odds := c.odds
	for slot := firstTokenSlot; slot < firstTokenSlot+tokenSlots; slot++ {
		zeros, ones := int(c.tally[2*slot]), int(c.tally[2*slot+1])
		odds[slot] = uint8(min(max((256*zeros+trust*int(odds[slot]))/(zeros+ones+trust), 1), 255))
	}
	c.quantisers.setPrices(&odds, c.bitPrice)
}

func (c *coder) codeMacroblock(at image.Point) {
	c.at, c.here, c.tile = at, c.index(at), &c.source[at.Y*c.grid.X+at.X]
	c.neighbours.above = c.above[at.X]
	c.best.score = worstScore
	if c.key {
		c.tryIntra(worstScore)
	} else {
		c.chooseInter()
	}
	t := c.best
	c.reconstruct(t)
	if t.mode == byBlocks {
		gather(t.pix.luma(), c.current.luma(at))
	}
	c.squaredError += squaredError(c.tile.luma(), t.pix.luma())
	c.putModes(&t.choice)
	c.putResidual(t)
	c.choices[c.here], c.above[at.X] = t.choice, c.neighbours.above
}

// keepBetter makes the spare trial the best one, if it is.
func (c *coder) keepBetter() {
	if c.spare.score < c.best.score {
		c.best, c.spare = c.spare, c.best
	}
}

func (c *coder) meanSquaredError() float64 {
	return float64(c.squaredError) / float64(lumaBytes*len(c.source))
}

// advance makes the frame that was coded last the one that the next is predicted from.
func (c *coder) advance() {
	c.filter()
	c.current.extendBorders()
	c.current, c.last, c.lastOdds = c.last, c.current, c.odds
}
