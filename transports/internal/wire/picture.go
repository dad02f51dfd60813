// Package wire encodes a feed's updates as the built-in viewer's picture messages, which may arrive in any order.
package wire

import (
	"encoding/binary"
	"image"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/rfb"
)

const (
	TypePicture = 0x01
	TypePainted = 0x02
)

// The operations of a picture message that paint no patch. The others have the code of their picture.Kind.
const (
	opSize   = 1
	opCursor = 7
	opKeep   = 8
	opRecall = 9
	opForget = 10
	opDefine = 11
	opShelve = 13
)

type encoder struct{}

func (encoder) Marshal(ops []picture.Op) []byte {
	size := 0
	for i := range ops {
		size += ops[i].Cost()
	}
	out := make([]byte, 0, size)
	for _, op := range ops {
		switch out = appendRect(out, byte(op.Kind), op.Rect); op.Kind {
		case picture.Copy:
			out = appendPoint(out, op.From)
		case picture.Unshelve:
			out = append(appendPoint(out, op.From), byte(op.Shelf))
		case picture.Video:
			out = binary.BigEndian.AppendUint16(out, uint16(len(op.Parts)))
			for _, part := range op.Parts {
				out = appendPoint(appendPoint(out, part.Min), part.Size())
			}
			out = appendData(out, op.Data)
		case picture.Fill:
			out = appendColours(out, op.Palette)
		case picture.Indexed:
			out = appendData(appendColours(append(out, byte(len(op.Palette)-1)), op.Palette), op.Data)
		case picture.Text:
			out = appendData(binary.BigEndian.AppendUint32(out, op.Text.Generation()), op.Data)
		default:
			out = appendData(out, op.Data)
		}
	}
	return out
}

func appendPoint(out []byte, p image.Point) []byte {
	return binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(out, uint16(p.X)), uint16(p.Y))
}

func appendRect(out []byte, op byte, r image.Rectangle) []byte {
	return appendPoint(appendPoint(append(out, op), r.Min), r.Size())
}

func appendColours(out []byte, colours []uint32) []byte {
	return rfb.NativeFormat().AppendTightPixels(out, colours)
}

func appendData(out, data []byte) []byte {
	return append(binary.BigEndian.AppendUint32(out, uint32(len(data))), data...)
}

func appendCursor(out []byte, c *rfb.Cursor) []byte {
	out = appendPoint(append(out, opCursor), c.Hotspot)
	if c.Image == nil || c.Image.Rect.Empty() {
		return appendPoint(out, image.Point{})
	}
	bounds := c.Image.Rect
	out = appendPoint(out, bounds.Size())
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		out = append(out, c.Image.Pix[c.Image.PixOffset(bounds.Min.X, y):][:4*bounds.Dx()]...)
	}
	return out
}
