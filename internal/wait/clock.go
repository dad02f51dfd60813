// Package wait waits for a time or a change, in ways that a context or a select can cut short.
package wait

import (
	"context"
	"iter"
	"time"
)

// Every yields at each tick of a clock, until ctx ends.
func Every(ctx context.Context, period time.Duration) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		for tick := time.NewTimer(UntilTick(period)); ; tick.Reset(UntilTick(period)) {
			select {
			case <-ctx.Done():
				return
			case now := <-tick.C:
				if !yield(now) {
					return
				}
			}
		}
	}
}

// UntilTick is the time to the next multiple of period. Chores that keep to such ticks wake the process together, and
// waking costs more than most of them do.
func UntilTick(period time.Duration) time.Duration {
	now := time.Now()
	return now.Add(period / 64).Truncate(period).Add(period).Sub(now) // a timer that is slightly early must not tick twice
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
