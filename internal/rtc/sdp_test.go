package rtc

import (
	"fmt"
	"strings"
	"testing"
)

func TestOnlyAFewPublicCandidatesAreKept(t *testing.T) {
	offer := "v=0\r\no=- 1 2 IN IP4 127.0.0.1\r\ns=-\r\nt=0 0\r\nm=application 9 UDP/DTLS/SCTP webrtc-datachannel\r\na=candidate:nonsense\r\n"
	addresses := strings.Fields("127.0.0.1 10.1.2.3 169.254.1.1 224.0.0.1 fd00::1 ::ffff:192.168.0.1 name.local" + strings.Repeat(" 203.0.113.7", 20))
	for _, address := range addresses {
		offer += fmt.Sprintf("a=candidate:1 1 udp 1 %s 5000 typ srflx raddr 0.0.0.0 rport 0\r\n", address)
	}
	vetted, err := vet([]byte(offer))
	if err != nil || strings.Count(vetted, "a=candidate") != maxCandidates || strings.Count(vetted, "203.0.113.7") != maxCandidates {
		t.Errorf("got %v and\n%s", err, vetted)
	}
}

func TestServerCredentialsAreTakenOutOfTheURL(t *testing.T) {
	for text, want := range map[string]Server{
		"stun:example.com": {URL: "stun:example.com"},
		"turns:17:ada:p@ss@[2001:db8::1]:443?transport=tcp": {"turns:[2001:db8::1]:443?transport=tcp", "17:ada", "p@ss"},
	} {
		if got, err := ParseServer(text); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}
