package playback

import (
	"encoding/binary"
	"image"

	"github.com/screenrelay/screenrelay/rfb"
)

const updateHeader, rectHeader = 4, 12 // bytes, RFC 6143 §7.6.1

// A rect is one rectangle of an update, undecoded.
type rect struct {
	area     image.Rectangle
	encoding rfb.Encoding
	bytes    []byte // with its header
}

// source is where a CopyRect takes its pixels.
func (r rect) source() image.Point { return pointAt(r.bytes[rectHeader:]) }

func pointAt(b []byte) image.Point {
	return image.Pt(int(binary.BigEndian.Uint16(b)), int(binary.BigEndian.Uint16(b[2:])))
}

// rectsOf appends a block's rectangles to list. ok says that the block is whole updates, and that each rectangle can be
// decoded without those before it, as in all that this program writes as Tight.
func rectsOf(list []rect, data []byte) (_ []rect, ok bool) {
	for len(data) > 0 {
		if len(data) < updateHeader || data[0] != 0 {
			return list, false
		}
		count := binary.BigEndian.Uint16(data[2:])
		for data = data[updateHeader:]; count > 0; count-- {
			if len(data) < rectHeader {
				return list, false
			}
			corner := pointAt(data)
			r := rect{area: image.Rectangle{corner, corner.Add(pointAt(data[4:]))}, encoding: rfb.Encoding(binary.BigEndian.Uint32(data[8:]))}
			size, known := r.bodySize(data[rectHeader:])
			if size += rectHeader; !known || size > len(data) {
				return list, false
			}
			r.bytes, data = data[:size], data[size:]
			list = append(list, r)
		}
	}
	return list, true
}

func (r rect) bodySize(body []byte) (size int, known bool) {
	switch r.encoding {
	case rfb.EncodingDesktopSize:
		return 0, true
	case rfb.EncodingCopyRect:
		return 4, true
	case rfb.EncodingRaw:
		return 4 * r.area.Dx() * r.area.Dy(), true
	case rfb.EncodingTight:
		return tightSize(body, r.area.Size())
	}
	return 0, false
}

// tightSize measures a Tight rectangle, unless it continues a zlib stream. rfb/tight.go explains the format.
func tightSize(body []byte, size image.Point) (n int, known bool) {
	const fill, jpeg, hasFilter, palette, minCompressed = 0x80, 0x90, 0x40, 1, 12
	next := func() (b int) { // past the end, n says so
		if n++; n <= len(body) {
			b = int(body[n-1])
		}
		return b
	}
	control := next()
	switch kind := control & 0xF0; {
	case kind == fill:
		return n + 3, true
	case kind < fill:
		plain := 3 * size.X * size.Y
		if control&hasFilter != 0 && next() == palette {
			colours := next() + 1
			if n, plain = n+3*colours, size.X*size.Y; colours == 2 {
				plain = (size.X + 7) / 8 * size.Y
			}
		}
		if plain < minCompressed {
			return n + plain, true
		}
		if stream := control >> 4 & 3; control>>stream&1 == 0 {
			return 0, false
		}
	case kind != jpeg:
		return 0, false
	}
	length := next()
	if length >= 0x80 {
		if length = length&0x7F | next()<<7; length >= 0x4000 {
			length = length&0x3FFF | next()<<14
		}
	}
	return n + length, true
}
