package notify

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/history/journal"
	"github.com/screenrelay/screenrelay/client"
)

const (
	firstPause   = time.Second
	longestPause = time.Minute // short, since a bot may be waiting for a person
	giveUpAfter  = 24 * time.Hour
	maxQueued    = 500

	// An urgent event waits this long for its turn, and then goes beside those that are on their way.
	overtakeAfter = 250 * time.Millisecond
)

// A delivery is an event that a webhook has yet to accept.
type delivery struct {
	event    client.Event
	due      time.Time
	failures int
	sending  bool
	rationed bool // the receiver last asked for fewer requests
}

// lanes is how many attempts may be on their way once this one has joined them out of turn.
func (d *delivery) lanes() int {
	switch {
	case !urgent(d.event.Type):
		return 1
	case d.failures > 0:
		return 2
	}
	return 4
}

// rank is higher for a delivery that can less be spared.
func (d *delivery) rank() int {
	switch {
	case journal.Routine(d.event.Type):
		return 0
	case urgent(d.event.Type):
		return 2
	}
	return 1
}

// holdsBackRoutine reports whether routine events would keep this one waiting, or use up the requests that the receiver allows.
func (d *delivery) holdsBackRoutine(now time.Time) bool {
	return !journal.Routine(d.event.Type) && (d.rationed || d.failures == 0 && now.Sub(d.due) >= overtakeAfter)
}

// A queue decides which of one webhook's deliveries goes when. They go one at a time, in order, and one that fails steps aside.
type queue struct {
	deliveries []*delivery // in the journal's order
	inTurn     *delivery   // the one on its way that the others wait for
	round      time.Time   // when those that have failed are tried again, together so that they keep their order
	quietUntil time.Time   // as the receiver has asked
}

func (q *queue) add(e client.Event, now time.Time) {
	q.deliveries = append(q.deliveries, &delivery{event: e, due: now})
}

func (q *queue) remove(d *delivery) {
	q.deliveries = slices.DeleteFunc(q.deliveries, func(other *delivery) bool { return other == d })
}

// excess returns the delivery that can best be spared, if there are too many.
func (q *queue) excess() *delivery {
	if len(q.deliveries) <= maxQueued {
		return nil
	}
	waiting := slices.DeleteFunc(slices.Clone(q.deliveries), func(d *delivery) bool { return d.sending })
	return slices.MinFunc(waiting, func(a, b *delivery) int { return a.rank() - b.rank() }) // the oldest of its rank
}

// waitingCalls returns the urgent deliveries that are not on their way.
func (q *queue) waitingCalls() []*delivery {
	return slices.DeleteFunc(slices.Clone(q.deliveries), func(d *delivery) bool { return d.sending || !urgent(d.event.Type) })
}

func (q *queue) sending() (n int) {
	for _, d := range q.deliveries {
		if d.sending {
			n++
		}
	}
	return n
}

// next returns the delivery whose turn comes first, and when. It is nil if none can go until an attempt ends.
func (q *queue) next(now time.Time) (first *delivery, at time.Time) {
	sending := q.sending()
	pressed := slices.ContainsFunc(q.deliveries, func(d *delivery) bool { return d.holdsBackRoutine(now) })
	for _, d := range q.deliveries {
		due := d.due
		switch {
		case d.sending, q.inTurn != nil && sending >= d.lanes(), pressed && journal.Routine(d.event.Type):
			continue
		case q.inTurn != nil:
			due = due.Add(overtakeAfter)
		case !urgent(d.event.Type) && due.Before(q.quietUntil):
			due = q.quietUntil
		}
		if first == nil || due.Before(at) {
			first, at = d, due
		}
	}
	return first, at
}

func (q *queue) begin(d *delivery) {
	d.sending, q.inTurn = true, cmp.Or(q.inTurn, d)
}

func (q *queue) end(d *delivery) {
	if d.sending = false; d == q.inTurn {
		q.inTurn = nil
	}
}

// postpone sets the next attempt. An urgent event waits only for its own failures.
func (q *queue) postpone(d *delivery, retryAfter time.Duration, now time.Time) {
	pause := min(firstPause<<min(d.failures, 16), longestPause)
	pause -= rand.N(pause / 4) // so that many screens do not all return at once
	d.failures, d.rationed = d.failures+1, retryAfter > 0
	if until := now.Add(retryAfter); retryAfter > 0 && until.After(q.quietUntil) {
		q.quietUntil = until
	}
	if urgent(d.event.Type) {
		d.due = now.Add(max(pause, retryAfter))
		return
	}
	if !q.round.After(now) {
		q.round = now.Add(pause)
	}
	d.due = q.round
}
