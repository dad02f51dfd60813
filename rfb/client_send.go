package rfb

import (
	"image"
	"math"
)

// shortMessage holds any message of fixed size, on the stack.
type shortMessage [24]byte

func (m *shortMessage) begin(kind MessageType) []byte { return append(m[:0], byte(kind)) }

// appendSetPixelFormat encodes §7.5.1.
func appendSetPixelFormat(dst []byte, f PixelFormat) []byte {
	return appendPixelFormat(append(dst, byte(MessageSetPixelFormat), 0, 0, 0), f)
}

// appendSetEncodings encodes §7.5.2.
func appendSetEncodings(dst []byte, encodings []Encoding) []byte {
	dst = appendU16(append(dst, byte(MessageSetEncodings), 0), len(encodings))
	for _, e := range encodings {
		dst = appendU32(dst, uint32(e))
	}
	return dst
}

// RequestUpdate asks for the pixels of r, §7.5.3: all of them now, or, if
// incremental, those that change, once some do.
func (c *Client) RequestUpdate(r image.Rectangle, incremental bool) error {
	var m shortMessage
	return c.out.send(appendRect(appendFlag(m.begin(MessageUpdateRequest), incremental), r))
}

// SendKey presses or releases a key, §7.5.4.
func (c *Client) SendKey(keysym uint32, down bool) error {
	var m shortMessage
	return c.out.send(appendU32(append(appendFlag(m.begin(MessageKey), down), 0, 0), keysym))
}

// SendPointer moves the pointer and sets its buttons, §7.5.5. From bit 0 they
// are left, middle, right, and the wheel's up, down, left and right.
func (c *Client) SendPointer(at image.Point, buttons uint8) error {
	var m shortMessage
	at = image.Pt(min(max(at.X, 0), math.MaxUint16), min(max(at.Y, 0), math.MaxUint16))
	return c.out.send(appendPoint(append(m.begin(MessagePointer), buttons), at))
}

// SetContinuousUpdates has the server send changes within r unasked, or stop.
// The area does not grow with the screen. Call it only after a
// [ContinuousUpdatesEnded] has shown that the server knows the message.
func (c *Client) SetContinuousUpdates(on bool, r image.Rectangle) error {
	var m shortMessage
	return c.out.send(appendRect(appendFlag(m.begin(MessageContinuousUpdates), on), r))
}

// SendFence asks the server to echo payload, at most 64 bytes, once it has
// handled everything sent before. Call it only after a [Fence] has shown that
// the server knows the message.
func (c *Client) SendFence(payload []byte) error {
	if len(payload) > maxFencePayload {
		return named(tooLarge("a fence payload", int64(len(payload)), maxFencePayload))
	}
	var buf [fenceHeaderSize + maxFencePayload]byte
	return c.out.send(AppendFence(buf[:0], FenceRequest|FenceBlockBefore, payload))
}

// RequestSize asks the server to resize its screen. The answer comes in an
// [Update], which must be requested like any other. RequestSize fails with
// [ErrUnsupported] until the server has used [EncodingExtendedDesktopSize], as
// it does for the first non-incremental request.
func (c *Client) RequestSize(size image.Point) error {
	if err := checkScreen(size); err != nil {
		return named(err)
	}
	id := c.screenID.Load()
	if id == nil {
		return named(unsupported("resizing this server's screen"))
	}
	var m shortMessage
	message := appendPoint(append(m.begin(MessageSetDesktopSize), 0), size)
	return c.out.send(appendMonitor(append(message, 1, 0), *id, size))
}
