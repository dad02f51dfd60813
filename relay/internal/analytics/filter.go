package analytics

import (
	"image"
	"slices"
	"time"
)

type kind int

const (
	genuine kind = iota
	playing      // a video that runs whatever the bot does: real, but no effect of an action
	ambient      // a clock or a spinner
	caret
)

func (k kind) real() bool { return k <= playing }

const (
	caretWidth, caretHeight = 2, 64
	smallArea               = 160 * 160
	maxSpots                = 64
	maxNewSpots             = 16 // a change in more places is a new page

	// A spot counts as animated once it has changed animationRun times over animationTime, with no action among those changes or
	// within reactionTime of the last.
	animationRun  = 3
	animationTime = 900 * time.Millisecond
	reactionTime  = 1500 * time.Millisecond
	// animationLasts is how long a spot still counts as animated while it changes only once for each action.
	animationLasts = 30 * time.Second
	// slack allows for a frame that is read up to half a second late, and looked at as late again.
	slack = 1200 * time.Millisecond
)

// A spot is a place that has changed lately.
type spot struct {
	bounds  image.Rectangle     // of the recent changes
	recent  [12]image.Rectangle // enough for a clock's tens to be among them
	changes int
	// An animated spot survives an outlier, a change that it does not explain, but only one in len(recent) changes.
	nextOutlier int  // the value of changes from which the next is allowed
	outlier     bool // the last change was one, so something else may have taken the spot's place

	changedAt time.Time
	gap       time.Duration // between its last two changes, and at least lookEvery
	actions   int           // how many the bot had made by the last

	run        int // changes in a row with no action between
	runBegan   time.Time
	animatedAt time.Time // when it last showed that it moves by itself
}

func small(r image.Rectangle) bool { return area(r) <= smallArea }

// cover takes in a further change. The spot's first is left out: it may be the whole box that a video appeared in.
func (s *spot) cover(r image.Rectangle) {
	s.recent[s.changes%len(s.recent)] = r
	s.bounds, s.changes, s.outlier = r, s.changes+1, false
	for _, earlier := range s.recent {
		s.bounds = s.bounds.Union(earlier)
	}
}

// animated reports whether the spot moves by itself, and has kept its rhythm.
func (s *spot) animated(now time.Time) bool {
	return now.Sub(s.animatedAt) < animationLasts+2*s.gap && now.Sub(s.changedAt) < 2*s.gap+slack
}

// explains reports whether a change at r is the spot changing again. The change may extend to the left, as when a clock's digit
// carries, but not to the right, as typing does.
func (s *spot) explains(r image.Rectangle) bool {
	shared := area(r.Intersect(s.bounds))
	carries := 3*shared >= 2*area(s.bounds) && area(r) <= 3*area(s.bounds) && r.Max.X <= s.bounds.Max.X+caretWidth
	return 3*shared >= 2*area(r) || carries && small(r)
}

// resembles reports whether r has nearly the outline of a recent change.
func (s *spot) resembles(r image.Rectangle) bool {
	return slices.ContainsFunc(s.recent[:], func(earlier image.Rectangle) bool {
		return 3*area(r.Intersect(earlier)) >= 2*area(r.Union(earlier))
	})
}

// A changeFilter learns where clocks, spinners and videos are, so as to tell them from real changes.
type changeFilter struct {
	spots    []spot
	actions  int
	actionAt time.Time
}

func (v changeFilter) clone() changeFilter {
	v.spots = slices.Clone(v.spots)
	return v
}

func (v *changeFilter) acted(now time.Time) { v.actions, v.actionAt = v.actions+1, now }

// observe returns the regions of a difference between two looks in a row, and learns from them.
func (v *changeFilter) observe(d difference, now time.Time) []region {
	v.spots = slices.DeleteFunc(v.spots, func(s spot) bool { return now.Sub(s.changedAt) > time.Minute+slack })
	regions := d.regions()
	for i, r := range regions {
		// Under a video of over half the screen, an action's effect could not be seen.
		if !isCaret(r.bounds) && (small(r.bounds) || 2*area(r.bounds) <= area(d.Bounds())) {
			v.learn(r.bounds, now, len(regions) <= maxNewSpots)
		}
		regions[i].kind = v.kindOf(r.bounds, now)
	}
	return regions
}

