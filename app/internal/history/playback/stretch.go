package playback

import (
	"context"
	"slices"
	"sort"
)

// seam is the longest pause between two files that is no gap. One file's last block can be a heartbeat before its end,
// and the next takes a moment to make its first picture.
const seam = 3 * second / 2

// A stretch is a time for which one file answers. Where two overlap, as after the clock was set back, that is the one which begins later.
type stretch struct {
	span
	tape    *tape // nil before the first file
	outline *outline
	covered spans
	growing bool // the file is the newest, and was written so lately that more is to be expected
}

// A shelf is a library's files at a moment.
type shelf struct {
	tapes []*tape // that have begun, oldest first
	now   instant
}

func (l *Library) shelf() (shelf, error) {
	tapes, err := l.list()
	s := shelf{tapes, now()}
	s.tapes = tapes[:s.begunBy(s.now)]
	return s, err
}

func (h shelf) begunBy(t instant) int {
	return sort.Search(len(h.tapes), func(i int) bool { return h.tapes[i].start > t })
}

// stretchAt returns the stretch that holds t. It reads another file only if t is past the end of its own.
func (h shelf) stretchAt(ctx context.Context, t instant) (stretch, error) {
	begun := h.begunBy(t)
	s, earlier, err := lastPictured(ctx, h.tapes[:begun], t)
	end := s.recordedUntil()
	for _, next := range h.tapes[begun:] {
		if err != nil || next.start >= s.End {
			break
		}
		if t < end || next.start > end+seam {
			s.End = next.start
			break
		}
		var o *outline
		if o, err = next.look(ctx); err == nil && len(o.Covered) > 0 {
			s.End = min(s.End, next.start+o.Covered[0].Start)
		}
	}
	s.growing = s.End == never && end-seam < h.now && h.now < end+seam
	switch {
	case err != nil:
	case t < end:
		s.End = min(s.End, end)
	case s.End <= end+seam:
		s.covered = s.covered.with(span{end, s.End})
	case !s.growing:
		var outer stretch
		if outer, _, err = lastPictured(ctx, earlier, t); outer.recordedUntil() > t {
			outer.span = span{end, min(s.End, outer.recordedUntil())}
			s = outer
		}
	}
	return s, err
}

// lastPictured returns the stretch of the last file that has a picture by t, and the files before it.
func lastPictured(ctx context.Context, tapes []*tape, t instant) (s stretch, earlier []*tape, err error) {
	s.span = span{-never, never}
	for i, tape := range slices.Backward(tapes) {
		o, err := tape.look(ctx)
		if err != nil {
			return s, nil, err
		}
		if covered := o.Covered.without(o.Survey.Lost).shifted(tape.start); len(covered) > 0 && covered[0].Start <= t {
			s.Start, s.tape, s.outline, s.covered = covered[0].Start, tape, o, covered
			return s, tapes[:i], nil
		} else if len(covered) > 0 {
			s.End = min(s.End, covered[0].Start)
		}
	}
	return s, nil, nil
}

func (s stretch) recordedUntil() instant {
	if len(s.covered) == 0 {
		return -never
	}
	return s.covered[len(s.covered)-1].End
}
