package keymap

import (
	"context"
	"fmt"
	"image"
	"time"

	"github.com/jezek/xgb/xproto"
)

const releasePoll = time.Millisecond

// Pointer returns where the pointer is.
func (d *Display) Pointer(ctx context.Context) (image.Point, error) {
	defer d.closeAtEndOf(ctx)()
	reply, err := xproto.QueryPointer(d.x, d.root).Reply()
	if err != nil {
		return image.Point{}, fmt.Errorf("finding the pointer: %w", err)
	}
	return image.Pt(int(reply.RootX), int(reply.RootY)), nil
}

// AwaitRelease returns once applications have been told that the buttons, an RFB mask, are up.
// The X server must already have received their release. While a window manager holds a click back,
// the server reports the state from before that release.
func (d *Display) AwaitRelease(ctx context.Context, buttons uint8) error {
	defer d.closeAtEndOf(ctx)()
	const reported = 0b11111 // the core protocol knows five buttons
	mask := uint16(buttons&reported) * xproto.KeyButMaskButton1
	for {
		reply, err := xproto.QueryPointer(d.x, d.root).Reply()
		if err != nil {
			return fmt.Errorf("reading the pointer's buttons: %w", err)
		}
		if reply.Mask&mask == 0 {
			return nil
		}
		if err := sleep(ctx, releasePoll); err != nil {
			return err
		}
	}
}