func isCaret(r image.Rectangle) bool {
	return r.Dx() <= caretWidth && r.Dy() <= caretHeight && r.Dy() > 3*r.Dx()
}

func (v *changeFilter) kindOf(r image.Rectangle, now time.Time) kind {
	if isCaret(r) {
		return caret
	}
	found := genuine
	for i := range v.spots {
		if s := &v.spots[i]; s.animated(now) && s.explains(r) {
			if !small(s.bounds) {
				return playing
			}
			found = ambient
		}
	}
	return found
}

// isMinuteHand reports whether r is a change of a clock that shows no seconds.
func (v *changeFilter) isMinuteHand(r image.Rectangle, now time.Time) bool {
	return slices.ContainsFunc(v.spots, func(s spot) bool { return s.gap >= time.Minute-slack && s.animated(now) && s.explains(r) })
}

func (v *changeFilter) learn(r image.Rectangle, now time.Time, mayAdd bool) {
	fresh := spot{bounds: r, changedAt: now, actions: v.actions, run: 1, runBegan: now}
	s := v.nearest(r)
	switch {
	case s == nil && mayAdd:
		if len(v.spots) == maxSpots {
			oldest := slices.MinFunc(v.spots, func(a, b spot) int { return a.changedAt.Compare(b.changedAt) })
			v.spots = slices.DeleteFunc(v.spots, func(s spot) bool { return s.changedAt.Equal(oldest.changedAt) })
		}
		v.spots = append(v.spots, fresh)
	case s == nil:
	case s.explains(r) && (!s.outlier || s.resembles(r)):
		s.cover(r)
		v.repeat(s, now)
	case s.animated(now) && s.changes >= s.nextOutlier:
		// As when all of a clock's digits change. Starting afresh would lose the spot: a quick bot leaves no pause to relearn it
		// in.
		s.outlier, s.nextOutlier = true, s.changes+len(s.recent)
		v.repeat(s, now)
	case s.actions != v.actions, small(s.bounds.Union(r)) != small(r):
		*s = fresh
	default: // a spinner may not have gone all the way round yet
		fresh.recent, fresh.changes = s.recent, s.changes
		*s = fresh
		s.cover(r)
	}
}

// nearest returns the spot of r's own class of size that shares most with it, or nil.
func (v *changeFilter) nearest(r image.Rectangle) (best *spot) {
	most := 0
	for i := range v.spots {
		s := &v.spots[i]
		if shared := area(r.Intersect(s.bounds)); shared > most && small(s.bounds) == small(r) {
			best, most = s, shared
		}
	}
	return best
}

func (v *changeFilter) repeat(s *spot, now time.Time) {
	gap, between, animated := now.Sub(s.changedAt), v.actions-s.actions, s.animated(now)
	if gap == 0 {
		return // another part of it, in the same look
	}
	if s.run++; between > 0 || gap > slack && !small(s.bounds) {
		s.run, s.runBegan = 1, now
	}
	unprompted := s.run >= animationRun && now.Sub(s.runBegan) >= animationTime && now.Sub(v.actionAt) >= reactionTime
	minuteHand := small(s.bounds) && (gap-time.Minute).Abs() <= slack && between != 1
	switch {
	case unprompted, minuteHand, animated && between != 1:
		s.animatedAt = now
	case !animated:
		s.animatedAt = time.Time{}
	}
	// An action's extra look can make the gap a moment, which the regular looks could not keep up with.
	s.changedAt, s.gap, s.actions = now, max(gap, lookEvery), v.actions
}

func (v *changeFilter) animated(now time.Time) (places []image.Rectangle) {
	for i := range v.spots {
		if s := &v.spots[i]; s.animated(now) {
			places = append(places, s.bounds)
		}
	}
	return places
}
