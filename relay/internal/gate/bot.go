package gate

import (
	"context"
	"fmt"
	"image"
	"time"
)

// Act delivers the bot's input, made under epoch, and returns once the screen has handled it.
// If it fails or ctx ends, the rest is dropped and whatever the bot holds is released.
func (g *Gate) Act(ctx context.Context, epoch uint64, inputs []Input) error {
	ty := &g.typist
	return g.asBot(ctx, epoch, func(t turn) (err error) {
		ty.holding[g.bot] = struct{}{}
		made := time.Now()
		ty.pacer.clicked = false
		ty.pacer.botActed.Store(true)
		for i := 0; i < len(inputs) && err == nil; i++ {
			err = ty.perform(t, job{hand: g.bot, input: inputs[i], made: made})
		}
		if err == nil {
			err = ty.confirm(t)
		}
		if err != nil {
			_ = ty.release(t, g.bot) // a connection that cannot be written to is about to end, which releases too
		}
		return err
	})
}

// BotPointer returns where the pointer is, and the buttons that the bot holds.
func (g *Gate) BotPointer(ctx context.Context, epoch uint64) (image.Point, uint8, error) {
	found := make(chan Input, 1)
	err := g.asBot(ctx, epoch, func(t turn) error {
		at, _ := g.typist.locatePointer(t)
		found <- Input{Point: at, Buttons: g.bot.buttons}
		return nil
	})
	if err != nil {
		return image.Point{}, 0, err
	}
	pointer := <-found
	return pointer.Point, pointer.Buttons, nil
}

// asBot has the typist do a chore, if the bot holds control at epoch and nothing of a human's is left on the screen.
func (g *Gate) asBot(ctx context.Context, epoch uint64, chore func(turn) error) error {
	done := make(chan error, 1)
	err := g.admitBot(epoch, job{done: done, chore: func(t turn) error {
		if err := g.typist.clearIfOwed(t); err != nil {
			return err
		}
		both, cancel := context.WithCancelCause(t.Context)
		defer cancel(nil)
		defer context.AfterFunc(ctx, func() { cancel(context.Cause(ctx)) })()
		if t.Context = both; ctx.Err() != nil {
			return context.Cause(ctx)
		}
		err := chore(t)
		if err != nil && both.Err() != nil {
			return context.Cause(both)
		}
		return err
	}})
	if err != nil {
		return err
	}
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-g.ctx.Done():
		return ErrUnreachable
	}
}

func (g *Gate) admitBot(epoch uint64, j job) error {
	g.Lease()
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.lease.Human || g.lease.Epoch != epoch:
		return ErrStaleEpoch
	case !g.live || g.closed:
		return fmt.Errorf("%w: it is offline or not answering", ErrUnreachable)
	case !g.queue.hasRoom(Input{}):
		return ErrBacklog
	}
	g.pushLocked(j)
	return nil
}
