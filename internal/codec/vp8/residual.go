package vp8

// A macroblock's blocks are numbered as they lie in a tile, with the block of means last.
const (
	firstChromaBlock = 16
	meansBlock       = 24
)

var (
	lumaOrder   = []uint8{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	chromaOrder = []uint8{16, 17, 20, 21, 18, 19, 22, 23}
	meansOrder  = []uint8{meansBlock}

	// The bit that stands for each block's column, and for its row, in a neighbourhood.
	columnBits = [32]uint8{0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 4, 5, 6, 7, 4, 5, 6, 7, 8}
	rowBits    = [32]uint8{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 6, 6, 5, 5, 7, 7, 8}
)

// A neighbourhood says whether the latest block of each column and of each row has levels.
type neighbourhood struct{ above, left uint16 }

func (n neighbourhood) context(block uint8) int {
	return int(n.above>>(columnBits[block&31]&15)&1 + n.left>>(rowBits[block&31]&15)&1)
}

func (n neighbourhood) with(block uint8, coded bool) neighbourhood {
	column, row, bit := columnBits[block&31]&15, rowBits[block&31]&15, uint16(bitOf(coded))
	return neighbourhood{n.above&^(1<<column) | bit<<column, n.left&^(1<<row) | bit<<row}
}

// A trial is one way to code a macroblock.
type trial struct {
	choice
	score      int
	pix        tile // the prediction; with byBlocks, the luma is already in the frame
	levels     [meansBlock + 1]levels
	withLevels uint32 // a bit for each block
}

// quantiseBlocks sets the levels of some of c.blocks, and returns what they change in the score.
func (c *coder) quantiseBlocks(t *trial, kind int, order []uint8) (change int) {
	q, n := &c.quantisers.kinds[kind], c.neighbours
	first, end := int(order[0]), int(order[0])+len(order)
	survey(c.marks[first:end], c.blocks[first:end], &q.thresholds)
	t.withLevels &^= 1<<end - 1<<first
	for _, i := range order {
		l := &t.levels[i]
		if c.marks[i] == 0 {
			l.end = 0
			change += q.prices.places[q.first][n.context(i)].end
		} else {
			change += q.quantise(l, &c.blocks[i], c.marks[i], n.context(i))
			t.withLevels |= uint32(bitOf(l.end > 0)) << i
		}
		n = n.with(i, l.end > 0)
	}
	return change
}

// quantiseLuma and quantiseChroma code what a trial's prediction misses, and return the change in its score.
func (c *coder) quantiseLuma(t *trial) int {
	forward(c.blocks[:firstChromaBlock], c.tile.luma(), t.pix.luma())
	forwardMeans(&c.blocks[meansBlock], (*[16]block)(c.blocks[:]))
	return c.quantiseBlocks(t, lumaMeans, meansOrder) + c.quantiseBlocks(t, lumaLessMean, lumaOrder)
}

func (c *coder) quantiseChroma(t *trial) int {
	forward(c.blocks[firstChromaBlock:meansBlock], c.tile.chroma(), t.pix.chroma())
	return c.quantiseBlocks(t, chromaBlock, chromaOrder)
}

// settle adds to a trial's score the change that its levels make, or drops them all if that is better.
func (c *coder) settle(t *trial, change int) {
	change += c.emptyPrices[0]
	if t.coded = t.withLevels != 0 && (change < c.emptyPrices[1] || t.mode == byBlocks); t.coded {
		t.score += change
	} else {
		t.score += c.emptyPrices[1]
	}
}

// estimate guesses at the score of coding what a prediction misses.
func (c *coder) estimate(source, prediction []byte) int {
	blocks := c.blocks[:len(source)/16]
	forward(blocks, source, prediction)
	return coefficientWeight * estimate(c.estimates[:], blocks, c.knee)
}

// reconstruct puts in the frame what the decoder makes of a trial.
func (c *coder) reconstruct(t *trial) {
	const chromaBits = 1<<meansBlock - 1<<firstChromaBlock
	kinds := &c.quantisers.kinds
	if t.mode != byBlocks {
		if t.coded && t.withLevels&^chromaBits != 0 {
			for i := range firstChromaBlock {
				kinds[lumaLessMean].restore(&c.blocks[i], &t.levels[i])
			}
			kinds[lumaMeans].restore(&c.blocks[meansBlock], &t.levels[meansBlock])
			inverseMeans((*[16]block)(c.blocks[:]), &c.blocks[meansBlock])
			inverse(t.pix.luma(), c.blocks[:firstChromaBlock])
		}
		scatter(t.pix.luma(), c.current.luma(c.at))
	}
	if t.coded && t.withLevels&chromaBits != 0 {
		for i := firstChromaBlock; i < meansBlock; i++ {
			kinds[chromaBlock].restore(&c.blocks[i], &t.levels[i])
		}
		inverse(t.pix.chroma(), c.blocks[firstChromaBlock:meansBlock])
	}
	scatter(t.pix.chroma(), c.current.chroma(c.at))
}

// putResidual records a trial's tokens.
func (c *coder) putResidual(t *trial) {
	switch {
	case !t.coded && !c.plain:
		kept := uint16(bitOf(t.mode == byBlocks)) << columnBits[meansBlock]
		c.neighbours.above &= kept
		c.neighbours.left &= kept
		return
	case t.mode == byBlocks:
		c.putBlocks(t, lumaBlock, lumaOrder)
	default:
		c.putBlocks(t, lumaMeans, meansOrder)
		c.putBlocks(t, lumaLessMean, lumaOrder)
	}
	c.putBlocks(t, chromaBlock, chromaOrder)
}

func (c *coder) putBlocks(t *trial, kind int, order []uint8) {
	n := c.neighbours
	for _, i := range order {
		coded := t.coded && t.levels[i].end > 0
		if coded {
			c.tokens.putLevels(&t.levels[i], kind, n.context(i))
		} else {
			c.tokens.put(tokenSlot(kind, firstPlace(kind), n.context(i)), 0)
		}
		n = n.with(i, coded)
	}
	c.neighbours = n
}
