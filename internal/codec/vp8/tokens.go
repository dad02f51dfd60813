package vp8

import "math/bits"

// A block is sent as a token for each level up to its last that is not 0 (section 13).

// The kinds of block, which each have their own odds.
const (
	lumaLessMean = iota // its first coefficient is in the block of means
	lumaMeans
	chromaBlock
	lumaBlock
	blockKinds
)

const (
	tokens   = 11 // levels 0 to 4, and six ranges
	maxLevel = 2047
)

var (
	// tokenTree leaves out the first node, which says whether the block ends.
	tokenTree   = branch{0, branch{1, branch{branch{2, branch{3, 4}}, branch{branch{5, 6}, branch{branch{7, 8}, branch{9, 10}}}}}}.paths()
	firstLevels = [tokens]int{0, 1, 2, 3, 4, 5, 7, 11, 19, 35, 67}
)

// spellings gives each level's token, and the cost of its extra bits and its sign.
var spellings = func() (all [maxLevel + 1]struct{ token, cost uint16 }) {
	for token := 1; token < tokens; token++ {
		odds := extraBitOdds[token]
		for extra := 0; extra < 1<<len(odds) && firstLevels[token]+extra <= maxLevel; extra++ {
			cost := oneBit
			for i, o := range odds {
				cost += bitCost(o, extra>>(len(odds)-1-i)&1)
			}
			s := &all[firstLevels[token]+extra]
			s.token, s.cost = uint16(token), uint16(cost)
		}
	}
	return all
}()

// tokenSlot returns the first slot for a place in a block. The context is the level before it, up to 2; for the
// first place, it is how many of the blocks above and to the left have levels.
func tokenSlot(kind, place, context int) int {
	return firstTokenSlot + ((kind*8+int(bands[place]))*3+context)*tokenNodes
}

func firstPlace(kind int) int { return bitOf(kind == lumaLessMean) }

// levels are a block's quantised coefficients in zigzag order.
type levels struct {
	values [16]int16
	places uint16 // a bit for each value that is not 0
}

// maxDecisions bounds those of a macroblock: a level has up to 7 for its token, 11 extra bits and a sign.
const maxDecisions = (meansBlock + 1) * 16 * 19

// putLevels needs room in the record. It writes decisions ahead of knowing that it needs them, which spares branches.
func (r *record) putLevels(l *levels, kind, context int) {
	out, n := (*r)[:cap(*r)], len(*r)
	place, mayEnd := firstPlace(kind), 1 // not after a 0
	for end := bits.Len16(l.places); place < end; place++ {
		first, value := decision(2*tokenSlot(kind, place&15, context)), l.values[place&15]
		level := abs(int(value))
		out[n] = first + 1
		n += mayEnd
		mayEnd = bitOf(level != 0)
		context = mayEnd
		out[n], out[n+1] = first+2+decision(mayEnd), first+4
		if level > 1 {
			context = 2
			large := out[:n]
			large.putLargeLevel(level, int(first/2))
			n = len(large) - 2
		}
		out[n+2] = 2*evenOdds + decision(value)>>15
		n += 1 + 2*mayEnd
	}
	out[n] = decision(2 * tokenSlot(kind, place, context))
	*r = (*r)[:n+bitOf(place < 16)]
}

func (r *record) putLargeLevel(level, slot int) {
	token := spellings[level].token
	r.putPath(tokenTree[token], slot+1)
	odds := extraBitOdds[token]
	for i, o := range odds {
		r.put(int(o), (level-firstLevels[token])>>(len(odds)-1-i)&1)
	}
}

// tokenPrices are what tokens add to a score, for one kind of block, by place and context.
type tokenPrices struct {
	places [17][4]placePrices
	bit    int // of a 256th of a bit
}

type placePrices struct {
	token [tokens]int // with the price of not ending, where the block may end
	end   int
	// Zeros from one place up to another cost the first's toZeros plus the second's fromZeros.
	toZeros, fromZeros int
	_                  [2]int // a power of two is quicker to index
}

func (p *tokenPrices) set(odds *model, kind, bitPrice int) {
	p.bit = bitPrice
	zeros := 0 // from the first place, each after another
	for place := range 16 {
		row := &p.places[place]
		row[0].fromZeros = zeros
		for context := range 3 {
			at, o := &row[context], odds[tokenSlot(kind, place, context):]
			goOn := 0
			at.end = worstScore
			if context > 0 || place == firstPlace(kind) {
				goOn, at.end = bitCost(o[0], 1), bitPrice*bitCost(o[0], 0)
			}
			for token := range at.token {
				at.token[token] = bitPrice * (goOn + tokenTree[token].cost(o[1:]))
			}
			at.toZeros = at.token[0] - row[0].token[0] - zeros
		}
		zeros += row[0].token[0]
	}
}
