package shard

import "time"

const (
	// headers is what IP, UDP, DTLS and SCTP add to a packet.
	headers    = 93
	fullPacket = MaxPacket + headers

	// The window holds a round trip's shards with their parity, and allows for a busy page's late acknowledgements.
	windowGain   = 1.15
	ackAllowance = 25 * time.Millisecond
	minWindow    = 6 * fullPacket
	// minLimit is the least that an overflowing queue reduces the window to.
	minLimit = 4 * fullPacket
)

// A window bounds the bytes in flight. The pacer learns that a link has slowed only from whole
// messages, and until then their shards and repairs would flood it. Were it to count packets,
// the echoes of typing would fill it on a thin link, and starve the picture.
type window struct {
	flying int
	limit  int // the bytes in flight at the last overflow, plus those delivered since; 0 if there was none
	extra  int // packets that a probe may send regardless
}

func (w *window) hasRoom(rate float64, p *path) bool {
	// As in the pacer's window, minWindow fades out on a fast link. Were that to slow, it would only add to the packets
	// dropped, each of which SCTP sends again at once.
	spare := int(rate * ackAllowance.Seconds())
	size := int(windowGain*rate*p.least.Seconds()) + max(spare, minWindow+min(spare, minWindow))
	return w.extra > 0 || w.flying < size && (w.limit == 0 || w.flying < w.limit)
}

// settled takes the bytes that one acknowledgement showed to have arrived, and to be lost.
func (w *window) settled(arrived, lost int, p *path) {
	switch queued := p.queued(); {
	case queued && lost > 0:
		w.limit = max(w.flying, minLimit)
	case !queued && w.limit > 0:
		w.limit = min(w.limit+arrived, maxPendingBytes)
	}
}
