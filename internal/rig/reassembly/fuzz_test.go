package reassembly

import (
	"bytes"
	"testing"
)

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
