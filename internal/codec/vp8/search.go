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

// search looks for a new vector. It starts from the given one and those of the neighbours.
func (c *coder) search(start vector) vector {
	const reach = maxDifference - 7 // leaves room for rounding
	base := c.nearby.base.whole()
	s := searcher{coder: c, from: c.last.luma(c.at), score: worstScore, bounds: bounds{
		c.nearby.bounds.clamp(base.minus(vector{reach, reach})), c.nearby.bounds.clamp(base.plus(vector{reach, reach})),
	}}
	s.try(start.whole())
	// Choices that this frame has not yet made are still those of the last.
	for _, offset := range [...]int{-1, -c.pitch, 1 - c.pitch, 0, 1, c.pitch} {
		s.try(c.choices[c.here+offset].vector.whole())
	}
	s.descend(diamond, 4)
	if s.score > int(0.3*c.step*lumaBytes) { // a poor match, so look far and wide
		centre := s.best
		for _, pixels := range [...]int16{2, 5, 10, 20, 36, 56, 80} {
			for _, d := range star {
				s.try(centre.plus(d.times(4 * pixels)))
			}
		}
		if s.best != centre {
			s.descend(star, 8)
			s.descend(diamond, 4)
		}
	}
	if s.best == start.whole() && c.shortlist.best.estimate < c.bits(100) { // little is left to gain
		return start
	}
	return s.refine()
}

// whole rounds a vector to whole pixels.
func (v vector) whole() vector { return vector{(v.x + 2) &^ 3, (v.y + 2) &^ 3} }

func (s *searcher) try(v vector) {
	if v = s.bounds.clamp(v); v == s.best && s.score != worstScore {
		return
	}
	score := s.miss(v) + s.searchPrice*s.vectorCosts.of(v.minus(s.nearby.base))>>12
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

// refine goes on to quarters of a pixel.
func (s *searcher) refine() vector {
	luma, best, bestScore := s.spare.pix.luma(), s.best, worstScore
	try := func(v vector) bool {
		score := s.motionPrice(newMotion, v)
		if score >= bestScore || s.bounds.clamp(v) != v {
			return false
		}
		s.interpolate(luma, s.from, 2*int(v.x), 2*int(v.y))
		if score += pixelWeight * squaredError(s.tile.luma(), luma); score >= bestScore {
			return false
		}
		best, bestScore = v, score
		return true
	}
	try(s.best)
	// The whole pixels on either side tell which way to try first.
	for _, axis := range [...]vector{{1, 0}, {0, 1}} {
		if s.miss(s.best.minus(axis.times(4))) < s.miss(s.best.plus(axis.times(4))) {
			axis = axis.times(-1)
		}
		moves := 0
		for moves < 3 && try(best.plus(axis)) {
			moves++
		}
		if moves == 0 {
			try(best.minus(axis))
		}
	}
	return best
}

func (s *searcher) miss(v vector) int {
	return absoluteError(s.tile, s.from.moved(int(v.x>>2), int(v.y>>2)))
}
