package keymap

import (
	"context"
	"fmt"
	"image"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/screenrelay/screenrelay/internal/wait"
)

const releasePoll = time.Millisecond

// reportedButtons are the five that the core protocol knows.
const reportedButtons = 0b11111

// Pointer returns where the pointer is, and the buttons that are down as an RFB mask.
func (d *Display) Pointer(ctx context.Context) (at image.Point, buttons uint8, err error) {
	defer d.closeAtEndOf(ctx)()
	reply, err := xproto.QueryPointer(d.x, d.root).Reply()
	if err != nil {
		return image.Point{}, 0, fmt.Errorf("finding the pointer: %w", err)
	}
	return image.Pt(int(reply.RootX), int(reply.RootY)), uint8(reply.Mask/xproto.KeyButMaskButton1) & reportedButtons, nil
}

// AwaitRelease returns once applications have been told that the buttons, an RFB mask, are up.
// The X server must already have received their release. While a window manager holds a click back,
// the server reports the state from before that release.
func (d *Display) AwaitRelease(ctx context.Context, buttons uint8) error {
	for {
		if _, held, err := d.Pointer(ctx); err != nil || held&buttons == 0 {
			return err
		}
		if err := wait.For(ctx, releasePoll); err != nil {
			return err
		}
	}
}
