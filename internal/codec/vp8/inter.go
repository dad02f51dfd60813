package vp8

import (
	"slices"

	"github.com/zeebo/xxh3"
)

// A verdict is what came of the latest search for a macroblock. It stands until the picture or the step changes.
type verdict struct {
	source uint64  // a hash of the tile
	miss   int32   // the squared error, if it was best left as it was
	step   float32 // 0 if there is no verdict
}

// fits says whether a macroblock is as it was. One whose source is the same is left even if more levels would pay,
// since the loop filter would undo them, again and again. Others are allowed some noise.
func (v verdict) fits(source uint64, miss int) bool {
	return v.step > 0 && (source == v.source || miss <= int(v.miss+v.miss/10))
}

// refines says whether to look again at a macroblock that is as it was. All of a still picture falls due at once, so
// what does not fit this frame waits for the next.
func (c *coder) refines(v verdict) bool {
	const decisionsPerByte = 5 // of the limit, which makes a frame of about half that
	return c.step < 0.9*float64(v.step) && len(c.tokens)/decisionsPerByte < c.limit
}

// A candidate is a vector with what is known of its luma.
type candidate struct {
	mode     uint8
	vector   vector
	rough    int // the score without levels
	estimate int // the score with them, as guessed
}

// chooseInter finds the best way to code a macroblock of a frame that is not a key frame.
func (c *coder) chooseInter() {
	t, source := c.best, xxh3.Hash(c.tile[:])
	t.choice = choice{mode: zeroMotion}
	gather(t.pix.luma(), c.last.luma(c.at))
	gather(t.pix.chroma(), c.last.chroma(c.at))
	miss := squaredError(c.tile[:], t.pix[:])
	c.findNearby()
	v := &c.verdicts[c.here]
	if *v = c.lastVerdicts[c.here]; v.fits(source, miss) && !c.refines(*v) {
		return
	}
	for mode := zeroMotion; mode <= newMotion; mode++ {
		c.motionPrices[mode] = c.interPrice + c.bitPrice*motionTree[mode].cost(c.nearby.odds[:])
	}
	c.compareModes()
	if c.best.mode != zeroMotion || c.best.coded {
		miss = 0
	}
	*v = verdict{source, int32(miss), float32(c.step)}
}

var noCandidate = candidate{rough: worstScore, estimate: worstScore}

// A shortlist holds the vectors that a macroblock may take, each with its prediction of the luma.
type shortlist struct {
	luma [4][lumaBytes]byte
	all  [4]candidate
	n    int
	best candidate
}

func (s *shortlist) has(v vector) bool {
	return slices.ContainsFunc(s.all[:s.n], func(m candidate) bool { return m.vector == v })
}

// compareModes narrows the ways down by ever dearer measures: the squared error, the estimate, and the true score.
func (c *coder) compareModes() {
	list := &c.shortlist
	list.n, list.best = 0, noCandidate
	if !c.plain && c.nearby.nearest != (vector{}) { // first, as the likeliest
		c.propose(nearestMotion, c.nearby.nearest)
	}
	c.propose(zeroMotion, vector{})
	if !c.plain {
		c.propose(nearMotion, c.nearby.near)
	}
	// Neither a new vector nor an intra mode can save more than the whole score.
	searching := !c.plain && list.best.estimate > c.bits(28)
	if searching {
		c.propose(newMotion, c.search(list.best.vector))
	}
	for i, m := range list.all[:list.n] {
		if m.estimate <= list.best.estimate+list.best.estimate/12 {
			c.tryMotion(m, list.luma[i][:])
		}
	}
	if searching {
		c.tryIntra(list.best)
	}
}

func (c *coder) propose(mode uint8, v vector) {
	list := &c.shortlist
	if list.has(v) {
		return
	}
	luma, price := list.luma[list.n][:], c.motionPrice(mode, v)
	c.interpolate(luma, c.last.luma(c.at), 2*int(v.x), 2*int(v.y))
	m := candidate{mode, v, price + pixelWeight*squaredError(c.tile.luma(), luma), worstScore}
	if m.rough < list.best.rough+list.best.rough/4 {
		m.estimate = price + c.estimate(c.tile.luma(), luma)
	}
	if m.estimate < list.best.estimate {
		list.best = m
	}
	list.all[list.n] = m
	list.n++
}

func (c *coder) tryMotion(m candidate, luma []byte) {
	t := c.spare
	t.choice = choice{mode: m.mode, vector: m.vector}
	copy(t.pix.luma(), luma)
	c.interpolate(t.pix.chroma(), c.last.chroma(c.at), int(m.vector.x), int(m.vector.y))
	t.score = m.rough + pixelWeight*squaredError(c.tile.chroma(), t.pix.chroma())
	t.withLevels = 0
	change := 0
	if t.score > c.bits(20) { // else levels cannot pay for themselves
		change = c.quantiseLuma(t) + c.quantiseChroma(t)
	}
	c.settle(t, change)
	c.keepBetter()
}

func (c *coder) motionPrice(mode uint8, v vector) int {
	if mode != newMotion {
		return c.motionPrices[mode]
	}
	return c.motionPrices[newMotion] + c.bitPrice*c.vectorCosts.of(v.minus(c.nearby.base))
}
