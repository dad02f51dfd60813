package packed

import "math/bits"

const (
	// A blend weighs this many opinions of each bit.
	opinions  = 4
	blendBits = 17
	// Logits are in 256ths, and within this of zero.
	maxLogit = 2047
)

// chances is the logistic function, from a logit plus maxLogit to 65,536ths. The format depends on each value, so they are
// made without floating point, which differs between processors.
var chances = func() (chances [2*maxLogit + 1]int32) {
	const decay = 4278222805 // e^(-1/256), in 2^32nds
	against := uint64(1 << 32)
	for logit := range maxLogit + 1 {
		chance := int32(1 << 48 / (1<<32 + against))
		chances[maxLogit+logit], chances[maxLogit-logit] = chance, 1<<16-chance
		against = against * decay >> 32
	}
	return chances
}()

// logits is its inverse, from 4,096ths.
var logits = func() (logits [4096]int16) {
	at := 0
	for i := range logits {
		for at < 2*maxLogit && chances[at] < int32(i<<4+8) {
			at++
		}
		logits[i] = int16(at - maxLogit)
	}
	return logits
}()

// A blend codes values that several contexts each say something about, and learns how far to trust which.
// An opinion's weight depends on how much it has seen, so a context that is new does no harm.
type blend struct {
	odds    [1 << blendBits]odds
	weights [opinions][trustLevels]int32 // in 65,536ths, less firstWeight
}

const (
	trustLevels = 8
	firstWeight = 20000
)

type contexts [opinions]uint32

func (c *coder) blendedBit(b *blend, in *contexts, node uint32, set bool) bool {
	var asked [opinions]*odds
	var weights [opinions]*int32
	var said [opinions]int32
	var sum int64
	for i := range asked {
		// Nodes near each other share a cache line.
		o := &b.odds[(mingle(in[i], node>>4)<<4^node&15^in[i]>>28)&(1<<blendBits-1)]
		asked[i], said[i], weights[i] = o, int32(logits[o.chance()>>4&4095]), &b.weights[i][bits.Len16(o.seen)&(trustLevels-1)]
		sum += int64(said[i]) * int64(firstWeight+*weights[i])
	}
	chance := chances[maxLogit+max(-maxLogit, min(maxLogit, sum>>16))]
	set = c.bit(chance, set)
	miss := (int32(one(set))<<16 - chance) >> 4
	for i, o := range asked {
		*weights[i] += (said[i]*miss + 1<<10) >> 11
		o.learn(set)
	}
	return set
}

// blendedTree codes the low n bits of v. Trees of one blend and the same contexts need different names.
func (c *coder) blendedTree(b *blend, in *contexts, name uint32, n, v int) int {
	node := uint32(1)
	for i := n - 1; i >= 0; i-- {
		node = node<<1 | uint32(one(c.blendedBit(b, in, name<<20|node, v>>i&1 == 1)))
	}
	return int(node) - 1<<n
}

// blendedNumber codes a number below 65,535 as number does.
func (c *coder) blendedNumber(b *blend, in *contexts, v int) int {
	v++
	n := c.blendedTree(b, in, 0, 4, bits.Len(uint(v))-1)
	return 1<<n + c.blendedTree(b, in, uint32(1+n), n, v) - 1
}
