package rtc

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"

	"github.com/pion/ice/v4"
	"github.com/pion/sdp/v3"
)

const (
	// maxOffer is several times what a browser writes.
	maxOffer      = 8 << 10
	maxCandidates = 8
)

// vet refuses all but an offer of a data channel. It keeps only a few candidates, and only public ones, so that a
// viewer cannot aim the relay's checks at its private network. Other addresses are learnt from their own checks.
func vet(offer []byte) (string, error) {
	if len(offer) > maxOffer {
		return "", fmt.Errorf("the offer of %d bytes is over the limit of %d", len(offer), maxOffer)
	}
	var parsed sdp.SessionDescription
	if parsed.Unmarshal(offer) != nil {
		return "", errors.New("the offer is not SDP")
	}
	if len(parsed.MediaDescriptions) != 1 || parsed.MediaDescriptions[0].MediaName.Media != "application" {
		return "", errors.New("the offer must be for a data channel and nothing else")
	}
	kept := 0
	dropCandidates(parsed.MediaDescriptions[0], func(c ice.Candidate) bool {
		ip, err := netip.ParseAddr(c.Address())
		if err != nil || !ip.IsGlobalUnicast() || ip.IsPrivate() || c.Type() == ice.CandidateTypeHost {
			return true
		}
		kept++
		return kept > maxCandidates
	})
	vetted, err := parsed.Marshal()
	return string(vetted), err
}

// dropCandidates drops the malformed ones too.
func dropCandidates(media *sdp.MediaDescription, drop func(ice.Candidate) bool) {
	media.Attributes = slices.DeleteFunc(media.Attributes, func(a sdp.Attribute) bool {
		if !a.IsICECandidate() {
			return false
		}
		candidate, err := ice.UnmarshalCandidate(a.Value)
		return err != nil || drop(candidate)
	})
}

// advertise puts the public addresses in place of an answer's own.
func (e *Endpoint) advertise(answer string) (string, error) {
	var parsed sdp.SessionDescription
	if err := parsed.UnmarshalString(answer); err != nil {
		return "", err
	}
	media := parsed.MediaDescriptions[0]
	dropCandidates(media, func(c ice.Candidate) bool { return c.Type() == ice.CandidateTypeHost })
	udpPort, tcpPort := e.udp.LocalAddr().(*net.UDPAddr).Port, e.tcp.LocalAddr().(*net.TCPAddr).Port
	for i, public := range e.public {
		// The priorities are pion's own for host candidates.
		ip, port := public.Addr(), int(public.Port())
		media.Attributes = slices.Insert(media.Attributes, 0,
			sdp.NewAttribute("candidate", fmt.Sprintf("u%d 1 udp 2130706431 %s %d typ host", i, ip, cmp.Or(port, udpPort))),
			sdp.NewAttribute("candidate", fmt.Sprintf("t%d 1 tcp 1671430143 %s %d typ host tcptype passive", i, ip, cmp.Or(port, tcpPort))))
	}
	advertised, err := parsed.Marshal()
	return string(advertised), err
}
