package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/keymap"
)

// silentDisplayRest is how long keys do without a display that took all its time and did not open.
const silentDisplayRest = time.Minute

// displayPatience bounds one use of the X display, from dialling it to the focused application's answer.
const displayPatience = 5 * time.Second

var errDisplayStalled = errors.New("the X display or the focused application is not answering")

// askDisplay waits for what the display can tell of the input sent so far. Input can do without a display,
// so it fails only if the turn ends, the screen is unreachable, or await stalls, for which stall is the reason.
func (ty *typist) askDisplay(t turn, stall string, await func(context.Context, *keymap.Display) error) error {
	if time.Now().Before(ty.silentUntil) {
		return nil
	}
	opened := false
	err := ty.withDisplay(t, func(ctx context.Context, d *keymap.Display) error {
		opened = true
		if err := ty.confirm(t); err != nil {
			return err
		}
		return await(ctx, d)
	})
	switch stalled := errors.Is(err, errDisplayStalled); {
	case t.Err() != nil, errors.Is(err, ErrUnreachable):
		return err
	case stalled && opened:
		return fmt.Errorf("%w: %s", ErrUnreachable, stall)
	case stalled:
		ty.silentUntil = time.Now().Add(silentDisplayRest)
	}
	return nil
}

// withDisplay calls use with the X display, which it opens if need be.
func (ty *typist) withDisplay(t turn, use func(context.Context, *keymap.Display) error) (err error) {
	ctx, cancel := context.WithTimeoutCause(t, displayPatience, errDisplayStalled)
	defer cancel()
	if ty.display != nil && ty.display.Lost() {
		ty.closeDisplay()
	}
	if ty.display == nil {
		ty.display, err = ty.gate.cfg.OpenDisplay(ctx)
	}
	if err == nil {
		err = use(ctx, ty.display)
	}
	if ctx.Err() != nil {
		ty.closeDisplay()
		return context.Cause(ctx)
	}
	return err
}

func (ty *typist) closeDisplay() {
	if ty.display != nil {
		ty.display.Close()
		ty.display = nil
	}
}
