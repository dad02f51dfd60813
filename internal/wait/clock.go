// Package wait waits for a time or a change, in ways that a context or a select can cut short.
package wait

import (
	"context"
	"iter"
	"time"
)

// Every yields at each tick of a clock, until ctx ends. The first is one period from now.
func Every(ctx context.Context, period time.Duration) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		for tick := time.Tick(period); ; {
			select {
			case <-ctx.Done():
				return
			case now := <-tick:
				if !yield(now) {
					return
				}
			}
		}
	}
}

// For sleeps, and returns the context's cause if that ends first.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// While returns a child of ctx that also ends when life does, with life's cause.
func While(ctx, life context.Context) (context.Context, context.CancelFunc) {
	ctx, end := context.WithCancelCause(ctx)
	stop := context.AfterFunc(life, func() { end(context.Cause(life)) })
	return ctx, func() { stop(); end(nil) }
}
