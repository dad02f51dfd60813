package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/lease"
)

const (
	// settlePatience is all that a screen that has just frozen can add to a take-over.
	settlePatience = 250 * time.Millisecond
	// drainPatience is how long a hand-back waits for what the holder has already typed.
	drainPatience = 2 * time.Second
	// clearPatience is how long it then waits for the screen to be cleared.
	clearPatience = 4 * time.Second
)

// TakeOver gives a viewer control. When it returns, the screen has handled the last of the former holder's input
// and the release of its keys, or else is not answering.
func (g *Gate) TakeOver(ctx context.Context, t lease.Takeover) (lease.Lease, error) {
	before := g.Lease()
	if before.HeldBy(t.ViewerID) {
		// The holder would be told that nothing need change, only to lose control to a hand-back that is under way.
		g.handingBack.Lock()
		defer g.handingBack.Unlock()
	}
	after, err := g.cfg.Store.TakeOver(ctx, t)
	g.Lease()
	if after.Epoch != before.Epoch {
		_ = g.await(settlePatience, g.typist.confirm) // the lease has changed, whatever the screen does
	}
	g.awaitEndings()
	return after, err
}

// HandBack clears the screen and gives the bot control. A screen that is connected but cannot be cleared
// keeps the human in control, unless forced. What was not cleared is cleared as soon as the screen answers.
func (g *Gate) HandBack(ctx context.Context, viewerID string, force bool) (lease.Lease, error) {
	meant := g.Lease()
	g.handingBack.Lock()
	defer g.handingBack.Unlock()
	defer g.cfg.OnHandBack(viewerID)()
	from := g.Lease()
	switch {
	case !from.Human:
		return from, nil
	case !from.Continues(meant):
		return from, lease.ErrOvertaken
	case !from.HeldBy(viewerID) && !force:
		return from, fmt.Errorf("%w; let the holder hand back, or force the hand-back", lease.ErrNotHolder)
	}
	defer g.setClosing(from.Epoch, false)
	err := g.finishTurn(from.Epoch, from.HeldBy(viewerID))
	if err != nil && !force && !errors.Is(err, errOffline) {
		if now := g.Lease(); now.Epoch == from.Epoch {
			return now, fmt.Errorf("%w, so control was kept; try again, or force the hand-back: %v", ErrNotCleared, err) //nolint:errorlint // one verdict
		}
	}
	// The person has decided, so their connection closing next must not undo it.
	after, err := g.cfg.Store.HandBack(context.WithoutCancel(ctx), from, err == nil)
	g.Lease()
	return after, err
}

// finishTurn closes the gate to the holder at epoch, and clears the screen.
func (g *Gate) finishTurn(epoch uint64, drain bool) error {
	turn, current := g.setClosing(epoch, true)
	if !current {
		return ErrStaleEpoch
	}
	if drain {
		_ = g.await(drainPatience, nothing) // what is left is dropped next, and reported
	}
	g.interrupt(turn, ErrStaleEpoch)
	return g.await(clearPatience, g.typist.clearAt(epoch))
}

func (g *Gate) setClosing(epoch uint64, closing bool) (turn context.Context, current bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if current = g.lease.Epoch == epoch; current {
		g.closing = closing
	}
	return g.turn, current
}

func nothing(turn) error { return nil }

// await has the typist do a chore after all that is queued. Once patience runs out, the chore is stopped or skipped.
func (g *Gate) await(patience time.Duration, chore func(turn) error) error {
	deadline, done := time.Now().Add(patience), make(chan error, 1)
	g.mu.Lock()
	g.pushLocked(job{done: done, chore: func(t turn) error {
		ctx, cancel := context.WithDeadlineCause(t.Context, deadline, ErrUnreachable)
		defer cancel()
		if t.Context = ctx; ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return chore(t)
	}})
	g.mu.Unlock()
	select {
	case err := <-done:
		return err
	case <-time.After(patience):
		return ErrUnreachable
	case <-g.ctx.Done():
		return ErrUnreachable
	}
}
