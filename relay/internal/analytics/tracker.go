package analytics

import (
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/relay/activity"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

const (
	blankAfter    = 3 * time.Second // a page may be empty for a moment as it loads
	scrollLingers = 1500 * time.Millisecond
	// presentSteps is how many of the timeline's last steps make the present. The newest is not yet over.
	presentSteps = 3
)

// A tracker is all that is known of a screen's past. It is given the time, and is not safe for concurrent use.
type tracker struct {
	last     *frame.Frame // nil before the first look, and during a takeover
	filter   changeFilter
	progress progress
	streaks  []streak
	heat     heat
	timeline []activity.Step
	totals   activity.Totals

	paused     string
	changedAt  time.Time
	idleUntil  time.Time // the last look
	scrolledAt time.Time
	blankSince time.Time // zero unless blank
}

// restart makes f the baseline, without counting it as a change.
func (t *tracker) restart(f *frame.Frame, now time.Time) {
	t.last, t.filter, t.streaks = f, changeFilter{}, make([]streak, f.Len())
	t.progress.restart(f)
	if t.heat.size != f.Size {
		t.heat = newHeat(f.Size)
	}
	t.changedAt, t.blankSince = now, time.Time{}
	t.checkBlank(now)
}

// look takes in the newest frame. frames is how many there have been since the last look.
func (t *tracker) look(f *frame.Frame, frames int, now time.Time) {
	t.paused, t.idleUntil = "", now
	moved := false
	switch old := t.last; {
	case old == nil:
		t.restart(f, now)
	case old != f:
		if old.Size != f.Size {
			t.restart(f, now)
		}
		t.last = f
		moved = t.changed(old, frames, now)
	}
	t.progress.tick(now, moved, t.filter.animated(now))
	step, marks := t.step(now), t.marks()
	step.Stuck, step.Blank = step.Stuck || marks.Stuck, step.Blank || marks.Blank
}

func (t *tracker) changed(old *frame.Frame, frames int, now time.Time) (moved bool) {
	d := compare(old, t.last)
	regions := t.filter.observe(d, now)
	t.checkBlank(now)
	if !slices.ContainsFunc(regions, func(r region) bool { return r.kind.real() }) {
		return false
	}
	t.progress.follow(t.last, regions)
	t.heat.cool(now)
	for _, r := range regions {
		if r.kind.real() {
			for _, i := range r.tiles {
				t.heat.add(d.rects[i])
			}
		}
		moved = moved || r.kind == genuine
	}
	t.count(classify(old, t.last, d, regions, t.streaks, now), frames, now)
	return moved
}

func (t *tracker) count(pixels activity.Content, frames int, now time.Time) {
	if t.changedAt = now; pixels.Scroll > 0 {
		t.scrolledAt = now
	}
	t.totals.Changes += frames
	t.totals.Pixels = t.totals.Pixels.Plus(pixels, 1)
	step := t.step(now)
	step.Changes += frames
	step.Changing = step.Changing.Plus(pixels, float64(lookEvery)/float64(activity.StepLength)/float64(area(t.last.Bounds())))
}

func (t *tracker) checkBlank(now time.Time) {
	if !isBlank(t.last) {
		t.blankSince = time.Time{}
	} else if t.blankSince.IsZero() {
		t.blankSince = now
	}
}

func (t *tracker) acted(now time.Time) {
	t.progress.acted(now, t.filter.animated(now))
	t.filter.acted(now)
	t.step(now).Actions++
}

// pause notes that there is nothing to look at. A takeover also ends all that was known of the picture.
func (t *tracker) pause(why string, now time.Time) {
	t.paused, t.step(now).Paused = why, why
	t.progress.pending = 0
	if why == activity.Takeover {
		t.last, t.filter, t.progress = nil, changeFilter{}, progress{effects: t.progress.effects}
	}
}

// step returns the timeline's step for the present.
func (t *tracker) step(now time.Time) *activity.Step {
	start := now.UTC().Truncate(activity.StepLength)
	if n := len(t.timeline); n == 0 || !t.timeline[n-1].Start.Equal(start) {
		t.timeline = append(t.timeline[max(0, n+1-activity.Steps):], activity.Step{Start: start})
	}
	return &t.timeline[len(t.timeline)-1]
}

func (t *tracker) marks() activity.Marks {
	if t.paused != "" {
		return activity.Marks{}
	}
	reason := t.progress.stuck()
	return activity.Marks{Stuck: reason != "", StuckReason: reason, Blank: !t.blankSince.IsZero() && t.idleUntil.Sub(t.blankSince) >= blankAfter}
}

func (t *tracker) summary(now time.Time) activity.Summary {
	s := activity.Summary{
		Marks: t.marks(), Paused: t.paused, IdleSeconds: activity.Seconds(t.idleUntil.Sub(t.changedAt)),
		Ignored: []activity.Region{}, Actions: t.progress.effects, Totals: t.totals,
	}
	if t.paused != "" {
		return s
	}
	s.Scrolling = now.Sub(t.scrolledAt) < scrollLingers
	for _, r := range t.filter.animated(now) {
		if small(r) {
			s.Ignored = append(s.Ignored, activity.RegionOf(r))
		}
	}
	present := t.timeline[max(0, len(t.timeline)-presentSteps):]
	var changing activity.Content
	changes := 0
	for _, step := range present {
		changing, changes = changing.Plus(step.Changing, 1), changes+step.Changes
	}
	if changes > 0 {
		seconds := max(now.Sub(present[0].Start), lookEvery).Seconds()
		s.Changing = min(1, changing.Sum()*activity.StepLength.Seconds()/seconds)
		s.ChangesPerSecond = float64(changes) / seconds
		s.Content = activity.Content{}.Plus(changing, 1/changing.Sum())
	}
	return s
}
