package packed

import (
	"math/bits"
)

// A coder is a binary arithmetic coder that works in either direction. Each method takes the value to write and returns the
// value that was written or read, so one piece of code defines the format for both.
type coder struct {
	reading          bool
	low, high, value uint32
	bytes            []byte // written so far, or still to be read
	beyond           int    // how many bytes were read past the end
}

// damage is what a coder panics with when its input cannot have been written by one. A Decoder recovers from it.
type damage string

// require stops the reading of a block that is damaged.
func require(sound bool, otherwise damage) {
	if !sound {
		panic(otherwise)
	}
}

func (c *coder) startWriting() { *c = coder{high: ^uint32(0), bytes: c.bytes[:0]} }

// finish returns the bytes, to which a reader adds zeros.
func (c *coder) finish() []byte { return append(c.bytes, byte(c.low>>24)+1) }

func (c *coder) startReading(data []byte) {
	*c = coder{reading: true, bytes: data}
	for range 4 {
		c.shift()
	}
}

func (c *coder) shift() {
	switch c.value <<= 8; {
	case !c.reading:
		c.bytes = append(c.bytes, byte(c.low>>24))
	case len(c.bytes) > 0:
		c.value, c.bytes = c.value|uint32(c.bytes[0]), c.bytes[1:]
	default:
		c.beyond++
		require(c.beyond < 4, "its operations are cut short")
	}
	c.low, c.high = c.low<<8, c.high<<8|0xFF
}

// An odds learns how often a bit is 1. The zero value is an even chance.
type odds struct {
	lean int16 // from a half, in 65,536ths
	seen uint16
}

const (
	maxLean = 1<<15 - 32
	// memory is about how many bits an odds remembers. Until then it keeps their plain average.
	memory = 127
)

var steps = func() (steps [memory + 1]int32) {
	for seen := range steps {
		steps[seen] = 1 << 16 / int32(2*seen+3) // in 32,768ths
	}
	return steps
}()

// flag codes a bit, and learns from it. Nothing here branches on the bit, which a processor could not predict.
func (c *coder) flag(o *odds, set bool) bool {
	lean := int32(o.lean)
	middle := c.low + uint32(uint64(c.high-c.low)*uint64(1<<15+lean)>>16)
	if c.reading {
		set = c.value <= middle
	}
	ifSet := -uint32(one(set))
	c.low, c.high = c.low&ifSet|(middle+1)&^ifSet, middle&ifSet|c.high&^ifSet
	goal := int32(2*maxLean&ifSet) - maxLean
	*o = odds{int16(lean + (goal-lean)*steps[o.seen&memory]>>15), min(o.seen+1, memory)}
	for (c.low^c.high)>>24 == 0 {
		c.shift()
	}
	return set
}

// tree codes the low n bits of v, each with the odds that the bits before it choose.
func (c *coder) tree(nodes []odds, n, v int) int {
	node := 1
	for i := n - 1; i >= 0; i-- {
		node = node<<1 | one(c.flag(&nodes[node], v>>i&1 == 1))
	}
	return node - 1<<n
}

// Numbers are below 2^maxDigits. Those of up to learntDigits binary digits each have odds of their own.
const maxDigits, learntDigits = 26, 6

// A tally learns which numbers are usual.
type tally struct {
	length [maxDigits + 1]odds
	digits [2 << learntDigits]odds
}

// number codes v+1 as how many digits follow its leading 1, and then those.
func (c *coder) number(t *tally, v int) int {
	v++
	n := 0
	for c.flag(&t.length[n], n < bits.Len(uint(v))-1) {
		n++
		require(n <= maxDigits, "a number is too large")
	}
	learnt := min(n, learntDigits)
	got := 1<<learnt | c.tree(t.digits[1<<learnt:], learnt, v>>(n-learnt))
	for i := n - learnt - 1; i >= 0; i-- {
		got = got<<1 | one(c.flag(new(odds), v>>i&1 == 1))
	}
	return got - 1
}

// signed codes 0, -1, 1, -2 and so on as 0, 1, 2, 3.
func (c *coder) signed(t *tally, v int) int {
	v = c.number(t, v<<1^v>>63)
	return v>>1 ^ -(v & 1)
}

// near codes v by its distance from a guess.
func (c *coder) near(t *tally, guess, v int) int { return guess + c.signed(t, v-guess) }

// channel codes the low byte of v by its distance from that of a guess.
func (c *coder) channel(t *tally, guess, v uint32) uint32 {
	return (guess + uint32(c.signed(t, int(int8(v-guess))))) & 0xFF
}

func one(set bool) int {
	if set {
		return 1
	}
	return 0
}

// mingle hashes a value into a context.
func mingle(context, v uint32) uint32 {
	context = (context ^ v) * 0x9E3779B1
	return context ^ context>>15
}
