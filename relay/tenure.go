package relay

import (
	"time"

	"github.com/screenrelay/screenrelay/internal/lease"
)

// tenure turns each new lease into transitions, and counts them. The lock of control guards it.
type tenure struct {
	lease     Lease      // the last one told of. A human's always has a time
	ended     Transition // the last of kind Ended
	countedAt time.Time
	held      time.Duration // by humans, from Open to countedAt

	takeovers, handbacks, forced uint64
}

// advance returns the transitions that lead to the next lease, and counts them.
func (t *tenure) advance(next Lease, handBack lease.HandBack, now time.Time) []Transition {
	next.Settling = false
	if next.Human && next.Since.IsZero() { // a damaged file has none, and Hermes need not write one
		since := now
		if next.continues(t.lease) {
			since = t.lease.Since
		}
		next.Since = since
	}
	all := transitions(t.lease, next, handBack, now)
	t.held, t.countedAt, t.lease = t.heldAt(now), now, next
	for _, transition := range all {
		if transition.Kind == Ended {
			t.ended = transition
		}
		switch {
		case transition.Kind == Taken:
			t.takeovers++
		case transition.Kind != Ended || next.Human:
		case transition.How == HandedBack || transition.How == External:
			t.handbacks++
		default:
			t.forced++
		}
	}
	return all
}

func (t *tenure) heldAt(now time.Time) time.Duration {
	if t.lease.Human {
		return t.held + now.Sub(t.countedAt)
	}
	return t.held
}
