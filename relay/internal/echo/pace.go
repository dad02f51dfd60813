package echo

import "time"

const (
	// flightTime is how much of an application's work may be in flight. A reaction that is taken for ended
	// too soon doubles that, which must stay under half a second.
	flightTime = 200 * time.Millisecond
	// The largest window is half a second's work for a page that suddenly takes 20 ms a key.
	firstWindow, maxWindow = 4, 24
	windowGrowth           = 3

	firstRest, minRest = 80 * time.Millisecond, 25 * time.Millisecond

	// After this many keys, typing waits until the screen has been still for longRest. That exposes pauses within reactions, and
	// slow animations that look like reactions.
	firstAllowance, maxAllowance = 28, 1000
)

// pace is what has been learnt of the application that gets the keys.
type pace struct {
	window   int           // how many keys may be in flight
	rest     time.Duration // a pause of this length ends a reaction
	keyTime  time.Duration // what a key last cost; 0 if unknown
	echoing  bool          // the last keys showed, and left the focus alone
	unechoed bool          // the last keys did not show

	unchecked, allowance int // keys since the last long rest, and their limit
}

func newPace() pace { return pace{window: firstWindow, rest: firstRest, allowance: firstAllowance} }

// measured notes that keys took at least so long.
func (p *pace) measured(keys int, took time.Duration) {
	fitting := int(time.Duration(keys) * flightTime / max(took, time.Millisecond))
	if 2*keys >= p.window { // with fewer keys, the time to paint would count for too much
		p.keyTime = max(took/time.Duration(keys), time.Microsecond)
	}
	if took <= flightTime {
		fitting = max(p.window, min(fitting, windowGrowth*keys))
	}
	p.window, p.rest, p.unechoed = min(max(fitting, 1), maxWindow), max(p.rest*3/4, minRest), false
}

// earliestEnd is the least time from sending keys to the end of their reaction, which began after first. Until then, a pause may
// mean that the application is still working on them.
func (p *pace) earliestEnd(keys int, first time.Duration) time.Duration {
	if p.keyTime == 0 {
		return min(first*5/2, first+longRest)
	}
	return min(time.Duration(keys)*p.keyTime*5/4, 2*flightTime)
}

// room is how many keys a new flight may have.
func (p *pace) room() int { return max(1, min(p.window, p.allowance-p.unchecked)) }

func (p *pace) sawPause(pause time.Duration) { p.rest = min(max(p.rest, pause*3/2), longRest) }

func (p *pace) checkDue() bool { return p.unchecked >= p.allowance }

func (p *pace) checked() {
	if p.checkDue() {
		p.allowance = min(4*p.allowance, maxAllowance)
	}
	p.unchecked = 0
}
