package agent

import (
	"context"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

// heldKeys are those that key_down has pressed. Only the batch that is acting uses them.
type heldKeys struct {
	epoch uint64 // a takeover has let go of any from another
	down  map[uint32]bool
}

// planStrokes presses or lifts keys for good. A takeover or a failed action lets go of them.
func planStrokes(down bool) func(*performer, client.Action) (step, error) {
	return func(p *performer, a client.Action) (step, error) {
		keys, err := parseChord(a.Text)
		return func(ctx context.Context, _ *client.Result) error {
			held := &p.agent.held
			if held.down == nil || held.epoch != p.epoch {
				*held = heldKeys{p.epoch, map[uint32]bool{}}
			}
			for _, keysym := range keys {
				held.down[keysym] = down
			}
			if down {
				return p.send(ctx, keys.press())
			}
			return p.send(ctx, keys.release())
		}, err
	}
}

// lifts reports whether an input would lift a key that is to stay down, as the end of a chord with it does.
func (h heldKeys) lifts(epoch uint64, in relay.Input) bool {
	key, isKey := in.(relay.Key)
	return isKey && !key.Down && h.epoch == epoch && h.down[key.Keysym]
}
