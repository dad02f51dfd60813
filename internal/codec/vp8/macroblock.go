package vp8

import "image"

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

// scratch is the space in which a macroblock is worked out. Each field is a multiple of 32 bytes.
type scratch struct {
	blocks                [meansBlock + 1]block
	estimates             [16]int32
	marks                 [32]uint16
	predictions, repeated lineup
	shortlist             shortlist
	trials                [2]trial
}

// codeMacroblock chooses how to code a macroblock, puts the result in the frame, and records it.
func (c *coder) codeMacroblock(at image.Point) {
	c.at, c.here, c.tile = at, c.index(at), &c.source[at.X]
	c.neighbours.above = c.above[at.X]
	c.best.score = worstScore
	if c.key {
		c.tryIntra(noCandidate)
	} else {
		c.chooseInter()
	}
	t := c.best
	if !t.coded {
		t.withLevels = 0
	}
	c.reconstruct(t)
	if t.mode == byBlocks {
		gather(t.pix.luma(), c.current.luma(at))
	}
	c.squaredError += squaredError(c.tile.luma(), t.pix.luma())
	c.changed = c.changed || t.coded || t.mode != zeroMotion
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
