package vp8

import (
	"slices"
)

// A rest remembers that a macroblock was best left as it was, so that it is not searched again until something changes.
type rest struct {
	miss int32   // the squared error then
	step float32 // 0 if it is not at rest
}

// holds allows for noise in the picture, and for a step that wavers.
func (r rest) holds(miss int, step float64) bool {
	return r.step > 0 && miss <= int(r.miss+r.miss/10) && step >= 0.9*float64(r.step)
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
	t, r := c.best, &c.rests[c.here]
	t.choice = choice{mode: zeroMotion}
	gather(t.pix.luma(), c.last.luma(c.at))
	gather(t.pix.chroma(), c.last.chroma(c.at))
	miss := squaredError(c.tile[:], t.pix[:])
	c.findNearby()
	if r.holds(miss, c.step) {
		return
	}
	for mode := zeroMotion; mode <= newMotion; mode++ {
		c.motionPrices[mode] = c.interPrice + c.bitPrice*motionTree[mode].cost(c.nearby.odds[:])
	}
	c.compareModes()
	if *r = (rest{}); c.best.mode == zeroMotion && !c.best.coded {
		*r = rest{int32(miss), float32(c.step)}
	}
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
