package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/echo"
	"github.com/screenrelay/screenrelay/relay/internal/keymap"
)

// wheel is the buttons of an RFB mask that are not for clicking.
const wheel = 0b1111000

// manner is how long keys wait behind input that may move the focus. Applications move it some time after that
// input: Chromium first offers Ctrl+L to the page, and goes on giving the page keys until it has declined.
type manner struct {
	shortcut, click time.Duration // for the screen to react; a Tab and a paste count as clicks
	rest            time.Duration // for it to be still after a click
}

var (
	botManner = manner{shortcut: 1500 * time.Millisecond, click: 500 * time.Millisecond, rest: 100 * time.Millisecond}
	// A person's next key mostly comes later than this anyway.
	humanManner = manner{shortcut: 750 * time.Millisecond, click: 250 * time.Millisecond, rest: 50 * time.Millisecond}
)

// shortcutRest is the rest after a shortcut, for all. In a shorter one, the late echo of an earlier key or a frame
// of an animation could pass for its effect.
const shortcutRest = 300 * time.Millisecond

// pacer keeps input from running ahead of the application that reads it. All of the bot's is paced, and a person's
// text. A person's keys wait only behind what may move the focus, and their pointer only for its turn.
type pacer struct {
	echo      *echo.Watcher
	chord     uint32      // the keysym of the last key, if it may move the focus
	switching bool        // Alt+Tab or the like is under way
	botActed  atomic.Bool // since input last landed
	clicked   bool        // the bot's present action has pressed a button
}

func (ty *typist) manner(j job) manner {
	if j.hand == ty.gate.bot {
		return botManner
	}
	return humanManner
}

func movesFocus(g keymap.Gesture) bool {
	// A terminal fetches a paste in the background, and lets keys overtake it.
	return g == keymap.Shortcut || g == keymap.Tabbing || g == keymap.Pasting
}

// beforeKey returns when a key may be pressed.
func (ty *typist) beforeKey(t turn, j job, g keymap.Gesture) error {
	switch p := &ty.pacer; {
	case g == keymap.Modifying:
	case j.hand != ty.gate.bot:
		if j.input.Keysym != p.chord || !movesFocus(g) { // a repeat need not wait for itself
			return ty.awaitBarrier(t)
		}
	case movesFocus(g) || p.echo.Room() == 0: // the first, or the echo of earlier keys would pass for its effect
		return ty.awaitConsumed(t)
	}
	return nil
}

// beforeText returns when a piece of text may be typed, and how many characters it may have.
func (ty *typist) beforeText(t turn, text string, paced bool) (room int, err error) {
	if !paced {
		return 1, ty.awaitBarrier(t)
	}
	if strings.HasPrefix(text, "\t") || ty.pacer.echo.Room() == 0 {
		err = ty.awaitConsumed(t)
	}
	return max(ty.pacer.echo.Room(), 1), err
}

// beforeButton returns when a button may be pressed. The clicks of a double click cannot wait for each other.
func (ty *typist) beforeButton(t turn, j job) error {
	if j.hand != ty.gate.bot || ty.pacer.clicked {
		return nil
	}
	ty.pacer.clicked = true
	if err := ty.awaitConsumed(t); err != nil {
		return err
	}
	return ty.refreshFor(t, j)
}

// awaitBarrier returns once keys can no longer overtake a change of focus or a paste.
func (ty *typist) awaitBarrier(t turn) error {
	if !ty.pacer.echo.Barred() {
		return nil
	}
	return until(t, ty.pacer.echo.Consumed())
}

// awaitConsumed returns once more input may follow all that was sent. The application is asked too, since the
// picture cannot tell one that has stopped from one that echoes nothing.
func (ty *typist) awaitConsumed(t turn) error {
	consumed := ty.pacer.echo.Consumed()
	select {
	case <-consumed:
		return nil
	default:
	}
	if err := ty.askDisplay(t, "the focused application is not reading its input", ty.pacer.askApplication); err != nil {
		return err
	}
	return until(t, consumed)
}

