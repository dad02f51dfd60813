package vp8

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

// levels are a block's quantised coefficients in zigzag order. Those from end on are 0, whatever the array holds.
type levels struct {
	values [16]int16
	end    int
}

func (r *record) putLevels(l *levels, kind, context int) {
	mayEnd := true // not after a 0
	place := firstPlace(kind)
	for ; place < l.end; place++ {
		slot, level := tokenSlot(kind, place, context), abs(int(l.values[place]))
		if mayEnd {
			r.put(slot, 1)
		}
		context, mayEnd = min(level, 2), level != 0
		if level == 0 {
			r.put(slot+1, 0)
			continue
		}
		token := spellings[level].token
		r.putPath(tokenTree[token], slot+1)
		odds := extraBitOdds[token]
		for i, o := range odds {
			r.put(int(o), (level-firstLevels[token])>>(len(odds)-1-i)&1)
		}
		r.putFlag(l.values[place] < 0)
	}
	if place < 16 {
		r.put(tokenSlot(kind, place, context), 0)
	}
}

// tokenPrices are what tokens add to a score, for one kind of block, by place and context.
type tokenPrices struct {
	places [17][3]placePrices
	zeros  [17]int // of a 0 after a 0, summed over the places before
	bit    int     // of a 256th of a bit
}

type placePrices struct {
	end   int
	token [tokens]int // with the price of not ending, where the block may end
}

func (p *tokenPrices) set(odds *model, kind, bitPrice int) {
	p.bit = bitPrice
	for place := range 16 {
		for context := range 3 {
			at, o := &p.places[place][context], odds[tokenSlot(kind, place, context):]
			at.end = bitPrice * bitCost(o[0], 0)
			goOn := 0
			if context > 0 || place == firstPlace(kind) {
				goOn = bitCost(o[0], 1)
			}
			for token := range at.token {
				at.token[token] = bitPrice * (goOn + tokenTree[token].cost(o[1:]))
			}
		}
		p.zeros[place+1] = p.zeros[place] + p.places[place][0].token[0]
	}
}
