package echo

import "time"

const (
	// blindKeyTime is what a key is taken to cost where the picture tells nothing.
	blindKeyTime = 40 * time.Millisecond
	// A page that is busy with keys paints nothing, just like one that does not echo them. So each key gets this long to show,
	// up to a limit, before it counts as unechoed.
	keyPatience, maxKeyPatience = 400 * time.Millisecond, 1500 * time.Millisecond
	// busyPatience is how long a screen on which not even a caret moves is taken to be busy. Where the keys
	// before did show, it gets twice that.
	busyPatience = 5 * time.Second
	// longRest is more than any pause expected within a reaction.
	longRest = 300 * time.Millisecond
	// maxReaction is how long a screen that goes on changing is taken to be reacting to keys.
	maxReaction = 2 * time.Second
)

// Input describes what is sent to a screen.
type Input struct {
	// Keys counts its presses. With none it completes the input before it, which may have shown already.
	Keys int
	// Barrier says that it may move the focus, so that no key may follow until it is consumed.
	Barrier bool
	// Elsewhere says that later keys may go to another application, which may be slower.
	Elsewhere bool
	// MustShow says that a screen that gives no sign of life after it is likely to be busy.
	MustShow bool
	// Patience, if set, is how long the screen gets to react and come to rest.
	Patience time.Duration
	// Rest, if set, is how long it must rest.
	Rest time.Duration
	// Unhurried says that it can be found consumed a little late if nothing waits for that, as between a bot's steps.
	Unhurried bool
}

// flight is the input that has been sent since the last was consumed.
type flight struct {
	keys      int
	barrier   bool
	mustShow  bool
	last      Input
	sent      time.Time // of last
	due       time.Time // when the keys are consumed, at blindKeyTime each
	confirmed bool      // it need not show
	shown     bool

	consumed, landed signal
	awaited          signal // the later of the two that someone waits for; nil for neither
}

func newFlight() *flight { return &flight{consumed: make(signal), landed: make(signal)} }

func (f *flight) add(in Input, now time.Time) {
	if in.Keys > 0 {
		f.confirmed, f.mustShow = false, f.mustShow || in.MustShow
	}
	if f.due.Before(now) {
		f.due = now
	}
	f.due = f.due.Add(time.Duration(in.Keys) * blindKeyTime)
	f.keys, f.barrier, f.last, f.sent = f.keys+in.Keys, f.barrier || in.Barrier, in, now
}

// await notes that someone waits for one of its signals.
func (f *flight) await(s signal) {
	if f.awaited != f.landed {
		f.awaited = s
	}
}

// urgent reports whether the screen must be followed closely. The echo of typing always is, since the pace is learned from it.
func (f *flight) urgent() bool {
	typing := f.last.Patience == 0 && !f.consumed.happened()
	return !f.last.Unhurried || typing || f.awaited != nil && !f.awaited.happened()
}

func (f *flight) land() {
	f.consumed.raise()
	f.landed.raise()
}

// judge decides what the screen's reaction up to now says of the flight, and lets p learn from it.
func (f *flight) judge(r reaction, now time.Time, p *pace) {
	f.shown = !r.ended.IsZero()
	p.sawPause(r.longestPause)
	age := now.Sub(f.sent)
	rested, rest := min(age, now.Sub(r.ended)), f.last.Rest
	if rest == 0 {
		rest = p.rest
	}
	showPatience, restPatience := min(time.Duration(f.keys)*keyPatience, maxKeyPatience), maxReaction
	if f.last.Patience != 0 {
		showPatience, restPatience = f.last.Patience, f.last.Patience
	}
	first, typed := !f.consumed.happened(), f.last.Patience == 0

	early := typed && f.shown && age < p.earliestEnd(f.keys, r.began.Sub(f.sent))

	switch evident := f.shown || f.confirmed; {
	case first && early:
	case evident && rested >= rest:
		p.echoing = f.shown && !f.barrier
		if first && typed {
			p.measured(f.keys, r.lasted.Sub(f.sent))
		}
		f.consumed.raise()
		if rested >= longRest {
			f.land()
		}
	case now.Before(f.due), !evident && f.busy(r, now, p):
	case !evident && age >= showPatience:
		p.echoing, p.unechoed = false, p.unechoed || typed
		f.land()
	case !evident && p.unechoed && typed:
		f.consumed.raise()
	case evident && (age >= restPatience && now.Sub(r.began) >= 2*longRest || typed && r.steps > 2*explainedSteps(f.keys)):
		p.window = firstWindow // something moves about on the screen, and hides the reaction
		f.land()
	}
	if f.landed.happened() {
		p.checked()
	}
}

// busy reports whether a screen that has not reacted is more likely stalled than just showing nothing. A caret's blink proves it
// alive, unless that may have been painted before the input came or just ahead of the reaction.
func (f *flight) busy(r reaction, now time.Time, p *pace) bool {
	patience := busyPatience
	if p.echoing {
		patience *= 2
	}
	return f.mustShow && !p.unechoed && now.Sub(f.sent) < patience && !r.blinkedWithin(f.sent.Add(longRest), now.Add(-longRest))
}
