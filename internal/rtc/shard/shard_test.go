package shard

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/screenrelay/screenrelay/internal/rig/reassembly"
)

const (
	oneWay    = 75 * time.Millisecond
	linkRate  = 250e3
	echoBytes = 200 // messages up to this are sent as urgent
)

// A link joins a sender to a receiver, on the clock of a synctest bubble.
type link struct {
	t        *testing.T
	sender   *Sender
	receiver *reassembly.Receiver

	mu       sync.Mutex
	random   *rand.Rand
	faults   faults
	sent     [][]byte
	sentAt   []time.Time
	delays   map[int]time.Duration
	carried  int
	departed []time.Time
	freeAt   time.Time
}

type faults struct {
	loss, repeats float64
	jitter        time.Duration
	drop          func(packet []byte) bool
}

func onLink(t *testing.T, test func(*testing.T, *link)) {
	synctest.Test(t, func(t *testing.T) {
		l := &link{t: t, random: rand.New(rand.NewPCG(1, 2)), delays: map[int]time.Duration{}}
		l.sender = NewSender(func(packet []byte) { l.carry(packet, l.arrive) }, func() {})
		l.receiver = reassembly.NewReceiver(func(ack []byte) {
			l.carry(ack, func(ack []byte) { _, _ = l.sender.Acknowledge(ack) })
		})
		defer l.sender.Close()
		l.sender.Expect(linkRate, 0)
		l.sender.SendLoose(nil)
		time.Sleep(time.Second)
		test(t, l)
	})
}

func (l *link) set(f faults) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.faults, l.carried, l.departed = f, 0, nil
}

func (l *link) carry(packet []byte, arrive func([]byte)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if packet[0] == typeShard {
		l.carried += len(packet)
		l.departed = append(l.departed, time.Now())
	}
	if l.random.Float64() < l.faults.loss || l.faults.drop != nil && l.faults.drop(packet) {
		return
	}
	for again := true; again; again = l.random.Float64() < l.faults.repeats {
		own := slices.Clone(packet)
		l.freeAt = later(l.freeAt, time.Now()).Add(time.Microsecond) // timers that are due together fire in any order
		time.AfterFunc(time.Until(l.freeAt)+oneWay+time.Duration(l.random.Float64()*float64(l.faults.jitter)), func() { arrive(own) })
	}
}

func (l *link) arrive(packet []byte) {
	message, err := l.receiver.Receive(packet)
	if err != nil {
		l.t.Error(err)
	}
	if len(message) == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	n := int(binary.BigEndian.Uint32(message))
	if _, twice := l.delays[n]; twice || !bytes.Equal(message, l.sent[n]) {
		l.t.Errorf("message %d arrived changed or twice", n)
	}
	l.delays[n] = time.Since(l.sentAt[n])
}

// send numbers its messages from 0.
func (l *link) send(length int) bool {
	l.mu.Lock()
	message := binary.BigEndian.AppendUint32(nil, uint32(len(l.sent)))
	for len(message) < length {
		message = append(message, byte(l.random.Uint32()))
	}
	l.sent, l.sentAt = append(l.sent, message), append(l.sentAt, time.Now())
	l.mu.Unlock()
	return l.sender.Send(message[:2], message[2:], length <= echoBytes)
}

// stream sends messages one after the other, and returns their delays, sorted.
func (l *link) stream(count int, length func() int) (delays []time.Duration) {
	first := len(l.sent)
	for range count {
		n := length()
		if !l.send(n) {
			l.t.Fatalf("message %d was refused", len(l.sent)-1)
		}
		time.Sleep(20*time.Millisecond + time.Duration(n)*time.Second/linkRate)
	}
	time.Sleep(2 * time.Second)
	for n := first; n < first+count; n++ {
		delays = append(delays, l.delay(n))
	}
	slices.Sort(delays)
	return delays
}

func (l *link) delay(n int) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	delay, arrived := l.delays[n]
	if !arrived {
		l.t.Fatalf("message %d never arrived", n)
	}
	return delay
}

