package playback

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"
)

// An instant is a time in milliseconds, as exact as recordings are: since 1970 or, in an outline, since its file's start.
type instant int64

const (
	second = instant(1000)
	never  = instant(math.MaxInt64 / 2)
)

func instantOf(t time.Time) instant { return instant(t.UnixMilli()) }

func now() instant { return instantOf(time.Now()) }

func (t instant) time() time.Time { return time.UnixMilli(int64(t)).UTC() }

// A span includes its Start, but not its End.
type span struct{ Start, End instant }

// spans are in order, and neither overlap nor touch.
type spans []span

// with adds a span that starts no earlier than the last.
func (s spans) with(next span) spans {
	switch last := len(s) - 1; {
	case next.End <= next.Start:
	case last >= 0 && next.Start <= s[last].End:
		s[last].End = max(s[last].End, next.End)
	default:
		s = append(s, next)
	}
	return s
}

// switched begins a span that has no end yet, or ends that one.
func (s spans) switched(at instant, on bool) spans {
	if on {
		return s.with(span{at, never})
	} else if last := len(s) - 1; last >= 0 && s[last].End == never {
		return s[:last].with(span{s[last].Start, at})
	}
	return s
}

func union(sets ...spans) (all spans) {
	for _, next := range slices.SortedFunc(slices.Values(slices.Concat(sets...)), func(a, b span) int { return cmp.Compare(a.Start, b.Start) }) {
		all = all.with(next)
	}
	return all
}

// from returns the spans that end after t.
func (s spans) from(t instant) spans {
	return s[sort.Search(len(s), func(i int) bool { return s[i].End > t }):]
}

func (s spans) without(holes spans) (rest spans) {
	for _, one := range s {
		for _, hole := range holes.from(one.Start) {
			if hole.Start >= one.End {
				break
			}
			rest, one.Start = rest.with(span{one.Start, hole.Start}), hole.End
		}
		rest = rest.with(one)
	}
	return rest
}

func (s spans) within(bounds span) spans {
	return s.without(spans{{-never, bounds.Start}, {bounds.End, never}})
}

func (s spans) shifted(by instant) (moved spans) {
	for _, one := range s {
		moved = append(moved, span{one.Start + by, one.End + by})
	}
	return moved
}

// around returns the span that holds t or, if there is none, the space between two that does.
func (s spans) around(t instant) (_ span, inside bool) {
	later, space := s.from(t), span{-never, never}
	if len(later) > 0 && later[0].Start <= t {
		return later[0], true
	}
	if len(later) > 0 {
		space.End = later[0].Start
	}
	if earlier := s[:len(s)-len(later)]; len(earlier) > 0 {
		space.Start = earlier[len(earlier)-1].End
	}
	return space, false
}
