package stock

import (
	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/rfb"
)

// A spelling writes a patch as one FramebufferUpdate. Fences are answered in order and so need no
// payload, which lets every viewer be sent the very same bytes.
type spelling struct {
	format rfb.PixelFormat
	fenced bool
}

func (s spelling) Spell(ops []picture.Op) []byte {
	size := 16
	for i := range ops {
		size += ops[i].Cost() + len(ops[i].Palette) + 4
	}
	out := rfb.AppendUpdateHeader(make([]byte, 0, size), len(ops))
	for stream, op := range ops {
		switch op.Kind {
		case picture.Copy:
			out = rfb.AppendCopyRect(out, op.Rect, op.From)
		case picture.Fill:
			out = rfb.AppendTightFill(out, op.Rect, s.format, op.Palette[0])
		case picture.Indexed:
			out = rfb.AppendTightPalette(out, op.Rect, s.format, stream, op.Palette, op.Data)
		case picture.Direct:
			out = rfb.AppendTightPixels(out, op.Rect, s.format, stream, op.Data)
		case picture.JPEG:
			out = rfb.AppendTightJPEG(out, op.Rect, op.Data)
		default:
			out = rfb.AppendRaw(out, op.Rect, op.Data)
		}
	}
	return s.finish(out)
}

// finish ends an update with the fence whose answer acknowledges it.
func (s spelling) finish(update []byte) []byte {
	if !s.fenced {
		return update
	}
	return rfb.AppendFence(update, rfb.FenceRequest|rfb.FenceBlockBefore, nil)
}
