package gate

import (
	"context"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/keymap"
)

// botStrokeTime is the least time that each key press or release of the bot's text takes. What an application
// has yet to read cannot be cut off, and some answer pings long before they have dealt with the keys.
const botStrokeTime = time.Millisecond

// pacer keeps the bot's text from running ahead of the application that reads it.
type pacer struct {
	due   time.Time
	blind bool // the application cannot be asked
}

// wait returns when a piece of text may follow the last. The screen must have handled that one.
func (p *pacer) wait(ty *typist, t turn) error {
	if !p.blind {
		p.blind = ty.withDisplay(t, func(ctx context.Context, d *keymap.Display) error { return d.AwaitApplication(ctx) }) != nil
	}
	select {
	case <-time.After(time.Until(p.due)):
		return nil
	case <-t.Done():
		return context.Cause(t)
	}
}

func (p *pacer) sent(strokes int) { p.due = time.Now().Add(time.Duration(strokes) * botStrokeTime) }
