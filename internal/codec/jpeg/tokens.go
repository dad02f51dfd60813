package jpeg

import "math/bits"

// token is a Huffman symbol in bits 0-7, the table that codes it in bits 8-9, and from bit 16 the raw bits that
// follow its code. The symbol's low four bits say how many of those there are.
type token uint32

const (
	acTable     = 1 << 8
	chromaTable = 1 << 9
	tableSymbol = 1<<10 - 1

	endOfBlock   = 0x00
	sixteenZeros = 0xf0

	maxBlockTokens = 65        // the assembly writes an end of block even where it does not count it
	valueMask      = 1<<12 - 1 // coefficients and their differences lie within ±2047
)

// valueTokens holds the size and raw bits of each value (T.81, F.1.2.1).
var valueTokens = func() (tokens [valueMask + 1]token) {
	for v := 1; v <= valueMask/2; v++ {
		size := bits.Len(uint(v))
		tokens[v] = token(v<<16 | size)
		tokens[-v&valueMask] = token((1<<size-1-v)<<16 | size)
	}
	return tokens
}()

// zigzagOffsets finds the left block's coefficients, in the file's order, in a pair's rows laid end to end.
// zigzagBits[row][zeros] turns one byte of pair.zeros into a bit, in that order, for each AC coefficient left.
var zigzagOffsets, zigzagBits = func() (offsets [64]uint8, present [8][256]uint64) {
	for i, f := range zigzag {
		offsets[i] = uint8(f.u*pairWidth + f.v)
		for zeros := range 256 {
			present[f.u][zeros] |= uint64(^zeros>>f.v&1) << i &^ 1
		}
	}
	return offsets, present
}()

type tokenizer struct {
	tokens []token
	lastDC [3]int16
}

func (t *tokenizer) reset() { *t = tokenizer{tokens: t.tokens[:0]} }

// addBlockPortable adds one side of a transformed pair, visiting only the coefficients that are not zero.
// The caller has made room for maxBlockTokens.
func addBlockPortable(t *tokenizer, p *pair, side, component int) {
	table := token(min(component, 1)) * chromaTable
	dc := p.rows[0][8*side]
	t.tokens = append(t.tokens, table|valueTokens[(dc-t.lastDC[component])&valueMask])
	t.lastDC[component] = dc

	var present uint64
	for row := range 8 {
		present |= zigzagBits[row][p.zeros[row/2][side][row%2]]
	}
	table |= acTable
	next := 1
	for ; present != 0; present &= present - 1 {
		at := bits.TrailingZeros64(present)
		zeros := at - next
		for ; zeros >= 16; zeros -= 16 {
			t.tokens = append(t.tokens, table|sixteenZeros)
		}
		offset := int(zigzagOffsets[at]) + 8*side
		value := p.rows[offset/pairWidth][offset%pairWidth]
		t.tokens, next = append(t.tokens, table|token(zeros<<4)|valueTokens[value&valueMask]), at+1
	}
	if next < 64 {
		t.tokens = append(t.tokens, table|endOfBlock)
	}
}
