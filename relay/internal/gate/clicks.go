package gate

import (
	"context"
	"slices"

	"github.com/screenrelay/screenrelay/relay/internal/keymap"
)

// clicks keeps keys behind the clicks before them. A window manager holds a click back until it has looked at it,
// while keys pass, so a password would begin in the field that had the focus before.
type clicks struct {
	pending uint8 // buttons released, which applications may not know yet
}

func (c *clicks) note(before, after uint8) { c.pending = (c.pending | before) &^ after }

// beforeTyping fails once for a click that does not arrive. After that the keyboard may be all that still works.
func (c *clicks) beforeTyping(ty *typist, t turn) error {
	err := c.await(ty, t)
	if t.Err() == nil {
		c.pending = 0
	}
	return err
}

// beforeLifting keeps a modifier down for the clicks made under it. Any other key would repeat meanwhile.
func (c *clicks) beforeLifting(ty *typist, t turn, strokes []keymap.Stroke) {
	if slices.ContainsFunc(strokes, keymap.Stroke.IsModifier) {
		_ = c.await(ty, t) // the key must come up regardless, and the next press reports the failure
	}
}

func (c *clicks) await(ty *typist, t turn) error {
	if c.pending == 0 {
		return nil
	}
	err := ty.askDisplay(t, "its window manager has not let a click through", func(ctx context.Context, d *keymap.Display) error {
		return d.AwaitRelease(ctx, c.pending)
	})
	if err == nil {
		c.pending = 0 // delivered, or there is no telling, as for any VNC client
	}
	return err
}
