package playback

import (
	"context"
	"sort"
)

// seam is the longest pause between two files that is no gap. One file's last block can be a heartbeat before its end,
// and the next takes a moment to make its first picture.
const seam = 3 * second / 2

// A stretch is the time for which one file answers: from its first picture to that of the next. So where files overlap,
// as after the clock was set back, the one that begins later counts.
type stretch struct {
	span
	tape    *tape // nil before the first file
	outline *outline
	covered spans
	last    bool // no file follows
}

// stretchAt returns the stretch that holds t. It may end early, where the next file begins, if that spares reading it.
func stretchAt(ctx context.Context, tapes []*tape, t instant) (stretch, error) {
	s := stretch{span: span{-never, never}}
	later := sort.Search(len(tapes), func(i int) bool { return tapes[i].start > t })
	for i := later - 1; i >= 0 && s.tape == nil; i-- {
		o, err := tapes[i].look(ctx)
		if err != nil {
			return s, err
		}
		if covered := o.Covered.shifted(tapes[i].start); len(covered) > 0 && covered[0].Start <= t {
			s.Start, s.tape, s.outline, s.covered = covered[0].Start, tapes[i], o, covered
		} else if len(covered) > 0 {
			s.End = min(s.End, covered[0].Start)
		}
	}
	for _, next := range tapes[later:] {
		if next.start >= s.End {
			break
		}
		if end := s.recordedUntil(); t < end || next.start > end+seam {
			s.End = next.start
			if t < end {
				s.End = min(s.End, end)
			}
			s.covered = s.covered.within(s.span)
			return s, nil
		}
		o, err := next.look(ctx)
		if err != nil {
			return s, err
		}
		if len(o.Covered) > 0 {
			s.End = min(s.End, next.start+o.Covered[0].Start)
		}
	}
	if s.End <= s.recordedUntil()+seam {
		s.covered = s.covered.with(span{s.recordedUntil(), s.End})
	}
	s.covered, s.last = s.covered.within(s.span), s.End == never
	return s, nil
}

func (s stretch) recordedUntil() instant {
	if len(s.covered) == 0 {
		return -never
	}
	return s.covered[len(s.covered)-1].End
}
