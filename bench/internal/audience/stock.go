package audience

import (
	"context"
	"image"
	"io"
	"time"

	"github.com/screenrelay/screenrelay/rfb"
	"github.com/screenrelay/screenrelay/transports"
)

var stockEncodings = []rfb.Encoding{
	rfb.EncodingCopyRect, rfb.EncodingTight, rfb.EncodingQuality0 + 6,
	rfb.EncodingExtendedDesktopSize, rfb.EncodingFence, rfb.EncodingContinuousUpdates, rfb.EncodingVMwareCursor,
}

func (v *Viewer) openStock(ctx context.Context) (watch func() error, err error) {
	source, err := transports.ParseSource(v.Address)
	if err != nil {
		return nil, err
	}
	conn, err := source.Dial(ctx)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if v.RFB, err = rfb.NewClient(hearing{conn, v}, rfb.ClientConfig{Encodings: stockEncodings}); err != nil {
		_ = conn.Close()
		return nil, err
	}
	v.hangUp = conn.Close
	return v.watchStock, nil
}

func (v *Viewer) watchStock() error {
	canvas, streaming := lockedCanvas{v}, false
	canvas.Resize(v.RFB.Size())
	screen := func() image.Rectangle { return image.Rectangle{Max: v.RFB.Size()} }
	err := v.RFB.RequestUpdate(screen(), false)
	for err == nil {
		var event rfb.Event
		event, err = v.RFB.Receive(canvas)
		switch event := event.(type) {
		case rfb.ContinuousUpdatesEnded:
			streaming, err = true, v.RFB.SetContinuousUpdates(true, screen())
		case rfb.Update:
			if !streaming {
				err = v.RFB.RequestUpdate(screen(), true)
			} else if event.Resized {
				err = v.RFB.SetContinuousUpdates(true, screen())
			}
		}
	}
	return err
}

// leaveUnread stops reading, and makes the relay write.
func (v *Viewer) leaveUnread() {
	v.mu.Lock()
	v.deaf = true
	v.mu.Unlock()
	for range 2 { // a read that is under way takes the first answer
		_ = v.RFB.SendFence(nil)
		time.Sleep(20 * time.Millisecond)
	}
}

// hearing is a connection that is read no more once its viewer is deaf.
type hearing struct {
	io.ReadWriter
	*Viewer
}

func (h hearing) Read(p []byte) (int, error) {
	h.mu.Lock()
	deaf := h.deaf
	h.mu.Unlock()
	if deaf {
		return 0, io.ErrClosedPipe
	}
	return h.ReadWriter.Read(p)
}

// lockedCanvas draws on a viewer's picture while others may look.
type lockedCanvas struct{ *Viewer }

func (c lockedCanvas) draw(step func()) {
	if !c.Blind {
		c.mu.Lock()
		defer c.mu.Unlock()
		step()
	}
}

func (c lockedCanvas) Resize(size image.Point) { c.draw(func() { c.shown.Resize(size) }) }

func (c lockedCanvas) Paint(r image.Rectangle, pix []uint32) {
	c.draw(func() { c.shown.Paint(r, pix) })
}

func (c lockedCanvas) Fill(r image.Rectangle, colour uint32) {
	c.draw(func() { c.shown.Fill(r, colour) })
}

func (c lockedCanvas) Copy(r image.Rectangle, from image.Point) {
	c.draw(func() { c.shown.Copy(r, from) })
}