// awaitLanded returns once nothing that was sent can still take effect, as far as anyone can tell, or the turn ends.
// It runs beside the typist, on a display of its own.
func (ty *typist) awaitLanded(t turn) {
	if t.upstream == nil {
		return
	}
	landed := ty.pacer.echo.Landed()
	if ty.pacer.botActed.Load() {
		ctx, cancel := context.WithTimeout(t, displayPatience)
		defer cancel()
		if display, err := ty.gate.cfg.OpenDisplay(ctx); err == nil {
			_ = ty.pacer.askApplication(t, display) // failing that, the picture must do
			display.Close()
		}
	}
	if until(t, landed) == nil && t.Err() == nil {
		ty.pacer.botActed.Store(false)
	}
}

func (p *pacer) askApplication(ctx context.Context, d *keymap.Display) error {
	handled, err := d.AwaitApplication(ctx)
	if handled && err == nil {
		p.echo.Vouch()
	}
	return err
}

func until(t turn, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-t.Done():
		return context.Cause(t)
	}
}

// refreshFor brings the frame up to date before the bot's input, since a screen that nobody watches is seldom read.
func (ty *typist) refreshFor(t turn, j job) error {
	if j.hand != ty.gate.bot || ty.pacer.echo.Watching() {
		return nil
	}
	ctx, cancel := context.WithTimeout(t, confirmPatience)
	defer cancel()
	if err := t.upstream.Refresh(ctx); err != nil {
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	return nil
}

// expectKeys has the screen watched for the effect of strokes that are about to be sent.
func (ty *typist) expectKeys(t turn, j job, strokes []keymap.Stroke, g keymap.Gesture, paced bool) {
	if g == keymap.Modifying {
		return
	}
	p, m := &ty.pacer, ty.manner(j)
	p.chord, p.switching = 0, p.switching || g == keymap.Shortcut && slices.ContainsFunc(strokes, keymap.Stroke.IsTab)
	in := echo.Input{Barrier: g == keymap.Entering}
	switch {
	case g == keymap.Shortcut:
		p.chord, in = j.input.Keysym, echo.Input{Barrier: true, Elsewhere: true, Patience: m.shortcut, Rest: shortcutRest}
	case movesFocus(g):
		p.chord, in = j.input.Keysym, echo.Input{Barrier: true, Patience: m.click, Rest: m.rest}
	case !paced:
		return
	}
	// A person sees for themselves whether a page is busy.
	in.MustShow = j.hand == ty.gate.bot && (j.input.Kind == Text || g == keymap.Typing || g == keymap.Shortcut)
	for _, s := range strokes {
		if s.Types() {
			in.Keys++
		}
	}
	p.echo.Expect(t.upstream, in)
}

func (ty *typist) expectLift(t turn, j job, strokes []keymap.Stroke) {
	if p, m := &ty.pacer, ty.manner(j); p.switching && slices.ContainsFunc(strokes, keymap.Stroke.EndsSwitching) {
		p.chord, p.switching = 0, false
		p.echo.Expect(t.upstream, echo.Input{Keys: 1, Barrier: true, Elsewhere: true, Patience: m.click, Rest: m.rest})
	}
}

// expectButtons is expectKeys for the pointer. The focus may move as a button goes down, or as it comes up.
func (ty *typist) expectButtons(t turn, j job) {
	changed := j.input.Buttons ^ j.hand.buttons
	if j.hand != ty.gate.bot {
		changed &^= wheel
	}
	if changed == 0 {
		return
	}
	m := ty.manner(j)
	in := echo.Input{Barrier: true, Elsewhere: true, Patience: m.click, Rest: m.rest}
	if changed&j.input.Buttons != 0 {
		in.Keys = 1
	}
	ty.pacer.chord = 0
	ty.pacer.echo.Expect(t.upstream, in)
}
