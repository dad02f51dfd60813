package patch

import (
	"image"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/region"
	"github.com/screenrelay/screenrelay/rfb"
)

// A transcoder implements picture.Transcoder. It has a planner of its own, so that it evicts nothing that live viewers share.
type transcoder struct {
	profile picture.Profile
	planner Planner
	builder *frame.Builder
	holding *Holding // nil while the viewer has nothing
}

// NewTranscoder implements picture.NewTranscoder.
func NewTranscoder(profile picture.Profile) picture.Transcoder {
	return &transcoder{profile: profile, planner: Planner{Counters: new(Counters), Encoded: func(time.Duration) {}}}
}

func (t *transcoder) Show(p *rfb.Picture, changed image.Rectangle, budget int) (updates []picture.Update) {
	if t.holding == nil || t.holding.Size() != p.Size {
		t.builder, t.holding, changed = frame.NewBuilder(frame.Black(p.Size)), Nothing(p.Size), p.Bounds()
		updates = append(updates, picture.Update{Size: p.Size})
	}
	if changed = changed.Intersect(p.Bounds()); !changed.Empty() {
		// Whole rows lie end to end, and the builder keeps only what differs.
		t.builder.Paint(image.Rect(0, changed.Min.Y, p.Size.X, changed.Max.Y), p.Pix[changed.Min.Y*p.Size.X:])
	}
	for !t.holding.Shows(t.builder.Commit()) {
		if update := t.plan(budget); len(update.Ops()) > 0 {
			updates = append(updates, update)
		}
	}
	return updates
}

func (t *transcoder) Sharpen(budget int) picture.Update { return t.plan(budget) }

func (t *transcoder) plan(budget int) picture.Update {
	plan := t.planner.Plan(Request{From: t.holding, To: t.builder.Commit(), Profile: t.profile, Budget: budget, Rested: true})
	t.holding = plan.Result
	return picture.Update{Patch: &plan.Patch}
}

func (t *transcoder) Sharpness() picture.Sharpness {
	blurred := func(r region.Region) bool { return len(r) > 0 }
	switch {
	case t.holding == nil:
		return picture.Exact
	case slices.ContainsFunc(t.holding.blurs[1:], blurred):
		return picture.Coarse
	case blurred(t.holding.blurs[0]):
		return picture.Sharp
	}
	return picture.Exact
}

func (t *transcoder) Forget() { t.builder, t.holding = nil, nil }
