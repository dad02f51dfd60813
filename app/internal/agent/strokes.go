package agent

import (
	"context"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

// planStrokes presses or lifts keys for good. A takeover or a failed action lets go of them.
func planStrokes(strokes func(chord) []relay.Input) func(*performer, client.Action) (step, error) {
	return func(p *performer, a client.Action) (step, error) {
		keys, err := parseChord(a.Text)
		return func(ctx context.Context, _ *client.Result) error { return p.send(ctx, strokes(keys)) }, err
	}
}
