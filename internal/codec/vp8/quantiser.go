package vp8

import (
	"math/bits"
	"slices"
)

// A score is an error plus the price of some bits. These are what a squared error of 1 adds to it.
const (
	pixelWeight       = 1 << 14
	coefficientWeight = pixelWeight / 4
	meansWeight       = coefficientWeight / 4
)

// A quantiser turns one kind of block into levels.
type quantiser struct {
	first      int    // place
	steps      [2]int // of the first coefficient, and of the others
	inverses   [2]int // 2^20 / step
	thresholds block  // no coefficient up to these is worth a level
	weight     int
	prices     tokenPrices
}

// quantisers are those of a frame, with what its header says of them (section 9.6).
type quantisers struct {
	kinds   [blockKinds]quantiser
	index   int
	offsets [5]int // from index, for the luma's DC, the means' DC and AC, and the chroma's DC and AC
}

// set chooses the quantisers whose step for luma is nearest above the given one.
func (q *quantisers) set(step float64) {
	index, _ := slices.BinarySearch(acSteps[:127], int(step+0.5))
	q.index = index
	q.offsets = [5]int{int(tune[20]), int(tune[21]), int(tune[22]), int(tune[23]), int(tune[23])}
	at := func(i int) int { return min(max(index+q.offsets[i], 0), 127) }
	q.kinds[lumaBlock].set(lumaBlock, dcSteps[at(0)], acSteps[index], coefficientWeight)
	q.kinds[lumaLessMean].set(lumaLessMean, dcSteps[at(0)], acSteps[index], coefficientWeight)
	q.kinds[lumaMeans].set(lumaMeans, 2*dcSteps[at(1)], max(acSteps[at(2)]*155/100, 8), meansWeight)
	q.kinds[chromaBlock].set(chromaBlock, min(dcSteps[at(3)], 132), acSteps[at(4)], coefficientWeight)
}

func (q *quantisers) setPrices(odds *model, bitPrice int) {
	for kind := range q.kinds {
		q.kinds[kind].prices.set(odds, kind, bitPrice)
	}
}

func (q *quantiser) set(kind, dc, ac, weight int) {
	q.first, q.steps, q.inverses, q.weight = firstPlace(kind), [2]int{dc, ac}, [2]int{1 << 20 / dc, 1 << 20 / ac}, weight
	for i := range q.thresholds {
		q.thresholds[i] = int16(float64(q.steps[min(i, 1)]) * tune[12])
	}
	if q.first > 0 {
		q.thresholds[0] = 1<<15 - 1
	}
}

// A route is one way to quantise a block up to some place.
type route struct {
	score   int
	context int    // for the next place
	raised  uint16 // the places that have the higher of their two levels
}

// quantise finds the best levels for the coefficients that survey marked, and returns their score less that of the
// error of dropping them all. Each may take its nearest level or the one below, and since a level sets the odds of the
// next, the best route to either is kept.
func (q *quantiser) quantise(dst *levels, b *block, marks uint16, context int) int {
	p := &q.prices
	best, bestRaised, end := p.places[q.first][context].end, uint16(0), 0
	high := route{context: context}
	low := high
	next := q.first
	dst.values = [16]int16{}
	for rest := marks; rest != 0; rest &= rest - 1 {
		place := bits.TrailingZeros16(rest) & 15
		if place > next {
			zeros := p.zeros[place] - p.zeros[next+1]
			high.score += p.places[next][high.context].token[0] + zeros
			low.score += p.places[next][low.context].token[0] + zeros
			if low.score < high.score {
				high = low
			}
			high.context = 0
			low = high
		}
		next = place + 1
		size, step := abs(int(b[zigzag[place]&15])), q.steps[min(place, 1)]
		level := min((size*q.inverses[min(place, 1)]+1<<19)>>20, maxLevel)
		dst.values[place] = int16(level)
		fromHigh, fromLow := &p.places[place][high.context].token, &p.places[place][low.context].token
		extend := func(level int) route {
			s := spellings[level&maxLevel]
			score, raised := high.score+fromHigh[s.token], high.raised
			if other := low.score + fromLow[s.token]; other < score {
				score, raised = other, low.raised
			}
			return route{score + int(s.cost)*p.bit + q.weight*level*step*(level*step-2*size), min(level, 2), raised}
		}
		high, low = extend(level), extend(level-1)
		high.raised |= 1 << place
		if score := high.score + p.places[next][high.context].end; score < best {
			best, bestRaised, end = score, high.raised, next
		}
		if score := low.score + p.places[next][low.context].end; level > 1 && score < best {
			best, bestRaised, end = score, low.raised, next
		}
	}
	dst.end = end
	for rest := marks & (1<<end - 1); rest != 0; rest &= rest - 1 {
		place := bits.TrailingZeros16(rest) & 15
		level, sign := dst.values[place]-1+int16(bestRaised>>place&1), b[zigzag[place]&15]>>15
		dst.values[place] = level ^ sign - sign
	}
	return best
}

// restore gives the coefficients that the decoder makes of levels.
func (q *quantiser) restore(dst *block, l *levels) {
	*dst = block{}
	for place, level := range l.values[:l.end] {
		dst[zigzag[place]&15] = level * int16(q.steps[min(place, 1)])
	}
}
