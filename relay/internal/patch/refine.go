package patch

import (
	"slices"

	"github.com/screenrelay/screenrelay/relay/internal/region"
)

const (
	// A refinement is a share of a budget, so that a change that comes just after it hardly waits.
	refinementShare    = 2
	minRefinementBytes = 3 << 10 // less would be mostly parity
	// maxRefinementBytes is for a link too fast to have a budget.
	maxRefinementBytes = 256 << 10
)

// refine takes what has rested one step towards the truth, the worst first.
func (p *Planner) refine(d *draft) {
	bytes := maxRefinementBytes
	if d.Budget > 0 {
		bytes = max(d.Budget/refinementShare, minRefinementBytes)
	}
	for b, blurred := range slices.Backward(d.blurs[:]) {
		grade, worthwhile := blurAt(b).next(d.Request)
		if !worthwhile {
			continue
		}
		for _, r := range d.rested(blurred) {
			for _, band := range appendBands(nil, r, min(grade.pixelsWithin(bytes), d.maxJPEGPixels()), grade) {
				band.plain = true
				op := p.encode(d.Request, band, grade)
				if d.cost > 0 && d.cost+op.Cost() > bytes {
					return // it is cached for the next time
				}
				d.add(op, grade)
			}
		}
		if len(d.ops) > 0 {
			return
		}
	}
}

func (d *draft) rested(blurred region.Region) region.Region {
	rested := blurred
	for _, r := range blurred {
		for i, part := range d.To.Cells(r) {
			if !d.Rested && d.From.partRestsAt(i, part).After(d.now) {
				rested = rested.Without(part)
			}
		}
	}
	return rested
}
