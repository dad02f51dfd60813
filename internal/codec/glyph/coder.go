package glyph

import "math/bits"

// A probability is the adaptive chance that a bit is 1. Its top 12 bits hold the distance from a half, in 4096ths, and the low 4
// count the bits seen, so the zero value is an even chance.
type probability int16

// rates is how far, in 256ths, a probability moves towards each bit, by the count of bits seen.
var rates = [16]int32{112, 76, 58, 46, 38, 32, 28, 24, 21, 19, 17, 15, 13, 12, 11, 10}

// A coder is a binary arithmetic coder.
type coder struct {
	low, high uint32
	out       []byte
}

func (c *coder) start() { *c = coder{high: ^uint32(0), out: c.out[:0]} }

// finish returns the bytes, to which the decoder adds as many zeros as it needs.
func (c *coder) finish() []byte {
	return append(append(make([]byte, 0, len(c.out)+1), c.out...), byte(c.low>>24)+1)
}

func (c *coder) flag(p *probability, set bool) bool {
	bias, seen := int32(*p>>4), *p&15
	middle := c.low + (c.high-c.low)>>12*uint32(2048+bias)
	if set {
		c.high = middle
		bias += (2047 - bias) * rates[seen] >> 8
	} else {
		c.low = middle + 1
		bias -= (2047 + bias) * rates[seen] >> 8
	}
	*p = probability(bias<<4) | min(seen+1, 15)
	for (c.low^c.high)>>24 == 0 {
		c.out = append(c.out, byte(c.low>>24))
		c.low, c.high = c.low<<8, c.high<<8|0xFF
	}
	return set
}

// tree writes the low n bits of v, each with a probability chosen by the bits before it.
func (c *coder) tree(nodes []probability, n, v int) {
	v = v&(1<<n-1) | 1<<n
	for ; n > 0; n-- {
		c.flag(&nodes[v>>n], v>>(n-1)&1 == 1)
	}
}

// Numbers of up to learntBits bits after the leading 1 each get a probability of their own.
const learntBits = 7

type numberModel struct {
	length [32]probability
	digits [2 << learntBits]probability
}

// number writes v+1 as its length in unary and then its digits.
func (c *coder) number(m *numberModel, v int) {
	v++
	n := bits.Len(uint(v)) - 1
	for i := 0; c.flag(&m.length[i], i < n); i++ {
	}
	if n <= learntBits {
		c.tree(m.digits[1<<n:], n, v)
		return
	}
	for ; n > 0; n-- {
		c.flag(&m.digits[0], v>>(n-1)&1 == 1)
	}
}

// signed writes 0, -1, 1, -2 and so on as 0, 1, 2, 3.
func (c *coder) signed(m *numberModel, v int) { c.number(m, v<<1^v>>63) }
