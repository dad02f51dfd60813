package rfb

import (
	"fmt"
	"io"
	"slices"
)

// version is the minor number of protocol 3.x.
type version int

const (
	version33 version = 3
	version37 version = 7
	version38 version = 8
)

// Security types, §7.2, and the results of §7.1.3.
const (
	securityInvalid = 0
	securityNone    = 1
	securityVNC     = 2

	securityOK     = 0
	securityFailed = 1
)

// handshake is either side of §7.1 to §7.3. Failed writes stick like failed reads.
type handshake struct {
	*reader
	out     io.Writer
	version version
}

func (h *handshake) write(b []byte) {
	if h.err == nil {
		_, err := h.out.Write(b)
		h.fail(err)
	}
}

func (h *handshake) result() error {
	if h.err != nil {
		return fmt.Errorf("rfb: handshake: %w", h.err)
	}
	return nil
}

func (h *handshake) writeVersion(v version) {
	h.write(fmt.Appendf(nil, "RFB 003.%03d\n", v))
}

// readVersion reads ProtocolVersion, §7.1.1, and settles on the highest version
// that both sides know. It gives up at the first wrong byte, since a peer that
// speaks something else may never send twelve.
func (h *handshake) readVersion() {
	var seen []byte
	for _, want := range []byte("RFB ###.###\n") {
		b := h.u8()
		seen = append(seen, b)
		if digit := '0' <= b && b <= '9'; want == '#' && !digit || want != '#' && b != want {
			more, _ := h.buf.Peek(min(h.buf.Buffered(), 12-len(seen)))
			h.fail(fmt.Errorf("%w: it began with %q", ErrNotRFB, append(seen, more...)))
			return
		}
	}
	switch number := string(seen[4:11]); {
	case number >= "003.008":
		h.version = version38
	case number == "003.007":
		h.version = version37
	case number >= "003.000":
		h.version = version33
	default:
		h.fail(unsupported("protocol version %s", number))
	}
}

// asClient runs the client's side up to ClientInit.
func (h *handshake) asClient(password string) {
	h.readVersion()
	h.writeVersion(h.version)
	security := h.chooseSecurity(password)
	if security == securityVNC {
		h.write(answerChallenge(h.fill(make([]byte, challengeSize)), password))
	}
	if security == securityVNC || h.version == version38 {
		h.readSecurityResult(security)
	}
	h.write([]byte{1}) // ClientInit, §7.3.1: share the desktop
}

// chooseSecurity is the client's side of §7.1.2.
func (h *handshake) chooseSecurity(password string) (security uint32) {
	offered := h.readSecurityTypes()
	switch {
	case len(offered) == 0:
		h.fail(fmt.Errorf("%w: %q", ErrRefused, h.text("a refusal")))
	case slices.Contains(offered, securityNone):
		security = securityNone
	case !slices.Contains(offered, securityVNC):
		h.fail(fmt.Errorf("security types %v are %w: only None (1) and VNC password (2) are", offered, ErrUnsupported))
	case password == "":
		h.fail(ErrNeedPassword)
	default:
		security = securityVNC
	}
	if h.version != version33 {
		h.write([]byte{byte(security)})
	}
	return security
}

func (h *handshake) readSecurityTypes() (offered []uint32) {
	if h.version == version33 { // the server alone decides, §A.1
		if security := h.u32(); security != securityInvalid {
			offered = append(offered, security)
		}
		return offered
	}
	for range h.u8() {
		offered = append(offered, uint32(h.u8()))
	}
	return offered
}

// readSecurityResult reads SecurityResult, §7.1.3.
func (h *handshake) readSecurityResult(security uint32) {
	if h.u32() == securityOK {
		return
	}
	cause := ErrRefused
	if security == securityVNC {
		cause = ErrWrongPassword
	}
	if h.version == version38 {
		if reason := h.text("a refusal"); h.err == nil {
			cause = fmt.Errorf("%w: the server says %q", cause, reason)
		}
	}
	h.err = cause // even if the server hung up before giving its reason
}

// asServer runs the server's side up to ClientInit, offering security None.
func (h *handshake) asServer() {
	h.writeVersion(version38)
	h.readVersion()
	if h.version == version33 {
		h.write(appendU32(nil, securityNone))
	} else {
		h.offerSecurity()
	}
	h.skip(1) // ClientInit, §7.3.1: no viewer may ask for the others to be dropped
}

// offerSecurity is the server's side of §7.1.2 and §7.1.3.
func (h *handshake) offerSecurity() {
	h.write([]byte{1, securityNone})
	chosen := h.u8()
	result := appendU32(nil, securityOK)
	if chosen != securityNone {
		result = appendText(appendU32(nil, securityFailed), "only security type None is offered")
	}
	if h.version == version38 {
		h.write(result)
	}
	if chosen != securityNone {
		h.fail(unsupported("security type %d", chosen))
	}
}
