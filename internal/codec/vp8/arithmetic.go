package vp8

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Odds are the chance that a bit is 0, in 256ths. Costs are in 256ths of a bit.
const (
	evenOdds = 128
	oneBit   = 256
)

var zeroCosts = func() (costs [256]uint16) {
	for odds := range costs {
		costs[odds] = uint16(math.Round(-oneBit * math.Log2(float64(max(odds, 1))/256)))
	}
	return costs
}()

func bitCost(odds uint8, bit int) int {
	if bit != 0 {
		odds = -odds
	}
	return int(zeroCosts[odds])
}

func bitOf(set bool) int {
	if set {
		return 1
	}
	return 0
}

// A narrowing is what a decision does to the length of the coder's interval: it becomes the top byte of
// length*factor + rounding. That is the rule of section 7.3, in a form that needs no branch.
type narrowing struct{ factor, rounding uint32 }

type narrowings [2 * slots]narrowing

func (n *narrowings) set(m *model) {
	for slot, o := range m {
		odds := uint32(o)
		n[2*slot], n[2*slot+1] = narrowing{odds << 16, (256 - odds) << 16}, narrowing{(256 - odds) << 16, (odds - 1) << 16}
	}
}

// A bitWriter is the arithmetic coder. It appends one partition to out.
type bitWriter struct {
	out     []byte
	low     uint64 // the interval's start: 8+pending bits, and a carry
	length  uint32
	pending uint
}

func newBitWriter(out []byte) bitWriter { return bitWriter{out: out, length: 255} }

func (w *bitWriter) putAll(r record, table *narrowings) {
	for len(r) > 0 {
		r = r[w.narrow(r, table):]
		if w.pending >= 32 {
			w.pending -= 32
			w.emit(w.low >> (w.pending + 8))
			w.low &= 1<<(w.pending+8) - 1
		}
	}
}

// narrow takes decisions until 32 bits are pending, and returns how many.
func (w *bitWriter) narrow(r record, table *narrowings) (n int) {
	low, length, pending := w.low, w.length, w.pending
	for ; n < len(r) && pending < 32; n++ {
		by := &table[r[n]%(2*slots)]
		product := length*by.factor + by.rounding
		shift := uint(bits.LeadingZeros32(product)) & 31
		low = (low + uint64((length-product>>24)&-uint32(r[n]&1))) << shift
		length, pending = product>>24<<shift, pending+shift
	}
	w.low, w.length, w.pending = low, length, pending
	return n
}

// emit appends 32 bits, and adds the carry above them to what is written.
func (w *bitWriter) emit(word uint64) {
	for i, carry := len(w.out)-1, word>>32 != 0; carry; i-- {
		w.out[i]++
		carry = w.out[i] == 0
	}
	w.out = binary.BigEndian.AppendUint32(w.out, uint32(word))
}

// finish writes what is pending, and a byte more for decoders that read ahead.
func (w *bitWriter) finish() []byte {
	rest := w.low << (48 - w.pending) // 56 bits
	w.emit(rest >> 24)
	w.emit(rest << 8 & math.MaxUint32)
	return w.out[:len(w.out)-8+int(w.pending+7)/8+2]
}
