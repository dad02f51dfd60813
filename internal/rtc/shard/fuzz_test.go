package shard

import (
	"bytes"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// FuzzAcks is the relay's end: whatever a viewer acknowledges, what the sender holds stays bounded.
func FuzzAcks(f *testing.F) {
	f.Add(slices.Concat(ack{1, 1}.bytes(), ack{4, 0b1011}.bytes(), ack{9, 0x1ff}.bytes(), ack{2, 0}.bytes()))
	f.Add(slices.Concat(ack{1, 1}.bytes(), ack{1<<32 - 1, 1<<64 - 1}.bytes(), []byte{TypeAck}))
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

// FuzzReceiver is the viewer's end. It gets packets with "||" between them.
func FuzzReceiver(f *testing.F) {
	const twoShards = "\x00\x00\x00\x01\x00\x00\x04\x72"
	half := string(make([]byte, 569))
	f.Add([]byte("\x02\x00\x00\x00\x01hello||\x01\x00\x00\x00\x02\x00\x00\x00\x02\x00\x00\x00\x02\x07hi"))
	f.Add([]byte("\x01\x00\x00\x00\x01" + twoShards + "\x01" + half + "||\x01\x00\x00\x00\x09" + twoShards + "\x05" + half))
	f.Fuzz(func(t *testing.T, packets []byte) {
		r := NewReceiver(func([]byte) {})
		for packet := range bytes.SplitSeq(packets, []byte("||")) {
			message, err := r.Receive(bytes.Clone(packet))
			if err != nil {
				return
			}
			if len(message) > len(packets) || len(r.messages) > 2*messageWindow {
				t.Fatalf("%d bytes gave a message of %d, and %d are remembered", len(packets), len(message), len(r.messages))
			}
		}
	})
}
