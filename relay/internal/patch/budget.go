package patch

import (
	"cmp"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
)

// What goes first when the link cannot take everything.
const (
	urgent = iota // an echo of the person's input, or small enough to be one
	text
	photo
)

const (
	urgentPixels = 2048
	// updatesPerPhoto is how many budgets one picture of all that moves may take before its quality is lowered.
	updatesPerPhoto = 3
)

// lowerQualities are few, so that viewers on similar links share pieces.
var lowerQualities = []uint8{60, 35, 15}

// pixelsWithin is the largest piece that is likely to fit a budget.
func pixelsWithin(budget int) int { return min(max(8*budget, maxTextPixels), maxPhotoPixels) }

func (r *Request) priority(p piece) int {
	switch {
	case p.photo:
		return photo
	case p.pixels <= urgentPixels || p.rect.Overlaps(r.Focus):
		return urgent
	default:
		return text
	}
}

// spend adds the most important pieces that fit the budget, and at least one. It reports whether nothing was given up.
func (p *Planner) spend(d *draft, r Request, pieces []piece) (whole bool) {
	// Oldest first within a priority, or the bottom of a busy screen would never have its turn.
	slices.SortStableFunc(pieces, func(a, b piece) int {
		return cmp.Or(r.priority(a)-r.priority(b), a.since.Compare(b.since))
	})
	profile := r.Profile
	for i, piece := range pieces {
		if i > 0 && d.cost >= r.Budget {
			return false
		}
		if piece.photo && (i == 0 || !pieces[i-1].photo) {
			profile.Quality = p.qualityFor(d, pieces[i:], r)
			if i > 0 && profile.Quality < r.Profile.Quality && r.priority(pieces[i-1]) == urgent {
				return false // an echo travels alone, so that it need not wait for a photo's packets
			}
		}
		d.add(p.encode(d.target, piece, profile), profile.Quality)
	}
	return profile == r.Profile
}

// PlanEcho returns a plan of just the small changes beside motion, or nil if there are none or no motion.
// It is for the one viewer that is typing, so it is not shared.
func (p *Planner) PlanEcho(r Request) *Plan {
	now, d := time.Now(), newDraft(r.From, r.To)
	pieces := layOut(missingTiles(d, r, now), maxPhotoPixels)
	if !slices.ContainsFunc(pieces, func(p piece) bool { return p.photo }) {
		return nil // the small pieces of a scroll are better found as a move
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return a.pixels - b.pixels })
	room := urgentPixels
	for _, piece := range pieces {
		if !piece.photo && piece.pixels <= room {
			room -= piece.pixels
			d.add(p.encode(d.target, piece, r.Profile), 0)
		}
	}
	if len(d.ops) == 0 {
		return nil
	}
	plan := new(Plan)
	plan.finish(d, r, now)
	return plan
}

// qualityFor encodes the largest piece at falling qualities, until its size suggests that all of them will fit.
func (p *Planner) qualityFor(d *draft, photos []piece, r Request) uint8 {
	sample := slices.MaxFunc(photos, func(a, b piece) int { return a.pixels - b.pixels })
	pixels := 0
	for _, piece := range photos {
		pixels += piece.pixels
	}
	fits := func(profile picture.Profile) bool {
		op := p.encode(d.target, sample, profile)
		return op.Cost()*pixels/sample.pixels <= updatesPerPhoto*r.Budget
	}
	profile := r.Profile
	for _, lower := range lowerQualities {
		if lower >= profile.Quality {
			continue
		}
		if fits(profile) {
			break
		}
		profile.Quality = lower
	}
	return profile.Quality
}
