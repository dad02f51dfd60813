package shard

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig/reassembly"
)

// FuzzAcks is the relay's end: whatever a viewer acknowledges, what the sender holds stays bounded.
func FuzzAcks(f *testing.F) {
	f.Add(slices.Concat(reassembly.Ack(1, 1), reassembly.Ack(4, 0b1011), reassembly.Ack(9, 0x1ff), reassembly.Ack(2, 0)))
	f.Add(slices.Concat(reassembly.Ack(1, 1), reassembly.Ack(1<<32-1, 1<<64-1), []byte{TypeAck}))
	f.Fuzz(func(t *testing.T, acks []byte) {
		synctest.Test(t, func(t *testing.T) {
			s := NewSender(func(packet []byte) {
				if len(packet) > MaxPacket {
					t.Errorf("a packet of %d bytes", len(packet))
				}
			}, func() {})
			defer s.Close()
			s.Expect(1e6, 0)
			s.SendLoose(nil)
			for packet := range slices.Chunk(acks, ackSize) {
				if _, err := s.Acknowledge(packet); err != nil {
					return
				}
				s.Send([]byte{1}, make([]byte, 3000), true)
				time.Sleep(20 * time.Millisecond)
				if _, loss := s.Status(); !(0 <= loss && loss <= 1) {
					t.Fatalf("the loss is %v", loss)
				}
			}
			s.mu.Lock()
			defer s.mu.Unlock()
			if len(s.flights) > maxFlights {
				t.Errorf("%d packets are in flight", len(s.flights))
			}
		})
	})
}