func (l *link) beat(times int) {
	for range times {
		l.sender.SendLoose(nil)
		time.Sleep(250 * time.Millisecond)
	}
}

func fixed(length int) func() int { return func() int { return length } }

func TestEveryMessageArrivesOnceAndWhole(t *testing.T) {
	onLink(t, func(_ *testing.T, l *link) {
		l.set(faults{loss: 0.1, repeats: 0.1, jitter: 30 * time.Millisecond})
		lengths := rand.New(rand.NewPCG(3, 4))
		l.stream(400, func() int { return 4 + lengths.IntN(1<<lengths.IntN(16)) })
		l.stream(2, fixed(MaxMessage))
	})
}

func TestLossSeldomCostsARoundTrip(t *testing.T) {
	for _, length := range []int{200, 4000, 16000} {
		onLink(t, func(t *testing.T, l *link) {
			l.set(faults{loss: 0.02})
			if late := l.stream(300, fixed(length))[293]; late > oneWay+50*time.Millisecond {
				t.Errorf("2%% of messages of %d bytes took %v or more", length, late)
			}
		})
	}
}

// It runs the estimate of the loss without a link, since a share this small takes many messages to see.
func TestAFilmSeldomWaitsForARepair(t *testing.T) {
	const frames = 50_000
	random := rand.New(rand.NewPCG(1, 2))
	for count := 1; count <= 8; count++ {
		p, waited, added := path{least: 2 * oneWay, loss: assumedLoss}, 0, 0
		for range frames {
			parity, lost := p.parity(count, true), 0
			for range count + parity {
				arrived := random.Float64() >= 0.02
				if p.counted(arrived); !arrived {
					lost++
				}
			}
			if added += parity; lost > parity {
				waited++
			}
		}
		if waited > frames/200 || added > 2*frames {
			t.Errorf("of %d frames of %d shards, %d waited, with %d shards of parity", frames, count, waited, added)
		}
	}
}

func TestCleanLinkCarriesNoParity(t *testing.T) {
	onLink(t, func(t *testing.T, l *link) {
		l.stream(60, fixed(16000))
		l.set(faults{})
		l.stream(10, fixed(16000))
		if l.carried > 163000 {
			t.Errorf("160,000 bytes took %d", l.carried)
		}
	})
}

func TestOnlyAnUrgentMessageIsSentTwice(t *testing.T) {
	onLink(t, func(t *testing.T, l *link) {
		for length, want := range map[int]int{echoBytes: 2, echoBytes + 1: 1} {
			l.set(faults{})
			if l.stream(1, fixed(length)); len(l.departed) != want {
				t.Errorf("%d bytes took %d packets", length, len(l.departed))
			}
		}
	})
}

func TestLostMessageHoldsUpNoOtherAndIsRepaired(t *testing.T) {
	onLink(t, func(t *testing.T, l *link) {
		until := time.Now().Add(50 * time.Millisecond)
		l.set(faults{drop: func(packet []byte) bool { return len(packet) > 500 && time.Now().Before(until) }})
		l.send(16000)
		l.send(100)
		time.Sleep(time.Second)
		if large, small := l.delay(0), l.delay(1); small > oneWay+5*time.Millisecond || large > 6*oneWay {
			t.Errorf("the lost message took %v, and the one behind it %v", large, small)
		}
	})
}

func TestBacklogCountsWhatWaitsHereOrInADeepQueue(t *testing.T) {
	onLink(t, func(t *testing.T, l *link) {
		const bytes = 40_000
		l.send(bytes)
		unsent := l.sender.Backlog()
		time.Sleep(2*oneWay - time.Millisecond)
		flying := l.sender.Backlog()
		l.sender.mu.Lock()
		l.sender.path.timed(8 * oneWay)
		l.sender.mu.Unlock()
		if queued := l.sender.Backlog(); unsent < bytes*3/4 || flying != 0 || queued < bytes/2 {
			t.Errorf("the backlog is %d at first, %d in flight and %d in a queue", unsent, flying, queued)
		}
	})
}

