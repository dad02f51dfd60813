package vp8

import (
	"math/bits"
	"slices"
)

// A macroblock's blocks are numbered as they lie in a tile, with the block of means last.
const (
	firstChromaBlock = 16
	meansBlock       = 24
)

// A blockSet has a bit for each block of a macroblock.
type blockSet uint32

const (
	lumaBlocks   blockSet = 1<<firstChromaBlock - 1
	chromaBlocks blockSet = 1<<meansBlock - 1<<firstChromaBlock
	onlyMeans    blockSet = 1 << meansBlock
)

func (s blockSet) first() int        { return bits.TrailingZeros32(uint32(s)) }
func (s blockSet) count() int        { return bits.OnesCount32(uint32(s)) }
func (s blockSet) bit(block int) int { return int(s >> (block & 31) & 1) }

// A neighbourhood holds the blocks with levels of the macroblocks above and to the left.
type neighbourhood struct{ above, left blockSet }

// after returns the blocks that lie below one with levels, and those to the right of one, given the macroblock's own.
func (n neighbourhood) after(own blockSet) (below, right blockSet) {
	return own<<4&0xf0fff0 | n.above>>12&0xf | n.above>>4&0x0f0000 | n.above&onlyMeans,
		own<<1&0xaaeeee | n.left>>3&0x1111 | n.left>>1&0x550000 | n.left&onlyMeans
}

func (n neighbourhood) context(own blockSet, block int) int {
	below, right := n.after(own)
	return below.bit(block) + right.bit(block)
}

// A trial is one way to code a macroblock.
type trial struct {
	pix tile // the prediction; with byBlocks, the luma is already in the frame
	choice
	score      int
	withLevels blockSet
	levels     [meansBlock + 1]levels // those of other blocks are stale
	_          [6]byte                // keeps the next trial aligned
}

// quantiseBlocks sets the levels of some of c.blocks, and returns what they change in the score.
func (c *coder) quantiseBlocks(t *trial, kind, first, end int) (change int) {
	q, all, coded := &c.quantisers.kinds[kind], blockSet(1<<end-1<<first), blockSet(0)
	marked := survey(c.marks[first:end], c.blocks[first:end], &q.thresholds) << first
	for rest := marked; rest != 0; rest &= rest - 1 {
		i := rest.first()
		change += q.quantise(&t.levels[i], &c.blocks[i], c.marks[i], c.neighbours.context(coded, i))
		coded |= blockSet(bitOf(t.levels[i].places != 0)) << i
	}
	t.withLevels = t.withLevels&^all | coded
	below, right := c.neighbours.after(coded)
	empty := all &^ marked
	return change + q.emptyPrice(0)*(empty&^(below|right)).count() + q.emptyPrice(1)*(empty&(below^right)).count() +
		q.emptyPrice(2)*(empty&below&right).count()
}

// quantiseLuma and quantiseChroma code what a trial's prediction misses, and return the change in its score.
func (c *coder) quantiseLuma(t *trial) int {
	forward(c.blocks[:firstChromaBlock], c.tile.luma(), t.pix.luma())
	forwardMeans(&c.blocks[meansBlock], (*[16]block)(c.blocks[:]))
	return c.quantiseBlocks(t, lumaMeans, meansBlock, meansBlock+1) + c.quantiseBlocks(t, lumaLessMean, 0, firstChromaBlock)
}

func (c *coder) quantiseChroma(t *trial) int {
	forward(c.blocks[firstChromaBlock:meansBlock], c.tile.chroma(), t.pix.chroma())
	return c.quantiseBlocks(t, chromaBlock, firstChromaBlock, meansBlock)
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
	if t.mode != byBlocks {
		if t.withLevels&^chromaBlocks != 0 {
			clear(c.blocks[:])
			c.restoreBlocks(t, lumaLessMean, lumaBlocks)
			if t.withLevels&onlyMeans != 0 {
				c.restoreBlocks(t, lumaMeans, onlyMeans)
				inverseMeans((*[16]block)(c.blocks[:]), &c.blocks[meansBlock])
			}
			inverse(t.pix.luma(), c.blocks[:firstChromaBlock])
		}
		scatter(t.pix.luma(), c.current.luma(c.at))
	}
	if t.withLevels&chromaBlocks != 0 {
		chroma := c.blocks[firstChromaBlock:meansBlock]
		clear(chroma)
		c.restoreBlocks(t, chromaBlock, chromaBlocks)
		inverse(t.pix.chroma(), chroma)
	}
	scatter(t.pix.chroma(), c.current.chroma(c.at))
}

func (c *coder) restoreBlocks(t *trial, kind int, which blockSet) {
	for rest := t.withLevels & which; rest != 0; rest &= rest - 1 {
		c.quantisers.kinds[kind].restore(&c.blocks[rest.first()], &t.levels[rest.first()])
	}
}

// The order in which blocks are sent.
var (
	lumaOrder   = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	chromaOrder = []int{16, 17, 20, 21, 18, 19, 22, 23}
	meansOrder  = []int{meansBlock}
)

// putResidual records a trial's tokens, and makes it the neighbour of those to come.
func (c *coder) putResidual(t *trial) {
	var kept blockSet // a macroblock without means passes on those of its neighbours
	if t.mode == byBlocks {
		kept = onlyMeans
	}
	if t.coded || c.plain {
		c.tokens = slices.Grow(c.tokens, maxDecisions)
		if t.mode == byBlocks {
			c.putBlocks(t, lumaBlock, lumaOrder)
		} else {
			c.putBlocks(t, lumaMeans, meansOrder)
			c.putBlocks(t, lumaLessMean, lumaOrder)
		}
		c.putBlocks(t, chromaBlock, chromaOrder)
	}
	c.neighbours = neighbourhood{c.neighbours.above&kept | t.withLevels, c.neighbours.left&kept | t.withLevels}
}

func (c *coder) putBlocks(t *trial, kind int, order []int) {
	below, right := c.neighbours.after(t.withLevels)
	first := tokenSlot(kind, firstPlace(kind), 0)
	for _, i := range order {
		if context := below.bit(i) + right.bit(i); t.withLevels.bit(i) != 0 {
			c.tokens.putLevels(&t.levels[i], kind, context)
		} else {
			c.tokens.put(first+context*tokenNodes, 0)
		}
	}
}
