package patch

import (
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay/internal/motion"
)

// compose fills in a plan and reports whether it is what a viewer with no budget would get.
func (p *Planner) compose(plan *Plan, r *Request, now time.Time) (whole bool) {
	d := newDraft(r, now)
	if r.From.Shows(r.To) {
		plan.Patch.Refinement = true
		d.recall()
		p.refine(d)
		whole = r.Budget == 0
	} else {
		d.move()
		d.recall()
		plan.FilmCost = p.paintFilm(d)
		whole = p.catchUp(d) && (r.Budget == 0 || plan.FilmCost == 0)
		d.blurs.simplify(r.To.Grid)
	}
	plan.finish(d)
	return whole
}

func (plan *Plan) finish(d *draft) {
	plan.Result = d.holding()
	plan.Patch.Ops, plan.Cost, plan.Recalled, plan.ReadAt = d.ops, d.cost, d.recalled, oldestChange(d.Request, plan.Result)
	for _, op := range d.ops {
		plan.CostsBy[op.Kind] += op.Cost()
	}
}

// oldestChange returns when the oldest change in a plan was read. Tiles that the viewer never had do not count as delayed.
func oldestChange(r *Request, result *Holding) (oldest time.Time) {
	for i, had := range r.From.Tiles() {
		if had != nil && had != result.Tiles()[i] {
			oldest = earliest(oldest, r.To.Tiles[i].Born)
		}
	}
	return oldest
}

// move copies what has only changed its place, apart from a film.
func (d *draft) move() {
	if d.Profile.NoCopy {
		return
	}
	changed := d.missing
	if d.From.Lacks(d.Film) {
		changed = slices.Clone(changed)
		d.setAside(changed)
	}
	moves := motion.Find(&d.From.picture, d.To, changed)
	if d.Budget == 0 { // no tile is left for later, so an unknown one was asked for again
		moves = slices.DeleteFunc(moves, d.landsOnUnknown)
	}
	d.copy(moves, d.From, picture.Op{Kind: picture.Copy})
}

// landsOnUnknown finds the copies that fail a viewer which asks for a part again because it has kept nothing else.
func (d *draft) landsOnUnknown(m motion.Move) bool {
	for i := range d.To.Cells(m.To) {
		if d.From.Tiles()[i] == nil {
			return true
		}
	}
	return false
}

// catchUp adds the other changes, as far as the budget goes. It reports whether nothing was given up.
func (p *Planner) catchUp(d *draft) (whole bool) {
	text, photos := d.pieces()
	for shelf, shelved := range d.Shelves {
		if shelved == nil || pixelsOf(photos) < minPhotoPixels {
			continue
		}
		if moves := motion.FindElsewhere(&shelved.picture, d.To, d.missing); moves != nil {
			d.copy(moves, shelved, picture.Op{Kind: picture.Unshelve, Shelf: shelf + 1})
			text, photos = d.pieces()
		}
	}
	text = joinText(text, d.lossyPlaces(photos), d.Request)
	if d.Profile.Only == picture.Bare { // a recorder has no link to spare, and would only store each photo twice
		for i := range photos {
			photos[i].photo, photos[i].plain = false, true
		}
	}
	if d.Budget > 0 {
		return p.spend(d, text, photos)
	}
	p.addAll(d, append(text, photos...), sharpest(d.Profile))
	return true
}