func TestShardsAreSpread(t *testing.T) {
	onLink(t, func(t *testing.T, l *link) {
		l.stream(1, fixed(100_000))
		for i, at := range l.departed {
			if allowed := gain*linkRate*at.Sub(l.departed[0]).Seconds()/1100 + burstPackets; float64(i) > allowed {
				t.Fatalf("shard %d left after %v", i, at.Sub(l.departed[0]))
			}
		}
	})
}

func TestDeadPathStrandsItsMessagesAndRecovers(t *testing.T) {
	for name, dead := range map[string]faults{
		"for all packets":   {loss: 1},
		"for large packets": {drop: func(packet []byte) bool { return len(packet) > 500 }},
	} {
		onLink(t, func(t *testing.T, l *link) {
			l.set(dead)
			l.send(5000)
			l.beat(4)
			if stranded := l.sender.Stranded(); len(stranded) != 1 || !bytes.Equal(stranded[0], l.sent[0]) || l.send(100) {
				t.Errorf("dead %s: %d messages are stranded, or more are taken", name, len(stranded))
			}
			l.set(faults{})
			l.beat(6)
			l.stream(1, fixed(5000))
		})
	}
}

func TestMessageThatWaitsItsTurnIsNoSignOfADeadPath(t *testing.T) {
	onLink(t, func(t *testing.T, l *link) {
		l.set(faults{loss: 1})
		for range 3 {
			l.send(15000)
		}
		time.Sleep(oneWay + 50*time.Millisecond)
		l.sender.Expect(minRate, 0) // the link has slowed, and its queue has dropped them all
		l.set(faults{})
		l.beat(16)
		if stranded := l.sender.Stranded(); len(stranded) > 0 {
			t.Fatalf("%d messages are stranded", len(stranded))
		}
		l.delay(2)
	})
}

func TestOnlyAPathThatLosesRestsEverLonger(t *testing.T) {
	for _, stalls := range []bool{true, false} {
		onLink(t, func(t *testing.T, l *link) {
			outages := 0
			for ; outages < 5; outages++ {
				if stalls {
					l.mu.Lock()
					l.freeAt = time.Now().Add(1500 * time.Millisecond)
					l.mu.Unlock()
				} else {
					l.set(faults{drop: func(packet []byte) bool { return len(packet) > 500 }})
				}
				if !l.send(5000) {
					break
				}
				l.beat(20)
				if len(l.sender.Stranded()) != 1 {
					t.Fatal("the path did not go down")
				}
			}
			if stalls != (outages == 5) {
				t.Errorf("stalls: %v, and the path was tried %d times", stalls, outages)
			}
		})
	}
}

func TestSilentReceiverPinsLittle(t *testing.T) {
	onLink(t, func(t *testing.T, l *link) {
		l.set(faults{loss: 1})
		for taken := 0; l.send(MaxMessage); taken += MaxMessage {
			if taken > maxPendingBytes {
				t.Fatalf("%d bytes were taken", taken)
			}
		}
		for range 2 * maxFlights {
			l.sender.SendLoose(nil)
		}
		if len(l.sender.flights) > maxFlights {
			t.Errorf("%d packets are remembered", len(l.sender.flights))
		}
	})
}

func TestAnyShardsRestoreTheMessage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		message := make([]byte, rapid.IntRange(1, 12*maxShard).Draw(t, "length"))
		seed := rand.NewChaCha8([32]byte{rapid.Byte().Draw(t, "seed")})
		_, _ = seed.Read(message)
		o := &outgoing{id: 1, message: message}
		o.count, o.size = cut(len(message))
		receiver := reassembly.NewReceiver(func([]byte) {})
		var got []byte
		for _, index := range rapid.SliceOfNDistinct(rapid.Byte(), o.count, o.count, rapid.ID).Draw(t, "shards") {
			o.next = index
			packet, _ := o.appendShard([]byte{typeShard, 0, 0, 0, 1})
			got, _ = receiver.Receive(packet)
		}
		if !bytes.Equal(got, message) {
			t.Fatal("the message differs")
		}
	})
}
