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

// A bitWriter is the arithmetic coder of section 7. It appends one partition to out.
type bitWriter struct {
	out     []byte
	low     uint64 // the interval's start: 8+pending bits, and a carry
	span    uint32 // its length less one
	pending uint
}

func newBitWriter(out []byte) bitWriter { return bitWriter{out: out, span: 254} }

// putAll writes decisions, each with the odds of its slot.
func (w *bitWriter) putAll(decisions []decision, odds *model) {
	low, span, pending := w.low, w.span, w.pending
	for _, d := range decisions {
		split, one := span*uint32(odds[d>>1%slots])>>8, -uint32(d&1)
		low += uint64((split + 1) & one)
		span = split + (span-2*split-1)&one
		shift := uint(8-bits.Len32(span+1|1)) & 7
		span, low, pending = (span+1)<<shift-1, low<<shift, pending+shift
		if pending >= 32 {
			pending -= 32
			w.emit(low >> (pending + 8))
			low &= 1<<(pending+8) - 1
		}
	}
	w.low, w.span, w.pending = low, span, pending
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
