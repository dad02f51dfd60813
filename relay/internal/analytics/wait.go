package analytics

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/relay/activity"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

const (
	defaultTimeout = 10 * time.Second
	defaultQuiet   = 500 * time.Millisecond
	longestWait    = 2 * time.Minute
	maxWaits       = 16
	pollEvery      = 80 * time.Millisecond
)

// A waiter looks more often than the analyser, so it has a filter of its own.
type waiter struct {
	until          string
	timeout, quiet time.Duration
	counts         func(kind) bool

	filter       changeFilter
	last         *frame.Frame
	from, latest digest
	stillSince   time.Time
}

func newWaiter(w activity.Wait) (*waiter, error) {
	made := &waiter{until: cmp.Or(w.Until, activity.Settled), counts: kind.real}
	if made.until != activity.Settled && made.until != activity.Changed {
		return nil, fmt.Errorf(`%w: until must be "settled" or "changed"`, activity.ErrBadWait)
	}
	if w.Animations {
		made.counts = func(k kind) bool { return k != caret }
	}
	var err error
	if made.timeout, err = duration("timeout", w.Timeout, defaultTimeout); err != nil {
		return nil, err
	}
	if made.quiet, err = duration("quiet", w.Quiet, min(defaultQuiet, made.timeout)); err != nil {
		return nil, err
	}
	if made.quiet > made.timeout {
		return nil, fmt.Errorf("%w: quiet is longer than the timeout of %v", activity.ErrBadWait, made.timeout)
	}
	return made, nil
}

func duration(field string, seconds *float64, otherwise time.Duration) (time.Duration, error) {
	if seconds == nil {
		return otherwise, nil
	}
	if *seconds <= 0 || *seconds > longestWait.Seconds() {
		return 0, fmt.Errorf("%w: %s is in seconds, above 0 and at most %.0f", activity.ErrBadWait, field, longestWait.Seconds())
	}
	return time.Duration(*seconds * float64(time.Second)), nil
}

// Wait returns once the screen has settled or changed, or the time is up. A takeover ends it with an error.
func (a *Analyser) Wait(ctx context.Context, wait activity.Wait) (activity.Outcome, error) {
	w, err := newWaiter(wait)
	if err == nil && wait.Since != "" {
		w.from, err = a.captures.find(wait.Since)
	}
	if err != nil {
		return activity.Outcome{}, err
	}
	began, epoch := time.Now(), a.source.Newest().Epoch
	w.filter, w.stillSince = a.learned(), began
	var outcome activity.Outcome
	err = a.poll(ctx, func(asked time.Time) (over bool, err error) {
		f, err := a.current(ctx, epoch)
		if err != nil {
			return false, err
		}
		met := w.look(f, asked)
		if !met && asked.Sub(began) < w.timeout {
			return false, nil
		}
		outcome = activity.Outcome{Outcome: activity.TimedOut, WaitedSeconds: activity.Seconds(time.Since(began)), Changes: w.changes(asked)}
		if met {
			outcome.Outcome = w.until
		}
		return true, nil
	})
	return outcome, err
}

// poll calls look until a wait is over. A frame that look confirms is current as of asked, however late it comes.
func (a *Analyser) poll(ctx context.Context, look func(asked time.Time) (over bool, err error)) error {
	defer a.waits.Add(-1)
	if a.waits.Add(1) > maxWaits {
		return activity.ErrTooManyWaits
	}
	for tick := time.Tick(pollEvery); ; {
		if over, err := look(time.Now()); over || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-tick:
		}
	}
}

// look reports whether the wait is over.
func (w *waiter) look(f *frame.Frame, now time.Time) bool {
	moved := false
	switch {
	case w.last == nil && w.from.tiles == nil:
		w.from = digestOf(f, digest{})
		w.latest = w.from
	case w.last == nil:
		w.latest, w.last = w.from, f
		moved = w.until == activity.Changed && len(w.changes(now).Regions) > 0
	case w.last != f:
		moved = slices.ContainsFunc(w.filter.observe(compare(w.last, f), now), func(r region) bool { return w.counts(r.kind) })
	}
	if w.last = f; moved {
		w.stillSince = time.Now()
	}
	if w.until == activity.Changed {
		return moved
	}
	return now.Sub(w.stillSince) >= w.quiet
}

func (w *waiter) changes(now time.Time) activity.Changes {
	w.latest = digestOf(w.last, w.latest)
	return w.filter.changes(w.latest.since(w.from), w.counts, now)
}
