package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay/internal/echo"
	"github.com/screenrelay/screenrelay/relay/internal/keymap"
)

// wheel is the buttons of an RFB mask that are not for clicking.
const wheel = 0b1111000

// focusDelays say how long keys wait behind input that may move the focus. Applications move it some time after that input:
// Chromium first offers Ctrl+L to the page, and goes on giving the page keys until it has declined.
type focusDelays struct {
	shortcut, click time.Duration // for the screen to react; a Tab and a paste count as clicks
	rest            time.Duration // for it to be still after a click
}

var (
	botDelays = focusDelays{shortcut: 1500 * time.Millisecond, click: 500 * time.Millisecond, rest: 100 * time.Millisecond}
	// A person's next key mostly comes later than this anyway.
	humanDelays = focusDelays{shortcut: 750 * time.Millisecond, click: 250 * time.Millisecond, rest: 50 * time.Millisecond}
)

// shortcutRest is the rest after a shortcut, for all. In a shorter one, the late echo of an earlier key or a frame
// of an animation could pass for its effect.
const shortcutRest = 300 * time.Millisecond

// pacer keeps input from running ahead of the application that reads it. It paces all of the bot's input, and a person's text. A
// person's keys wait only behind input that may move the focus, and their pointer is not paced.
type pacer struct {
	echo      *echo.Watcher
	chord     uint32      // the keysym of the last key, if it may move the focus
	switching bool        // Alt+Tab or the like is under way
	botActed  atomic.Bool // since input last landed
	clicked   bool        // the bot's present action has pressed a button
}

func (w *writer) focusDelays(j job) focusDelays {
	if j.sender == w.gate.bot {
		return botDelays
	}
	return humanDelays
}

func movesFocus(g keymap.Gesture) bool {
	// A terminal fetches a paste in the background, and lets keys overtake it.
	return g == keymap.Shortcut || g == keymap.Tabbing || g == keymap.Pasting
}

// beforeKey returns when a key may be pressed.
func (w *writer) beforeKey(t turn, j job, g keymap.Gesture) error {
	switch p := &w.pacer; {
	case g == keymap.Modifying:
		if j.sender == w.gate.bot && p.echo.HasBarrier() { // a window switcher would take the next Alt for the last, still held
			return w.awaitConsumed(t)
		}
	case j.sender != w.gate.bot:
		if j.input.Keysym != p.chord || !movesFocus(g) { // a repeat need not wait for itself
			return w.awaitBarrier(t)
		}
	case movesFocus(g) || p.echo.Room() == 0: // or the echo of earlier keys would pass for this one's effect
		return w.awaitConsumed(t)
	}
	return nil
}

// beforeText returns when a chunk of text may be typed, and how many characters it may have.
func (w *writer) beforeText(t turn, text string, paced bool) (room int, err error) {
	if !paced {
		return 1, w.awaitBarrier(t)
	}
	if strings.HasPrefix(text, "\t") || w.pacer.echo.Room() == 0 {
		err = w.awaitConsumed(t)
	}
	if room = max(w.pacer.echo.Room(), 1); t.isGuest() {
		room = min(room, guestChunk)
	}
	return room, err
}

// clickGap gives each click of a double click a time of its own. Chromium takes two in one millisecond for single clicks.
const clickGap = 5 * time.Millisecond

// beforeButton returns when a button may be pressed. The clicks of a double click cannot wait for each other's echo.
func (w *writer) beforeButton(t turn, j job) error {
	if j.sender != w.gate.bot || w.pacer.clicked && j.input.Buttons&wheel != 0 {
		return nil
	}
	if w.pacer.clicked {
		if err := w.confirm(t); err != nil { // the screen stamps a click as it reads it
			return err
		}
		return wait.For(t, clickGap)
	}
	w.pacer.clicked = true
	if err := w.awaitConsumed(t); err != nil {
		return err
	}
	return w.refreshFor(t, j)
}

// awaitBarrier returns once keys can no longer overtake a change of focus or a paste.
func (w *writer) awaitBarrier(t turn) error {
	if !w.pacer.echo.HasBarrier() {
		return nil
	}
	return until(t, w.pacer.echo.Consumed())
}

