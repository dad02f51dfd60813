package rfb

import "slices"

// Fence is a marker in the stream that the other side echoes. From
// [Client.Receive] it is a reply, or a request that has already been answered;
// a server's first request is how it announces that it supports fences.
type Fence struct {
	Flags   uint32
	Payload []byte // at most 64 bytes
}

// The flags of a [Fence]. A reply keeps those of the first two that its sender honoured.
const (
	FenceBlockBefore = 1 << 0  // finish everything earlier, then reply
	FenceBlockAfter  = 1 << 1  // handle nothing later until replying
	FenceRequest     = 1 << 31 // a request, not a reply
)

const fenceHeaderSize = 9

// AppendFence appends a Fence message, which is the same in both directions.
// The payload must not exceed 64 bytes.
func AppendFence(dst []byte, flags uint32, payload []byte) []byte {
	dst = appendU32(append(dst, serverFence, 0, 0, 0), flags)
	return append(append(dst, byte(len(payload))), payload...)
}

// fence reads a Fence message after its type, into buf if the payload fits.
func (r *reader) fence(buf []byte) Fence {
	r.skip(3)
	flags, n := r.u32(), int(r.u8())
	if n > maxFencePayload {
		r.fail(tooLarge("a fence payload", int64(n), maxFencePayload))
		return Fence{}
	}
	return Fence{Flags: flags, Payload: r.fill(slices.Grow(buf[:0], n)[:n])}
}
