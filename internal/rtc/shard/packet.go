// Package shard sends messages over a channel that loses, repeats and reorders packets, with forward error correction. A message
// is cut into n shards, followed by shards of parity, and any n of them restore it. So a lost packet holds up no other message,
// and seldom its own. docs/protocol.md has the packets.
package shard

// The first byte of each packet. An acknowledgement travels among the viewer's messages, so its type is one of theirs.
const (
	typeShard = 0x01
	typeLoose = 0x02
	TypeAck   = 0x34
)

const (
	looseHeader = 5
	shardHeader = 14
	ackSize     = 13

	// MaxPacket fits in one SCTP chunk, in a datagram that crosses any IPv6 path.
	MaxPacket = 1150
	maxShard  = MaxPacket - shardHeader
	// MaxMessage leaves a quarter of the 256 shard indices to parity.
	MaxMessage = 192 * maxShard
	// messageWindow is how far back the receiver remembers messages.
	messageWindow = 256
)

// cut returns how many shards of what size hold a message of a length above 0.
func cut(length int) (count, size int) {
	count = (length + maxShard - 1) / maxShard
	return count, (length + count - 1) / count
}

// An ack names the newest packet received, and which of those before it were.
type ack struct {
	newest uint32
	mask   uint64 // bit i stands for packet newest-i
}

func (a ack) has(packet uint32) bool { return a.mask>>(a.newest-packet)&1 == 1 }
