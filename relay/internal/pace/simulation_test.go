package pace

import (
	"encoding/binary"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig/link"
	"github.com/screenrelay/screenrelay/internal/rig/reassembly"
	"github.com/screenrelay/screenrelay/internal/rtc/shard"
)

// A simulation is a pacer that feeds a viewer across a link, on the clock of a synctest bubble.
type simulation struct {
	Pacer
	profile  link.Profile
	down, up *link.Path
	carry    func(number uint32, bytes int)
	painting time.Duration // from a message's arrival to its acknowledgement
	stock    bool          // the viewer does not say how long that was
	typing   bool          // ten echoes a second travel beside the motion

	mu     sync.Mutex // guards events, which shard's timers add to
	events []event

	delivered int
}

type event struct {
	at time.Time
	do func()
}

var carriers = map[string]func(*testing.T, *simulation){"stream": overStream, "shards": overShards}

// simulate runs a test over each carrier, from when the pacer has timed one small message.
func simulate(t *testing.T, profile link.Profile, test func(*testing.T, *simulation)) {
	for name, connect := range carriers {
		t.Run(profile.Name+"/"+name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := &simulation{profile: profile, down: link.NewPath(profile, 1), up: link.NewPath(profile, 2), painting: 5 * time.Millisecond}
				connect(t, s)
				s.send(20)
				s.rest(time.Second)
				test(t, s)
			})
		})
	}
}

func (s *simulation) at(when time.Time, do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i, _ := slices.BinarySearchFunc(s.events, when.Add(1), func(e event, t time.Time) int { return e.at.Compare(t) })
	s.events = slices.Insert(s.events, i, event{when, do})
}

func (s *simulation) due() (do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.events) > 0 && !s.events[0].at.After(time.Now()) {
		do, s.events = s.events[0].do, s.events[1:]
	}
	return do
}

func (s *simulation) rest(while time.Duration) {
	for range while / time.Millisecond {
		time.Sleep(time.Millisecond)
		synctest.Wait()
		for do := s.due(); do != nil; do = s.due() {
			do()
		}
	}
}

func (s *simulation) send(bytes int) {
	s.carry(s.Sent(Flight{Bytes: bytes, SentAt: time.Now()}), bytes)
}

// offer sends as much of a change as the pacer allows now, and returns the rest.
func (s *simulation) offer(bytes int) int {
	for room, _ := s.Room(time.Now()); room && bytes > 0; room, _ = s.Room(time.Now()) {
		part := min(bytes, maxBudget)
		if budget := s.Budget(); budget > 0 {
			part = min(bytes, budget)
		}
		if s.WantsPing() {
			part = 0
		}
		s.send(max(part, 6))
		bytes -= part
	}
	return bytes
}

// An outcome is what a stretch of full motion came to.
type outcome struct {
	use     float64       // the share of the link's rate that was delivered
	queue   time.Duration // at the bottleneck, p95
	dropped float64
}

func (s *simulation) saturate(while time.Duration) outcome {
	s.delivered = 0
	s.down.Take()
	for tick := range while / time.Millisecond {
		if s.typing && tick%100 == 0 && s.RoomForEcho() {
			s.send(55)
		}
		s.offer(1 << 30)
		s.rest(time.Millisecond)
	}
	counts := s.down.Take()
	return outcome{float64(s.delivered) / while.Seconds() / s.profile.Rate, p95(counts.Waits), counts.DroppedShare()}
}

// deliver returns how long one change takes to be acknowledged.
func (s *simulation) deliver(bytes int) time.Duration {
	began := time.Now()
	for bytes = s.offer(bytes); bytes > 0 || s.inFlight > 0; bytes = s.offer(bytes) {
		s.rest(time.Millisecond)
	}
	return time.Since(began)
}

func p95(samples []time.Duration) time.Duration {
	if len(samples) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(samples))[len(samples)*95/100]
}

func (s *simulation) setRate(rate float64) {
	s.profile.Rate = rate
	s.down.Become(s.profile)
}

// arrived acknowledges over a way back that loses nothing, as the page uses both its paths.
func (s *simulation) arrived(number uint32) {
	s.at(time.Now().Add(s.painting+s.profile.RoundTrip/2), func() {
		held := s.painting
		if s.stock {
			held = -1
		}
		if f, ok := s.Acknowledge(number, held, time.Now()); ok {
			s.delivered += f.Bytes
		}
	})
}

// overStream is TCP without its congestion control: a lost segment holds up all behind it until it is sent again.
func overStream(_ *testing.T, s *simulation) {
	const segment, headers = 1448, 52
	type part struct {
		ends    uint32 // the message whose last segment it is
		arrived bool
	}
	var waiting []*part
	var transmit func(*part, int)
	transmit = func(p *part, bytes int) {
		arrival, arrives := s.down.Carry(bytes+headers, time.Now())
		if arrival.IsZero() {
			arrival = time.Now().Add(300 * time.Millisecond) // it found the queue full
		}
		if !arrives {
			s.at(arrival.Add(s.profile.RoundTrip*3/4), func() { transmit(p, bytes) })
			return
		}
		s.at(arrival, func() {
			for p.arrived = true; len(waiting) > 0 && waiting[0].arrived; waiting = waiting[1:] {
				if waiting[0].ends > 0 {
					s.arrived(waiting[0].ends)
				}
			}
		})
	}
	s.carry = func(number uint32, bytes int) {
		for ; bytes > 0; bytes -= segment {
			p := &part{}
			if bytes <= segment {
				p.ends = number
			}
			waiting = append(waiting, p)
			transmit(p, min(bytes, segment))
		}
	}
}

// overShards is the data channel's own sender and receiver, with a stream to fall back on.
func overShards(t *testing.T, s *simulation) {
	const headers = 93 // IP, UDP, DTLS and SCTP
	across := func(path *link.Path, receive func([]byte)) func([]byte) {
		return func(packet []byte) {
			own := slices.Clone(packet)
			if arrival, arrives := path.Carry(len(packet)+headers, time.Now()); arrives {
				s.at(arrival, func() { receive(own) })
			}
		}
	}
	var sender *shard.Sender
	receiver := reassembly.NewReceiver(across(s.up, func(ack []byte) { _, _ = sender.Acknowledge(ack) }))
	sender = shard.NewSender(across(s.down, func(packet []byte) {
		if message, _ := receiver.Receive(packet); len(message) > 0 {
			s.arrived(binary.BigEndian.Uint32(message))
		}
	}), func() {})
	t.Cleanup(sender.Close)
	overStream(t, s)
	stream := s.carry
	var beat func()
	beat = func() {
		for _, message := range sender.Stranded() {
			stream(binary.BigEndian.Uint32(message), len(message))
		}
		sender.SendLoose(nil)
		s.at(time.Now().Add(250*time.Millisecond), beat)
	}
	beat()
	s.rest(time.Second)
	s.carry = func(number uint32, bytes int) {
		sender.Expect(s.Rate(), s.RoundTrip())
		if !sender.Send(binary.BigEndian.AppendUint32(nil, number), make([]byte, max(bytes-4, 0)), bytes < 100) {
			stream(number, bytes)
		}
	}
}
