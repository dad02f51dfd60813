package packed

import (
	"math/bits"
	"slices"
)

const (
	pairBits = 14
	// maxFollowers bounds the search in a list.
	maxFollowers = 400
)

// A language predicts the next symbol of text. It offers what has followed the last two, then what has followed the last one,
// then all that has followed glyphs of that one's colour, and each time the most usual first.
type language struct {
	last, beforeLast int
	tone             int // of the last glyph

	afterPair   [1 << pairBits]struct{ check, symbol, times uint16 }
	afterSymbol [][]follower
	afterTone   [2][1 << toneBits][]follower // and after a space or at the start of a line

	pairHolds [4][2]odds
	listed    [3][10]odds
	rank      [3][10]tally
	special   [firstGlyph]odds
	distance  tally
}

type follower struct{ symbol, times uint16 }

// pass notes a symbol without coding it.
func (l *language) pass(symbol int) { l.last, l.beforeLast = symbol, l.last }

// symbol codes the next one, which its caller must pass.
func (l *language) symbol(c *coder, symbol int) int {
	context := mingle(uint32(l.last), uint32(l.beforeLast)<<16)
	pair, check := &l.afterPair[context>>(32-pairBits)], uint16(context)
	known := pair.check == check && pair.times > 0
	if known && c.flag(&l.pairHolds[pair.times][one(l.last < firstGlyph)], symbol == int(pair.symbol)) {
		pair.times = min(pair.times+1, 3)
		return int(pair.symbol)
	}
	symbol = l.fromLists(c, symbol)
	if known && pair.times > 1 {
		pair.times--
	} else {
		pair.check, pair.symbol, pair.times = check, uint16(symbol), 1
	}
	return symbol
}

func (l *language) fromLists(c *coder, symbol int) int {
	if l.last < firstGlyph {
		return l.fromList(c, 2, &l.afterTone[1][l.tone], symbol, l.spell)
	}
	for len(l.afterSymbol) <= l.last {
		l.afterSymbol = append(l.afterSymbol, nil)
	}
	return l.fromList(c, 0, &l.afterSymbol[l.last], symbol, func(c *coder, symbol int) int {
		return l.fromList(c, 1, &l.afterTone[0][l.tone], symbol, l.spell)
	})
}

// fromList codes a symbol by its rank in a list or, if it is not there, in another way.
func (l *language) fromList(c *coder, level int, list *[]follower, symbol int, otherwise func(*coder, int) int) int {
	followers, rank := *list, -1
	if !c.reading {
		rank = slices.IndexFunc(followers, func(f follower) bool { return int(f.symbol) == symbol })
	}
	if size := bits.Len(uint(len(followers))); size > 0 && c.flag(&l.listed[level][size], rank >= 0) {
		rank = c.number(&l.rank[level][size], rank)
		require(rank < len(followers), "a letter is unknown")
	} else {
		rank = min(len(followers), maxFollowers-1)
		followers = append(followers[:rank], follower{symbol: uint16(otherwise(c, symbol))})
		*list = followers
	}
	found := follower{followers[rank].symbol, min(followers[rank].times+1, 1000)}
	for ; rank > 0 && followers[rank-1].times <= found.times; rank-- {
		followers[rank] = followers[rank-1]
	}
	followers[rank] = found
	return int(found.symbol)
}

// spell relies on the letters of one typeface having come at about the same time.
func (l *language) spell(c *coder, symbol int) int {
	for special := range firstGlyph {
		if c.flag(&l.special[special], symbol == special) {
			return special
		}
	}
	symbol = c.near(&l.distance, max(l.last, l.beforeLast), symbol)
	require(symbol >= firstGlyph && symbol < firstGlyph+maxLetters, "a letter is unknown")
	return symbol
}
