package lossless

import "math/bits"

// Deflate's limits and alphabets (RFC 1951, 3.2.5).
const (
	minMatch    = 3
	maxMatch    = 258
	maxDistance = 32768

	endOfBlock      = 256
	literalSymbols  = 286 // literals, the end of the block, and lengths
	distanceSymbols = 30
)

// token is a literal, a match's length or the distance that follows it. All three are counted and written by the
// same code, with no branch: the low bits index one table, and from bit 16 come a distance's extra bits.
type token uint32

// Where each kind starts in that table. Literals come first.
const (
	firstLength   = 256 // stands for minMatch
	firstDistance = 512 // stands for distance symbol 0
	tokenKinds    = 1024
)

func (t token) kind() uint32 { return uint32(t % tokenKinds) }

func lengthToken(length int) token { return token(firstLength - minMatch + length) }

func (t token) length() int { return int(t) - firstLength + minMatch }

func distanceToken(distance int) token {
	d := uint32(distance - 1)
	extraBits := uint32(bits.Len32(d|2)-2) & 15
	symbol := 2*extraBits + d>>extraBits
	return token(firstDistance + symbol + d&(1<<extraBits-1)<<16)
}

func distanceExtraBits(symbol int) int { return max(symbol/2-1, 0) }

// lengthCodes holds the symbol and extra bits of each match length, from minMatch up.
var lengthCodes = func() (codes [maxMatch - minMatch + 1]struct {
	symbol           uint16
	extra, extraBits uint8
}) {
	for n := range codes {
		c, extraBits := &codes[n], bits.Len(uint(n|4))-3
		c.symbol = uint16(endOfBlock + 1 + 4*extraBits + n>>extraBits)
		c.extra, c.extraBits = uint8(n&(1<<extraBits-1)), uint8(extraBits)
	}
	longest := &codes[maxMatch-minMatch]
	longest.symbol, longest.extra, longest.extraBits = literalSymbols-1, 0, 0
	return codes
}()
