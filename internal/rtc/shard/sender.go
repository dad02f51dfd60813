package shard

import (
	"encoding/binary"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	// What a receiver that acknowledges nothing can make the sender hold.
	maxPendingBytes = 4 << 20
	maxFlights      = 4096

	// A packet is lost once one has arrived that left this much later.
	reorderPackets = 3
	reorderTime    = 3 * time.Millisecond

	// A path that failed is not used for a while, which doubles each time that it soon fails again.
	minRest = time.Second
	maxRest = time.Minute
)

// A Sender is the sending end of a channel. It takes messages while it is up, which is from the first
// acknowledgement until they stop. It is safe for concurrent use.
type Sender struct {
	write   func(packet []byte)
	changed func()

	mu       sync.Mutex
	timer    *time.Timer
	scratch  []byte
	path     path
	window   window
	pending  []*outgoing // oldest first
	stranded [][]byte
	flights  []flight // oldest first
	packets  uint32
	messages uint32

	rate     float64
	freeAt   time.Time // when the next shard may leave
	heardAt  time.Time
	probedAt time.Time

	up, closed  bool
	rest        time.Duration
	restUntil   time.Time
	stallPacket uint32 // a packet in flight when the path failed, or 0; if it arrives, that was only a stall, and rest is reset
}

// A flight is a packet whose fate is not yet known.
type flight struct {
	number uint32
	bytes  int // on the wire
	sentAt time.Time
	of     *outgoing // nil if it is loose
	index  byte
}

// NewSender returns a sender that calls changed whenever it goes up or down. Neither function may
// block or call the sender, and write must not keep the packet.
func NewSender(write func(packet []byte), changed func()) *Sender {
	s := &Sender{write: write, changed: changed, path: path{loss: assumedLoss}, rate: minRate}
	s.timer = time.AfterFunc(time.Hour, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.advance(time.Now())
	})
	return s
}

// Expect passes on the pacer's estimates: bytes a second, and the round trip without queues.
// By itself the sender would take a round trip that has grown for a queue that never drains.
func (s *Sender) Expect(rate float64, roundTrip time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rate = max(rate, minRate); s.up {
		s.path.least = max(s.path.least, roundTrip)
	}
}

// Send takes head and body as one message, and keeps neither. An urgent one is worth more parity, or a whole copy.
// Unless it reports false, the message will arrive or be among the Stranded.
func (s *Sender) Send(head, body []byte, urgent bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.up || !s.hasRoom(len(head)+len(body)) {
		return false
	}
	s.messages++
	o := &outgoing{id: s.messages, message: slices.Concat(head, body)}
	o.count, o.size = cut(len(o.message))
	o.missing, o.due = o.count, o.count+s.path.parity(o.count, urgent)
	s.pending = append(s.pending, o)
	s.advance(time.Now())
	return true
}

func (s *Sender) hasRoom(length int) bool {
	total := length
	for _, o := range s.pending {
		total += len(o.message)
	}
	return length > 0 && length <= MaxMessage && total <= maxPendingBytes &&
		(len(s.pending) == 0 || s.messages+1-s.pending[0].id < messageWindow)
}

// SendLoose sends a message once, if it fits in a packet, even while the sender is down.
// Only such messages can bring it up. The receiver acknowledges an empty one and drops it.
func (s *Sender) SendLoose(message []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := time.Now(); !s.closed && looseHeader+len(message) <= MaxPacket {
		s.launch(append(s.header(typeLoose), message...), flight{sentAt: now})
		s.advance(now)
	}
}

func (s *Sender) header(kind byte) []byte {
	s.packets++
	return binary.BigEndian.AppendUint32(append(s.scratch[:0], kind), s.packets)
}

func (s *Sender) launch(packet []byte, f flight) {
	if len(s.flights) == maxFlights {
		s.land(s.flights[0], false, f.sentAt)
		s.flights = s.flights[1:]
	}
	f.number = s.packets
	f.bytes = len(packet) + headers
	s.window.flying += f.bytes
	s.flights, s.scratch = append(s.flights, f), packet
	s.write(packet)
}