// awaitConsumed returns once more input may follow all that was sent. The application is asked too, since the
// picture cannot tell one that has stopped from one that echoes nothing.
func (w *writer) awaitConsumed(t turn) error {
	consumed := w.pacer.echo.Consumed()
	select {
	case <-consumed:
		return nil
	default:
	}
	if err := w.askDisplay(t, notReading, w.pacer.askApplication); err != nil {
		return err
	}
	return until(t, consumed)
}

// awaitLanded returns once nothing that was sent can still take effect, as far as anyone can tell, or the turn ends.
// It runs beside the writer.
func (w *writer) awaitLanded(t turn) {
	if t.upstream == nil {
		return
	}
	landed := w.pacer.echo.Landed()
	if w.pacer.botActed.Load() {
		// If the application cannot be asked, the picture must do.
		_ = w.gate.withOwnDisplay(t, func(_ context.Context, d *keymap.Display) error { return w.pacer.askApplication(t, d) })
	}
	if until(t, landed) == nil && t.Err() == nil {
		w.pacer.botActed.Store(false)
	}
}

func (p *pacer) askApplication(ctx context.Context, d *keymap.Display) error {
	handled, err := d.AwaitApplication(ctx)
	if handled && err == nil {
		p.echo.Confirm()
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
func (w *writer) refreshFor(t turn, j job) error {
	if j.sender != w.gate.bot || w.pacer.echo.Watching() {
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
func (w *writer) expectKeys(t turn, j job, strokes []keymap.Stroke, g keymap.Gesture, paced bool) {
	if g == keymap.Modifying {
		return
	}
	p, delays := &w.pacer, w.focusDelays(j)
	p.chord, p.switching = 0, p.switching || g == keymap.Shortcut && slices.ContainsFunc(strokes, keymap.Stroke.IsTab)
	in := echo.Input{Barrier: g == keymap.Entering}
	switch {
	case g == keymap.Shortcut:
		p.chord, in = j.input.Keysym, echo.Input{Barrier: true, Elsewhere: true, Patience: delays.shortcut, Rest: shortcutRest}
	case movesFocus(g):
		p.chord, in = j.input.Keysym, echo.Input{Barrier: true, Patience: delays.click, Rest: delays.rest}
	case !paced:
		return
	}
	in.Unhurried = j.sender == w.gate.bot
	// A person sees for themselves whether a page is busy.
	in.MustShow = j.sender == w.gate.bot && (j.input.Kind == Text || g == keymap.Typing || g == keymap.Shortcut)
	for _, s := range strokes {
		if s.Types() {
			in.Keys++
		}
	}
	p.echo.Expect(pastQueue{t.upstream, &w.guest}, in)
}

// endSwitching sends the release that has a window switcher move the focus. The bot then waits for that, since any change of the picture
// could pass for it, and its next Alt+F4 would close the wrong window.
func (w *writer) endSwitching(t turn, j job, strokes []keymap.Stroke) error {
	p, delays := &w.pacer, w.focusDelays(j)
	p.chord, p.switching = 0, false
	p.echo.Expect(t.upstream, echo.Input{Keys: 1, Barrier: true, Elsewhere: true, Patience: delays.click, Rest: delays.rest})
	release := sync.OnceValue(func() error { return w.send(t, strokes) })
	if j.sender == w.gate.bot {
		// The key must come up regardless, and the next press reports a failure.
		_ = w.askDisplay(t, notReading, func(ctx context.Context, d *keymap.Display) error {
			return d.AwaitFocusMove(ctx, delays.shortcut, release)
		})
		p.echo.Expect(t.upstream, echo.Input{Barrier: true, Patience: delays.click, Rest: delays.rest})
	}
	return release()
}

// expectButtons is expectKeys for the pointer. The focus may move as a button goes down, or as it comes up.
func (w *writer) expectButtons(t turn, j job) {
	changed := j.input.Buttons ^ j.sender.buttons
	if j.sender != w.gate.bot {
		changed &^= wheel
	}
	if changed == 0 {
		return
	}
	delays := w.focusDelays(j)
	in := echo.Input{Barrier: true, Elsewhere: true, Patience: delays.click, Rest: delays.rest, Unhurried: j.sender == w.gate.bot}
	if changed&j.input.Buttons != 0 {
		in.Keys = 1
	}
	w.pacer.chord = 0
	w.pacer.echo.Expect(t.upstream, in)
}
