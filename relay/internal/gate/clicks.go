package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/keymap"
)

// silentDisplayRest is how long keys do without a display that took all its time and did not open.
const silentDisplayRest = time.Minute

// clicks keeps keys behind the clicks before them. A window manager holds a click back until it has looked at it,
// while keys pass, so a password would begin in the field that had the focus before.
type clicks struct {
	pending    uint8 // buttons released, which applications may not know yet
	blindUntil time.Time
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
	if c.pending == 0 || time.Now().Before(c.blindUntil) {
		return nil
	}
	opened := false
	err := ty.withDisplay(t, func(ctx context.Context, d *keymap.Display) error {
		opened = true
		if err := ty.confirm(t); err != nil {
			return err
		}
		return d.AwaitRelease(ctx, c.pending)
	})
	switch stalled := errors.Is(err, errDisplayStalled); {
	case t.Err() != nil, errors.Is(err, ErrUnreachable):
		return err
	case stalled && opened:
		return fmt.Errorf("%w: its window manager has not let a click through", ErrUnreachable)
	case stalled:
		c.blindUntil = time.Now().Add(silentDisplayRest)
	}
	c.pending = 0 // delivered, or there is no telling, as for any VNC client
	return nil
}
