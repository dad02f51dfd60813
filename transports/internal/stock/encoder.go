package stock

import (
	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/rfb"
)

// An encoder writes a patch as one FramebufferUpdate. RFB fences are answered in order and so need no payload, which lets every
// viewer be sent the same bytes.
type encoder struct {
	format rfb.PixelFormat
	fenced bool
}

func (e encoder) Marshal(ops []picture.Op) []byte {
	return e.finish(picture.MarshalRFB(ops, e.format))
}

// finish ends an update with the fence whose answer acknowledges it.
func (e encoder) finish(update []byte) []byte {
	if !e.fenced {
		return update
	}
	return rfb.AppendFence(update, rfb.FenceRequest|rfb.FenceBlockBefore, nil)
}
