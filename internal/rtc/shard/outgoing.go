package shard

import (
	"encoding/binary"
	"time"
)

// An outgoing message is kept until enough of its shards have arrived.
type outgoing struct {
	id          uint32
	message     []byte
	count, size int // of its own shards

	next      byte // the index to send next
	arrived   [256]bool
	missing   int // shards that the receiver still needs
	flying    int
	due       int // shards to send
	notBefore time.Time
	movedAt   time.Time // when its first shard left, its last arrived, or it became the oldest
}

// appendShard appends the next shard, with the part of its header that follows the packet number.
func (o *outgoing) appendShard(packet []byte) (_ []byte, index byte) {
	for o.arrived[o.next] {
		o.next++
	}
	index = o.next
	o.next++
	packet = binary.BigEndian.AppendUint32(packet, o.id)
	packet = binary.BigEndian.AppendUint32(packet, uint32(len(o.message)))
	packet = append(append(packet, index), make([]byte, o.size)...)
	if int(index) < o.count {
		copy(packet[shardHeader:], o.own(int(index)))
		return packet, index
	}
	for c := range o.count {
		addQuotient(packet[shardHeader:], o.own(c), index^byte(c))
	}
	return packet, index
}

// own returns one of the message's own shards, without the zeros that pad the last.
func (o *outgoing) own(index int) []byte {
	return o.message[index*o.size : min((index+1)*o.size, len(o.message))]
}

// landed records the fate of a shard, and asks for a repair if those left cannot be enough.
func (o *outgoing) landed(index byte, arrived bool, now time.Time) {
	o.flying--
	if arrived && !o.arrived[index] {
		o.arrived[index], o.movedAt = true, now
		o.missing--
	}
	if o.flying+o.due < o.missing {
		o.due = o.missing - o.flying + 1 // one to spare, in case a repair is lost too
	}
}
