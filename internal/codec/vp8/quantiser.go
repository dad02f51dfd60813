package vp8

import (
	"math"
	"math/bits"
	"slices"
)

// A score is an error plus the price of some bits. These are what a squared error of 1 adds to it.
const (
	pixelWeight       = 1 << 14
	coefficientWeight = pixelWeight / 4
	meansWeight       = coefficientWeight / 4

	worstScore = math.MaxInt / 4 // leaves room for sums
)

// A quantiser turns one kind of block into levels.
type quantiser struct {
	first      int                                    // place
	places     [16]struct{ index, step, inverse int } // the inverse is 2^20 / step
	thresholds block                                  // no coefficient up to these is worth a level
	weight     int
	prices     tokenPrices
}

// quantisers are those of a frame, with the index that names them in its header.
type quantisers struct {
	kinds [blockKinds]quantiser
	index int
}

// set chooses the quantisers whose step for luma is nearest above the given one, or the coarsest (section 14.1).
func (q *quantisers) set(step float64) {
	q.index, _ = slices.BinarySearch(acSteps[:len(acSteps)-1], int(step+0.5))
	dc, ac := dcSteps[q.index], acSteps[q.index]
	q.kinds[lumaBlock].set(lumaBlock, dc, ac, coefficientWeight)
	q.kinds[lumaLessMean].set(lumaLessMean, dc, ac, coefficientWeight)
	q.kinds[lumaMeans].set(lumaMeans, 2*dc, max(ac*155/100, 8), meansWeight)
	q.kinds[chromaBlock].set(chromaBlock, min(dc, 132), ac, coefficientWeight)
}

func (q *quantisers) setPrices(odds *model, bitPrice int) {
	for kind := range q.kinds {
		q.kinds[kind].prices.set(odds, kind, bitPrice<<routeBits)
	}
}

func (q *quantiser) set(kind, dc, ac, weight int) {
	q.first, q.weight = firstPlace(kind), weight<<routeBits
	step := dc
	for place, index := range zigzag {
		at := &q.places[place]
		at.index, at.step, at.inverse = int(index), step, 1<<20/step
		q.thresholds[index] = int16(step * 5 / 8)
		step = ac
	}
	if q.first > 0 {
		q.thresholds[0] = math.MaxInt16
	}
}

// A route is one way to quantise a block up to some place: its score, above a bit for each place that has the higher
// of its two levels. So the better of two routes is the lesser number.
const routeBits = 16

// quantise finds the best levels for the coefficients that survey marked, and returns their score less that of the
// error of dropping them all. Each may take its nearest level or the one below, and since a level sets the odds of the
// next, the best route to either is kept.
func (q *quantiser) quantise(dst *levels, b *block, marks uint16, context int) int {
	p := &q.prices
	next := q.first
	afterHigh := &p.places[next][context&3]
	afterLow, best := afterHigh, afterHigh.end
	var high, low, bestEnd int
	var sizes [16]int16
	dst.values = sizes
	for rest := uint32(marks); rest != 0; rest &= rest - 1 {
		place := bits.TrailingZeros32(rest) & 15
		if place > next {
			afterZeros := &p.places[place][0]
			high = min(high+afterHigh.toZeros, low+afterLow.toZeros) + afterZeros.fromZeros
			low, afterHigh, afterLow = high, afterZeros, afterZeros
		}
		next = place + 1
		at := &q.places[place]
		size := abs(int(b[at.index&15]))
		level := (size*at.inverse + 1<<19) >> 20 & maxLevel
		sizes[place] = int16(level)
		up, down := spellings[level], spellings[(level-1)&maxLevel]
		miss := level*at.step - size
		high, low = min(high+afterHigh.token[up.token], low+afterLow.token[up.token]),
			min(high+afterHigh.token[down.token], low+afterLow.token[down.token])
		high += int(up.cost)*p.bit + q.weight*(miss*miss-size*size) + 1<<place
		miss -= at.step
		low += int(down.cost)*p.bit + q.weight*(miss*miss-size*size)
		afterHigh, afterLow = &p.places[next][min(level, 2)], &p.places[next][min(level-1, 2)&3]
		ended := min(high+afterHigh.end, low+afterLow.end)
		if ended < best {
			bestEnd = next
		}
		best = min(best, ended)
	}
	places := uint32(0)
	for rest := uint32(marks) & (1<<(bestEnd&31) - 1); rest != 0; rest &= rest - 1 {
		place := bits.TrailingZeros32(rest) & 15
		level, sign := sizes[place]-1+int16(best>>place&1), b[zigzag[place]&15]>>15
		dst.values[place] = (level ^ sign) - sign
		places |= uint32(bitOf(level != 0)) << place
	}
	dst.places = uint16(places)
	return best >> routeBits
}

// restore sets in a cleared block the coefficients that the decoder makes of levels.
func (q *quantiser) restore(dst *block, l *levels) {
	for rest := uint32(l.places); rest != 0; rest &= rest - 1 {
		place := bits.TrailingZeros32(rest) & 15
		dst[q.places[place].index&15] = l.values[place] * int16(q.places[place].step)
	}
}

// emptyPrice is that of a block without levels.
func (q *quantiser) emptyPrice(context int) int {
	return q.prices.places[q.first][context].end >> routeBits
}
