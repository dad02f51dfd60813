package shard

import "math"

// Parity is a Cauchy Reed-Solomon code over GF(256) with the polynomial 0x11d. Parity shard r is the sum, over the message's own
// shards c, of shard c divided by r xor c. So a repair need not know which were lost.

var power, logarithm = fieldTables()

func fieldTables() (power [510]byte, logarithm [256]int) {
	for i, x := 0, 1; i < 255; i++ {
		power[i], power[i+255], logarithm[x] = byte(x), byte(x), i
		if x <<= 1; x > 255 {
			x ^= 0x11d
		}
	}
	return power, logarithm
}

// addQuotient adds src divided by divisor to dst.
func addQuotient(dst, src []byte, divisor byte) {
	scaled := power[255-logarithm[divisor]:]
	for i, b := range src {
		if b != 0 {
			dst[i] ^= scaled[logarithm[b]]
		}
	}
}

// The share of messages that may have to wait a round trip for a repair. Parity comes in whole shards, so
// about half as many do. A film's frames are urgent: each needs the one before, and so each wait is a freeze.
const repairShare, urgentRepairShare = 0.01, 0.0075

// parityFor returns how many shards must follow count of them, on a path that loses this share of packets.
func parityFor(count int, loss, mayWait float64) (parity int) {
	// The number lost before count have arrived is negative binomial.
	exactly := math.Pow(1-loss, float64(count))
	for enough := exactly; enough < 1-mayWait; enough += exactly {
		parity++
		exactly *= loss * float64(count+parity-1) / float64(parity)
	}
	return parity
}
