package agent

import (
	"context"

	"github.com/screenrelay/screenrelay/client"
)

// burstNotches is how far the wheel turns before the screen has reacted. Chromium joins notches that come together,
// and then scrolls no further than the height of the pane.
const burstNotches = 3

// planWheel is planScroll in bursts, which are paced like any actions.
func planWheel(p *performer, a client.Action) (step, error) {
	whole, err := planScroll(p, a)
	if err != nil || a.ScrollAmount == nil || *a.ScrollAmount <= burstNotches {
		return whole, err
	}
	return func(ctx context.Context, result *client.Result) error {
		var frames [3]uint64 // the serials from before the latest bursts, the newest first
		for left, burst := *a.ScrollAmount, a; left > 0; left -= *burst.ScrollAmount {
			snapshot, err := p.agent.screen.Snapshot(ctx)
			if err != nil {
				return err
			}
			frames = [3]uint64{snapshot.Serial(), frames[0], frames[1]}
			if burst.ScrollAmount = new(min(left, burstNotches)); frames[0] == frames[2] {
				burst.ScrollAmount = new(left) // nothing moves, as at a page's end, so more pauses would be in vain
			}
			turn, _ := planScroll(p, burst) // which has passed as a whole
			if err := turn(ctx, result); err != nil {
				return err
			}
		}
		return nil
	}, nil
}
