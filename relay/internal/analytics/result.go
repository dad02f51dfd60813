package analytics

import (
	"context"
	"slices"
	"time"
)

const (
	restTime = 300 * time.Millisecond
	// placeholderTime is how long a slight change is given to be replaced, from the screen's first reaction.
	placeholderTime = 1150 * time.Millisecond
	// leastPatience is how long a result may take after mere feedback, or behind a new animation.
	leastPatience = 2 * time.Second
)

// AwaitResult returns once the screen shows the result of the bot's last action and is at rest, or after limit. If the bot has
// not acted since its last picture, rest is enough.
func (a *Analyser) AwaitResult(ctx context.Context, limit time.Duration) error {
	began, epoch := time.Now(), a.source.Newest().Epoch
	a.mu.Lock()
	a.enter(epoch)
	s := a.step // another call's picture must not end this wait
	a.mu.Unlock()
	if !s.acted() {
		s.latest.at, s.endedAt = began, began
	}
	patience := max(leastPatience, limit/2)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := a.poll(ctx, func(asked time.Time) (over bool, err error) {
		err = a.withCurrent(ctx, epoch, func(time.Time) { over = a.showsResult(s, patience, asked) })
		return over, err
	})
	if time.Since(began) >= limit && ctx.Err() != nil {
		return nil
	}
	return err
}

func (a *Analyser) showsResult(s step, patience time.Duration, now time.Time) bool {
	if a.movers.endless(s.latest.at, patience, now) {
		return true
	}
	reacted, moved := a.movers.unrest(s.latest.at, now)
	if now.Sub(moved) < restTime || now.Sub(s.endedAt) < restTime {
		return false
	}
	if !s.acted() {
		return true
	}
	switch found := a.weigh(s, now); {
	case found == nothing:
		return false
	case found == plenty, s.direct:
		return true
	case found == slight:
		lag := min(max(reacted.Sub(s.endedAt), 0), restTime) // of a busy machine
		return now.Sub(s.endedAt) >= lag+placeholderTime
	}
	return now.Sub(s.endedAt) >= patience
}

// unrest returns when the screen first and last changed since then, but for the background.
func (v *movers) unrest(since, now time.Time) (first, last time.Time) {
	first = now
	for i := range v.cells {
		if c := &v.cells[i]; c.changedAt.After(since) && !c.by().background(since, now) {
			if c.by().began.Before(first) {
				first = c.by().began
			}
			if c.changedAt.After(last) {
				last = c.changedAt
			}
		}
	}
	return first, last
}

// endless reports whether an animation that began since then has outlasted the patience for it. A small one is probably a
// spinner, and worth more of that than a video.
func (v *movers) endless(since time.Time, patience time.Duration, now time.Time) bool {
	return slices.ContainsFunc(v.current, func(m *mover) bool {
		lasted := m.changedAt.Sub(m.began)
		return m.going(now) && m.began.After(since) && (lasted >= patience || lasted >= leastPatience && !small(m.hull))
	})
}
