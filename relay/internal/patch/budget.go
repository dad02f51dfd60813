package patch

import (
	"cmp"
	"slices"
	"time"
)

const (
	urgentPixels = 2048
	// photoPatience is how long text that keeps changing may keep photos waiting.
	photoPatience = 700 * time.Millisecond
)

// rank puts first what may be an echo of the person's input: by its place, or by its size.
func (r *Request) rank(p piece) int {
	if p.pixels <= urgentPixels || p.rect.Overlaps(r.Focus) {
		return 0
	}
	return 1
}

// spend adds the most important text that fits the budget, and at least one piece. Photos follow it all at once, so that none is
// ever pieced together from different moments. It reports whether nothing was given up.
func (p *Planner) spend(d *draft, text, photos []piece) (whole bool) {
	// Oldest first within a rank, or the bottom of a busy screen would never have its turn.
	slices.SortStableFunc(text, func(a, b piece) int { return cmp.Or(d.rank(a)-d.rank(b), a.since.Compare(b.since)) })
	sent, spent := 0, d.cost
	for ; sent < len(text) && d.cost-spent < d.Budget; sent++ {
		d.add(p.encode(d.To, text[sent], d.Profile, Grade{}), Grade{})
	}
	if len(photos) == 0 {
		return sent == len(text)
	}
	grade := firstGrade(pixelsOf(photos), d.Request)
	waited := d.now.Sub(slices.MinFunc(photos, func(a, b piece) int { return a.since.Compare(b.since) }).since)
	// Text need not wait for the packets of large photos, but it gets only one message's start.
	small := typicalBytes(readable, pixelsOf(photos), d.Profile) <= float64(d.Budget)/2
	if waited < photoPatience && (sent < len(text) || sent > 0 && waited == 0 && !small) {
		return false
	}
	p.addAll(d, photos, grade)
	return sent == len(text) && grade == sharpest(d.Profile)
}

// PlanEcho returns a plan of just the small changes beside motion, or nil if there are none or no motion.
// It is for the one viewer that is typing, so it is not shared.
func (p *Planner) PlanEcho(r Request) *Plan {
	d := newDraft(&r, time.Now())
	lacks := slices.Clone(d.missing)
	if r.From.Lacks(r.Film) {
		d.painted = append(d.painted, r.Film.Parts...) // for now: the film's own changes are no echo
		d.tighten()
	}
	text, photos := d.pieces()
	if len(photos) == 0 && r.Film == nil {
		return nil // the small pieces of a scroll are better found as a move
	}
	d.missing, d.painted = lacks, nil
	slices.SortStableFunc(text, func(a, b piece) int { return a.pixels - b.pixels })
	room := urgentPixels
	for _, piece := range text {
		if piece.pixels <= room {
			room -= piece.pixels
			d.add(p.encode(r.To, piece, r.Profile, Grade{}), Grade{})
		}
	}
	if len(d.ops) == 0 {
		return nil
	}
	plan := new(Plan)
	plan.finish(d)
	return plan
}
