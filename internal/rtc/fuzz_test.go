package rtc

import (
	"net/netip"
	"strings"
	"testing"
)

// FuzzOffer only vets offers. It opens no peer, so no address in one is ever contacted.
func FuzzOffer(f *testing.F) {
	const head = "v=0\r\no=- 1 2 IN IP4 127.0.0.1\r\ns=-\r\nt=0 0\r\n"
	const media = "m=application 9 UDP/DTLS/SCTP webrtc-datachannel\r\n"
	const private = "a=candidate:1 1 udp 1 10.1.2.3 5000 typ srflx raddr 0.0.0.0 rport 0\r\n"
	f.Add([]byte(head + media + private + "a=candidate:1 1 udp 1 203.0.113.7 5000 typ srflx raddr 0.0.0.0 rport 0\r\n"))
	f.Add([]byte(head + media + "a=ice-ufrag:abcd\r\na=candidate:1 1 tcp 1 203.0.113.7 9 typ host tcptype active\r\n"))
	f.Fuzz(func(t *testing.T, offer []byte) {
		vetted, err := vet(offer)
		if err != nil {
			return
		}
		_, section, _ := strings.Cut(vetted, "\r\nm=") // candidates count only in the media section
		kept := strings.Split(section, "\na=candidate:")[1:]
		if len(kept) > maxCandidates {
			t.Errorf("%d candidates were kept", len(kept))
		}
		for _, candidate := range kept {
			fields := strings.Split(candidate, " ")
			if ip, err := netip.ParseAddr(strings.Split(fields[4], "%")[0]); err != nil || ip.IsPrivate() || !ip.IsGlobalUnicast() {
				t.Errorf("kept %q", candidate)
			}
		}
	})
}
