package picture

import (
	"bytes"
	"encoding/binary"
	"time"

	"github.com/screenrelay/screenrelay/rfb"
)

// Between two relays, RFB also carries the picture's age, as docs/protocol.md describes. The edge stamps its fences
// with its clock. The origin reports, on that clock, when the pixels that it has sent so far were the screen's.

// EncodingRelay is the pseudo-encoding by which a client says that it is a relay. It spells "SRly".
const EncodingRelay rfb.Encoding = 0x53524C79

const reportTag = "screenrelay"

// AppendStamp appends the payload of an edge's fence.
func AppendStamp(dst []byte, clock time.Duration) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(clock))
}

// ParseStamp reads what AppendStamp wrote.
func ParseStamp(payload []byte) (clock time.Duration, ok bool) {
	if len(payload) != 8 {
		return 0, false
	}
	return time.Duration(binary.BigEndian.Uint64(payload)), true
}

// NoProof is the time in an origin's first report, which says only that it is a relay.
const NoProof = time.Duration(-1 << 63)

// AppendReport appends a whole message: a fence that asks for no answer.
func AppendReport(dst []byte, provedAt time.Duration) []byte {
	return rfb.AppendFence(dst, 0, AppendStamp([]byte(reportTag), provedAt))
}

// ParseReport returns the time in a fence's payload, if that is a report.
func ParseReport(payload []byte) (provedAt time.Duration, ok bool) {
	stamp, tagged := bytes.CutPrefix(payload, []byte(reportTag))
	if !tagged {
		return 0, false
	}
	return ParseStamp(stamp)
}