// Acknowledge takes a packet of TypeAck, and returns the message that came with it, if any.
func (s *Sender) Acknowledge(packet []byte) (message []byte, err error) {
	if len(packet) < ackSize {
		return nil, errors.New("the viewer sent a malformed acknowledgement")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	a := ack{binary.BigEndian.Uint32(packet[1:]), binary.BigEndian.Uint64(packet[5:])}
	s.settle(a, now)
	if s.stallPacket != 0 && a.has(s.stallPacket) {
		s.stallPacket, s.rest, s.restUntil = 0, minRest, s.restUntil.Add(minRest-s.rest)
	}
	if !s.up && !s.closed && s.heardAt.After(s.restUntil) && s.path.latest < s.path.patience() {
		s.up = true
		s.changed()
	}
	s.advance(now)
	return packet[ackSize:], nil
}

func (s *Sender) settle(a ack, now time.Time) {
	var lostBefore time.Time
	if i := slices.IndexFunc(s.flights, func(f flight) bool { return f.number == a.newest }); i >= 0 {
		s.heardAt, lostBefore = now, s.flights[i].sentAt.Add(-reorderTime)
		s.path.timed(now.Sub(s.flights[i].sentAt))
	}
	before, arrived := s.window.flying, 0
	s.flights = slices.DeleteFunc(s.flights, func(f flight) bool {
		known := f.number <= a.newest && (a.has(f.number) || a.newest-f.number >= reorderPackets || f.sentAt.Before(lostBefore))
		if known {
			s.land(f, a.has(f.number), now)
		}
		if known && a.has(f.number) {
			arrived += f.bytes
		}
		return known
	})
	s.window.settled(arrived, before-s.window.flying-arrived, &s.path)
	oldestDone := len(s.pending) > 0 && s.pending[0].missing <= 0
	s.pending = slices.DeleteFunc(s.pending, func(o *outgoing) bool {
		if o.missing <= 0 {
			o.message = nil // its spare shards may be in flight for a while yet
		}
		return o.missing <= 0
	})
	if oldestDone && len(s.pending) > 0 {
		s.pending[0].movedAt = now
	}
}

func (s *Sender) land(f flight, arrived bool, now time.Time) {
	s.window.flying -= f.bytes
	if s.up {
		s.path.counted(arrived)
	}
	if f.of != nil {
		f.of.landed(f.index, arrived, now)
	}
}

func (s *Sender) goDown(now time.Time) {
	largest := 0
	for _, o := range s.pending {
		s.stranded, largest = append(s.stranded, o.message), max(largest, shardHeader+o.size)
	}
	s.stallPacket = 0
	if i := slices.IndexFunc(s.flights, func(f flight) bool { return f.bytes >= largest+headers }); i >= 0 {
		s.stallPacket = s.flights[i].number
	}
	if now.Sub(s.restUntil) > maxRest {
		s.rest = 0
	}
	s.rest = min(max(2*s.rest, minRest), maxRest)
	s.up, s.pending, s.flights, s.restUntil = false, nil, nil, now.Add(s.rest)
	s.window.flying = 0
	s.changed()
}

// Stranded returns, once, the messages that may not have arrived when the sender went down.
func (s *Sender) Stranded() (messages [][]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	messages, s.stranded = s.stranded, nil
	return messages
}

// Backlog is how many bytes wait to be sent, or stand in a deep queue on the way.
func (s *Sender) Backlog() (bytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range s.pending {
		bytes += o.due * o.size
	}
	if p := &s.path; s.up && p.queued() {
		bytes += int(float64(s.window.flying) * (1 - p.least.Seconds()/p.latest.Seconds()))
	}
	return bytes
}

// Status reports whether the sender takes messages, and what share of its recent packets was lost.
func (s *Sender) Status() (up bool, loss float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.up, s.path.loss
}

// Close takes the sender down for good.
func (s *Sender) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.timer.Stop()
	s.goDown(time.Now())
}
