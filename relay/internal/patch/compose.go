package patch

import (
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/motion"
)

// refinementBytes keeps exact photos, which are large and never urgent, from holding up the next change.
const refinementBytes = 256 << 10

// compose fills in a plan and reports whether it is what a viewer with no budget would get.
func (p *Planner) compose(plan *Plan, r Request, now time.Time) (whole bool) {
	d := newDraft(r.From, r.To)
	if r.From.Shows(r.To) {
		plan.Patch.Refinement = true
		d.recall(r.Cached)
		whole = p.refine(d, r, now)
	} else {
		whole = p.catchUp(d, r, now)
	}
	plan.finish(d, r, now)
	return whole
}

func (plan *Plan) finish(d *draft, r Request, now time.Time) {
	plan.Patch.Ops, plan.Result, plan.Cost = d.ops, d.holding(r.From, now), d.cost
	plan.Recalled, plan.ReadAt = d.recalled, oldestChange(r, plan.Result)
	for _, op := range d.ops {
		plan.CostsBy[op.Kind] += op.Cost()
	}
}

// oldestChange returns when the oldest change in a plan was read. Tiles that the viewer never had do not count as delayed.
func oldestChange(r Request, result *Holding) (oldest time.Time) {
	for i, had := range r.From.Tiles() {
		born := r.To.Tiles[i].Born
		if had != nil && had != result.Tiles()[i] && !born.IsZero() && (oldest.IsZero() || born.Before(oldest)) {
			oldest = born
		}
	}
	return oldest
}

func missingTiles(d *draft, r Request, now time.Time) (tiles []piece) {
	for i, missing := range d.missing {
		if missing.Empty() {
			continue
		}
		photo := r.Profile.Quality > 0 && LooksLikePhoto(d.target.Tiles[i].Pix, missing)
		tiles = append(tiles, piece{rect: missing, pixels: area(missing), photo: photo, since: r.From.dueSince(i, now)})
	}
	return tiles
}

func (p *Planner) catchUp(d *draft, r Request, now time.Time) (whole bool) {
	if !r.Profile.NoCopy {
		d.move(motion.Find(d.held, d.target, d.missing))
	}
	d.recall(r.Cached)
	tiles := missingTiles(d, r, now)
	if r.Budget > 0 {
		return p.spend(d, r, joinText(layOut(tiles, pixelsWithin(r.Budget)), r))
	}
	for _, op := range p.encodeAll(d.target, joinText(layOut(tiles, maxPhotoPixels), r), r.Profile) {
		d.add(op, r.Profile.Quality)
	}
	return true
}

// refine sharpens the tiles that have rested: first coarse JPEG to the viewer's own quality, then that to exact pixels.
func (p *Planner) refine(d *draft, r Request, now time.Time) (whole bool) {
	var coarse, fine []piece
	for i, lossy := range d.lossy {
		if lossy.area.Empty() || now.Sub(d.target.Tiles[i].Born) < restBeforeRefinement {
			continue
		}
		if tile := (piece{rect: lossy.area, pixels: area(lossy.area)}); lossy.quality < r.Profile.Quality {
			tile.photo = true
			coarse = append(coarse, tile)
		} else {
			fine = append(fine, tile)
		}
	}
	budget := refinementBytes
	if r.Budget > 0 {
		budget = r.Budget
	}
	pieces := layOut(coarse, 4*budget)
	if len(pieces) == 0 {
		pieces = layOut(fine, budget/3)
	}
	for _, piece := range pieces {
		if d.cost >= budget {
			break
		}
		d.add(p.encode(d.target, piece, r.Profile), r.Profile.Quality)
	}
	return r.Budget == 0
}
