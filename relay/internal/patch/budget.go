package patch

import (
	"cmp"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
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
		d.add(p.encode(d.Request, text[sent], Grade{}), Grade{})
	}
	if len(photos) == 0 {
		return sent == len(text)
	}
	waited := d.now.Sub(slices.MinFunc(photos, func(a, b piece) int { return a.since.Compare(b.since) }).since)
	// Text need not wait for the packets of large photos, but it gets only one message's start.
	small := typicalBytes(readable, pixelsOf(photos), d.Profile) <= float64(d.Budget)/2
	if waited < photoPatience && (sent < len(text) || sent > 0 && waited == 0 && !small) {
		return false
	}
	grade := p.gradeFor(d, photos)
	p.addAll(d, photos, grade)
	return sent == len(text) && grade == sharpest(d.Profile) && d.photoKind() == picture.JPEG
}

// gradeFor tries the likely grade, and lowers it if the photos have more detail than most. The pieces of the trial are cached.
func (p *Planner) gradeFor(d *draft, photos []piece) Grade {
	pixels, bytes := pixelsOf(photos), 0
	step := firstStep(pixels, 1, d.Request)
	if step < readable {
		for _, photo := range photos {
			op := p.encode(d.Request, photo, gradeAt(step, d.Profile))
			bytes += op.Cost()
		}
		step = max(step, firstStep(pixels, float64(bytes)/typicalBytes(step, pixels, d.Profile), d.Request))
	}
	return gradeAt(step, d.Profile)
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
			d.add(p.encode(d.Request, piece, Grade{}), Grade{})
		}
	}
	if len(d.ops) == 0 {
		return nil
	}
	plan := new(Plan)
	plan.finish(d)
	return plan
}
