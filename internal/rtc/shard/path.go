package shard

import "time"

const (
	// assumedLoss is the first estimate of the loss, which then averages over about lossMemory packets.
	assumedLoss = 0.01
	lossMemory  = 256
	// Loss beyond maxLoss is an outage, which more parity would not help.
	maxLoss = 0.08
	// The parity of a single shard is a whole copy. Below copyLoss, only an urgent message gets one.
	copyLoss = 0.04
	// Below nearRoundTrip, repairing a loss is cheaper than sending parity.
	nearRoundTrip = 25 * time.Millisecond
	// ackDelay is how long the receiver may hold an acknowledgement back.
	ackDelay = 15 * time.Millisecond
	// A round trip that exceeds the least by deepQueue means that losses are from a full queue, and not random.
	deepQueue = 120 * time.Millisecond
)

// path is what acknowledgements have shown of the way to the receiver.
type path struct {
	least, latest, smoothed, variation time.Duration // of the round trip
	loss                               float64
}

// timed smooths as RFC 6298 does.
func (p *path) timed(sample time.Duration) {
	if p.least == 0 {
		p.least, p.smoothed, p.variation = sample, sample, sample/4
	}
	p.least, p.latest = min(p.least, sample), sample
	p.variation += ((sample - p.smoothed).Abs() - p.variation) / 4
	p.smoothed += (sample - p.smoothed) / 8
}

func (p *path) queued() bool { return p.latest-p.least > deepQueue }

// counted leaves out what a full queue dropped: parity would only add to that.
func (p *path) counted(arrived bool) {
	if p.queued() {
		return
	}
	p.loss -= p.loss / lossMemory
	if !arrived {
		p.loss += 1.0 / lossMemory
	}
}

// parity is how many shards to add to a message of count.
func (p *path) parity(count int, urgent bool) int {
	if p.least < nearRoundTrip {
		return 0
	}
	mayWait := repairShare
	if urgent {
		mayWait = urgentRepairShare
	}
	parity := parityFor(count, min(p.loss, maxLoss), mayWait)
	switch {
	case count == 1 && urgent:
		return max(parity, 1)
	case count == 1 && p.loss < copyLoss:
		return 0
	}
	return parity
}

// overdue is how long an acknowledgement may take before the packet is thought lost.
func (p *path) overdue() time.Duration { return p.smoothed + 4*p.variation + 2*ackDelay }

// patience is how long it may take before the path is thought dead. It leaves time to
// send the picture another way before the viewer dims it.
func (p *path) patience() time.Duration {
	return min(600*time.Millisecond+2*p.smoothed, 1400*time.Millisecond)
}
