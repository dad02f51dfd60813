package vp8

import (
	"math"
	"slices"
)

// A rest remembers that a macroblock was best left as it was, so that it is not searched again until something changes.
type rest struct {
	miss int32   // the squared error then
	step float32 // 0 if it is not at rest
}

// A candidate is a vector with the estimated score of its luma.
type candidate struct {
	mode     uint8
	vector   vector
	estimate int
}

// chooseInter finds the best way to code a macroblock of a frame that is not a key frame.
func (c *coder) chooseInter() {
	c.findNearby()
	t, r := c.best, &c.rests[c.here]
	t.choice = choice{mode: zeroMotion}
	gather(t.pix.luma(), c.last.luma(c.at))
	gather(t.pix.chroma(), c.last.chroma(c.at))
	miss := squaredError(c.tile[:], t.pix[:])
	if float64(miss) <= float64(r.miss)*tune[9] && c.step >= float64(r.step)*0.9 && r.step > 0 {
		return
	}
	for mode := zeroMotion; mode <= newMotion; mode++ {
		c.motionPrices[mode] = c.interPrice + c.bitPrice*motionTree[mode].cost(c.nearby.odds[:])
	}
	if c.plain {
		c.tryMotion(candidate{mode: zeroMotion})
		return
	}
	c.compareModes(candidate{zeroMotion, vector{}, c.motionPrices[zeroMotion] + c.estimate(c.tile.luma(), t.pix.luma())})
	if *r = (rest{}); c.best.mode == zeroMotion && !c.best.coded {
		*r = rest{int32(miss), float32(c.step)}
	}
}

func (c *coder) compareModes(unmoved candidate) {
	all := [4]candidate{unmoved}
	list, best := all[:1], unmoved
	for i, v := range [2]vector{c.nearby.nearest, c.nearby.near} {
		if mode := nearestMotion + uint8(i); v != (vector{}) && v != list[len(list)-1].vector {
			next := candidate{mode, v, c.motionPrices[mode] + c.estimateMotion(v)}
			if list = append(list, next); next.estimate < best.estimate {
				best = next
			}
		}
	}
	// Neither a new vector nor intra modes can save more than the whole score.
	searching := best.estimate > c.bits(int(tune[8]))
	if searching {
		if v := c.search(best.vector); !slices.ContainsFunc(list, func(m candidate) bool { return m.vector == v }) {
			found := candidate{newMotion, v, c.newMotionPrice(v) + c.estimateMotion(v)}
			if list = append(list, found); found.estimate < best.estimate {
				best = found
			}
		}
	}
	for _, m := range list {
		if float64(m.estimate) <= float64(best.estimate)*tune[11] {
			c.tryMotion(m)
		}
	}
	if searching {
		c.tryIntra(best.estimate)
	}
}

// estimateMotion guesses at the score of the luma that a vector misses.
func (c *coder) estimateMotion(v vector) int {
	luma := c.spare.pix.luma()
	c.interpolate(luma, c.last.luma(c.at), 2*int(v.x), 2*int(v.y))
	return c.estimate(c.tile.luma(), luma)
}

func (c *coder) tryMotion(m candidate) {
	t := c.spare
	t.choice = choice{mode: m.mode, vector: m.vector}
	x, y := int(m.vector.x), int(m.vector.y)
	c.interpolate(t.pix.luma(), c.last.luma(c.at), 2*x, 2*y)
	c.interpolate(t.pix.chroma(), c.last.chroma(c.at), x, y)
	t.score = c.motionPrices[m.mode] + pixelWeight*squaredError(c.tile[:], t.pix[:])
	if m.mode == newMotion {
		t.score += c.bitPrice * c.vectorCosts.of(m.vector.minus(c.nearby.base))
	}
	c.settle(t, c.quantiseLuma(t)+c.quantiseChroma(t))
	c.keepBetter()
}

func (c *coder) newMotionPrice(v vector) int {
	return c.motionPrices[newMotion] + c.bitPrice*c.vectorCosts.of(v.minus(c.nearby.base))
}

const worstScore = math.MaxInt / 4
