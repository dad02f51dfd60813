package vp8

// A searcher looks for the whole-pixel vector with the least absolute error plus price.
type searcher struct {
	*coder
	from   window
	bounds bounds
	best   vector
	score  int
}

var (
	diamond = []vector{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}
	star    = []vector{{-2, 0}, {2, 0}, {0, -2}, {0, 2}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}}
)

func (v vector) times(n int16) vector { return vector{v.x * n, v.y * n} }

// search looks for a new vector. It returns the rival if it finds nothing else.
func (c *coder) search(rival candidate) candidate {
	const reach = maxDifference - 7 // leaves room for rounding
	base := c.nearby.base.whole()
	s := searcher{coder: c, from: c.last.luma(c.at), score: worstScore, bounds: bounds{
		c.nearby.bounds.clamp(base.minus(vector{reach, reach})), c.nearby.bounds.clamp(base.plus(vector{reach, reach})),
	}}
	s.try(rival.vector.whole())
	// Choices that this frame has not yet made are still those of the last.
	for _, offset := range [...]int{-1, -c.pitch, 1 - c.pitch, 0, 1, c.pitch} {
		s.try(c.choices[c.here+offset].vector.whole())
	}
	s.descend(diamond, 4)
	if float64(s.score) > tune[16]*256*c.step {
		centre := s.best
		for _, pixels := range [...]int16{2, 5, 10, 20, 36} {
			for _, d := range star {
				s.try(centre.plus(d.times(4 * pixels)))
			}
		}
		if s.best != centre {
			s.descend(star, 8)
			s.descend(diamond, 4)
		}
	}
	found := s.refine(rival)
	if found.vector == rival.vector {
		return rival
	}
	return found
}

// whole rounds a vector to whole pixels.
func (v vector) whole() vector { return vector{(v.x + 2) &^ 3, (v.y + 2) &^ 3} }

func (s *searcher) try(v vector) {
	if v = s.bounds.clamp(v); v == s.best && s.score != worstScore {
		return
	}
	score := absoluteError(s.tile, s.from.moved(int(v.x>>2), int(v.y>>2))) + s.searchPrice*s.vectorCosts.of(v.minus(s.nearby.base))>>12
	if score < s.score {
		s.best, s.score = v, score
	}
}

// descend moves to the best point of a pattern until none is better.
func (s *searcher) descend(pattern []vector, scale int16) {
	for range 16 {
		centre := s.best
		for _, d := range pattern {
			s.try(centre.plus(d.times(scale)))
		}
		if s.best == centre {
			return
		}
	}
}

// refine goes on to halves and quarters of a pixel, by the estimated score.
func (s *searcher) refine(rival candidate) candidate {
	price := func(v vector) int {
		return s.motionPrices[newMotion] + s.bitPrice*s.vectorCosts.of(v.minus(s.nearby.base))
	}
	best := candidate{newMotion, s.best, worstScore}
	try := func(v vector) {
		if score := price(v); score < best.estimate && s.bounds.clamp(v) == v {
			if score += s.estimateMotion(v); score < best.estimate {
				best.vector, best.estimate = v, score
			}
		}
	}
	try(s.best)
	for _, d := range [...]int16{2, 1} {
		for _, axis := range [...]vector{{d, 0}, {0, d}} {
			centre := best.vector
			if try(centre.plus(axis)); best.vector == centre {
				try(centre.minus(axis))
			}
		}
	}
	return best
}
