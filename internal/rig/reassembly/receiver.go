// Package reassembly is the viewer's end of package shard, for tests and benchmarks: it turns packets back into
// messages, and acknowledges them. It shares no code with the sender, so that it can check it.
package reassembly

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
)

// The packets, from docs/protocol.md.
const (
	typeShard = 0x01
	typeLoose = 0x02
	typeAck   = 0x34

	looseHeader   = 5
	shardHeader   = 14
	maxShard      = 1150 - shardHeader
	maxMessage    = 192 * maxShard
	messageWindow = 256
)

// An acknowledgement leaves after this long or this many packets, and at once after a gap.
const (
	ackDelay   = 15 * time.Millisecond
	ackPackets = 24
)

var errMalformed = errors.New("the relay sent a malformed packet")

// A Receiver is the receiving end of a channel, as link/shards.js is in the page.
type Receiver struct {
	write func(ack []byte)

	mu           sync.Mutex
	newestPacket uint32
	seen         uint64 // bit i stands for packet newestPacket-i
	unacked      int    // packets since the last acknowledgement
	messages     map[uint32]*incoming
	newest       uint32
}

type incoming struct {
	length  int
	shards  [][]byte
	parity  map[byte][]byte
	missing int
}

// NewReceiver returns a receiver that sends its acknowledgements with write.
func NewReceiver(write func(ack []byte)) *Receiver {
	return &Receiver{write: write, messages: map[uint32]*incoming{}}
}

// Receive takes a packet, which it keeps, and returns the message that it completes, if any.
func (r *Receiver) Receive(packet []byte) ([]byte, error) {
	if len(packet) < looseHeader {
		return nil, errMalformed
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.note(binary.BigEndian.Uint32(packet[1:]))
	if packet[0] == typeLoose {
		return packet[looseHeader:], nil
	}
	if packet[0] != typeShard || len(packet) <= shardHeader {
		return nil, errMalformed
	}
	id, length := binary.BigEndian.Uint32(packet[5:]), int(binary.BigEndian.Uint32(packet[9:]))
	if length <= 0 || length > maxMessage {
		return nil, errMalformed
	}
	if id+messageWindow <= r.newest {
		return nil, nil
	}
	return r.message(id, length).add(packet[13], packet[shardHeader:])
}

func (r *Receiver) note(packet uint32) {
	gap := packet > r.newestPacket+1
	if packet > r.newestPacket {
		r.newestPacket, r.seen = packet, r.seen<<(packet-r.newestPacket)
	}
	r.seen |= 1 << (r.newestPacket - packet)
	if r.unacked++; gap || r.unacked >= ackPackets {
		r.acknowledge()
	} else if r.unacked == 1 {
		time.AfterFunc(ackDelay, func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.acknowledge()
		})
	}
}

func (r *Receiver) acknowledge() {
	if r.unacked > 0 {
		r.unacked = 0
		r.write(Ack(r.newestPacket, r.seen))
	}
}

// Ack returns the packet that acknowledges packet newest-i for each bit i of seen.
func Ack(newest uint32, seen uint64) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32([]byte{typeAck}, newest), seen)
}

func (r *Receiver) message(id uint32, length int) *incoming {
	if r.messages[id] == nil {
		r.newest = max(r.newest, id)
		maps.DeleteFunc(r.messages, func(old uint32, _ *incoming) bool { return old+messageWindow <= r.newest })
		count := (length + maxShard - 1) / maxShard
		r.messages[id] = &incoming{length: length, shards: make([][]byte, count), parity: map[byte][]byte{}, missing: count}
	}
	return r.messages[id]
}

func (in *incoming) add(index byte, shard []byte) ([]byte, error) {
	count := (in.length + maxShard - 1) / maxShard
	switch own := int(index) < count; {
	case len(shard) != (in.length+count-1)/count:
		return nil, errMalformed
	case in.missing == 0, own && in.shards[index] != nil, in.parity[index] != nil:
		return nil, nil
	case own:
		in.shards[index] = shard
	default:
		in.parity[index] = shard
	}
	if in.missing--; in.missing > 0 {
		return nil, nil
	}
	restore(in.shards, in.parity)
	message := slices.Concat(in.shards...)[:in.length]
	in.shards, in.parity = nil, nil
	return message, nil
}
