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
	return s.finish(picture.SpellRFB(ops, s.format))
}

// finish ends an update with the fence whose answer acknowledges it.
func (s spelling) finish(update []byte) []byte {
	if !s.fenced {
		return update
	}
	return rfb.AppendFence(update, rfb.FenceRequest|rfb.FenceBlockBefore, nil)
}
