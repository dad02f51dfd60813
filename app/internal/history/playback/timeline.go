package playback

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/history/journal"
	"github.com/screenrelay/screenrelay/client"
)

// Timeline sums up the time from since to until, either of which may be zero for as far as anything is kept.
// Both ends of each of its spans are within that span.
func (l *Library) Timeline(ctx context.Context, since, until time.Time, buckets int) (client.Timeline, error) {
	files, err := l.shelf()
	if err != nil {
		return client.Timeline{}, err
	}
	now := files.now
	kept, err := l.kept(ctx, files.tapes, now)
	if err != nil {
		return client.Timeline{}, err
	}
	line := client.Timeline{Now: now.json(), Activity: make([]int, buckets), Actions: make([]int, buckets)}
	first, last := now, now
	if kept.Start < kept.End {
		first, last = kept.Start, kept.End-1
		line.First, line.Last = first.json(), last.json()
	}
	start := instantOf(cmp.Or(since, min(first, instantOf(cmp.Or(until, never.time()))).time()))
	end := instantOf(cmp.Or(until, max(last, start).time()))
	line.Start, line.End = start.json(), end.json()
	sum := tally{span: span{start, end + 1}, changed: make([]float64, buckets)}

	each, takeovers, err := l.takeovers.list()
	if err != nil {
		return line, err
	}
	for t := start; t <= min(end, now); {
		s, err := files.stretchAt(ctx, t)
		if err != nil {
			return line, err
		}
		if s.tape != nil {
			sum.add(s, s.covered.within(span{t, min(s.End, min(end, now)+1)}).without(s.outline.notices().shifted(s.tape.start)).without(takeovers))
		}
		t = s.End
	}
	line.Recorded, line.Takeovers = sum.recorded.json(), heldWithin(each, span{start, min(end, now) + 1})
	for i, changed := range sum.changed {
		line.Activity[i] = int(math.Ceil(100 * math.Sqrt(min(1, changed/sum.width()))))
	}
	for action, err := range l.journal.Marks(journal.Query{Since: start.time(), Until: end.time(), Types: []client.EventType{client.ActionDone}}) {
		if err != nil {
			return line, err
		}
		line.Actions[sum.bucket(instantOf(action.Time))]++
	}
	return line, nil
}

// kept spans all that the recordings and the journal keep.
func (l *Library) kept(ctx context.Context, tapes []*tape, now instant) (span, error) {
	kept := span{never, -never}
	for _, inwards := range []iter.Seq2[int, *tape]{slices.All(tapes), slices.Backward(tapes)} {
		for _, t := range inwards {
			o, err := t.look(ctx)
			if err != nil {
				return kept, err
			}
			if covered := o.Covered.shifted(t.start).within(span{-never, now + 1}); len(covered) > 0 {
				kept = span{min(kept.Start, covered[0].Start), max(kept.End, covered[len(covered)-1].End)}
				break
			}
		}
	}
	if first, last := l.journal.Extent(); !first.IsZero() {
		kept = span{min(kept.Start, instantOf(first)), max(kept.End, instantOf(last)+1)}
	}
	return kept, nil
}

// A tally gathers what was recorded in a span, which it divides into buckets.
type tally struct {
	span
	recorded spans
	changed  []float64 // for each bucket, the share of the screen that changed in a second, times the milliseconds that it did
}

func (t *tally) width() float64 { return float64(t.End-t.Start) / float64(len(t.changed)) }

func (t *tally) bucket(at instant) int {
	return min(max(0, int(float64(at-t.Start)/t.width())), len(t.changed)-1)
}

// add takes those parts of a stretch that have a picture.
func (t *tally) add(s stretch, pictured spans) {
	for _, part := range pictured {
		t.recorded = t.recorded.with(part)
	}
	for _, b := range s.outline.Activity {
		from := s.tape.start + instant(b.Second)*second
		for _, part := range pictured.from(from) {
			if part.Start >= from+second {
				break
			}
			t.spread(span{max(part.Start, from), min(part.End, from+second)}, b.share())
		}
	}
}

func (t *tally) spread(over span, share float64) {
	from, to := float64(over.Start-t.Start), float64(over.End-t.Start)
	for i := t.bucket(over.Start); i <= t.bucket(over.End); i++ {
		t.changed[i] += share * max(0, min(to, float64(i+1)*t.width())-max(from, float64(i)*t.width()))
	}
}

func heldWithin(each []takeover, bounds span) []client.HeldSpan {
	all := []client.HeldSpan{}
	for _, one := range each {
		for _, part := range (spans{one.span}).within(bounds).json() {
			all = append(all, client.HeldSpan{Span: part, Name: one.name, Reason: one.reason, Damage: one.damage})
		}
	}
	return all
}

func (s spans) json() []client.Span {
	all := []client.Span{}
	for _, one := range s {
		all = append(all, client.Span{Start: one.Start.json(), End: (one.End - 1).json()})
	}
	return all
}
