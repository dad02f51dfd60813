package patch

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/region"
)

var shopSize = image.Pt(640, 480)

// shop has photos on black, which a new viewer must not be taken to have. They leave slivers in the tiles around them,
// and have text close under them.
func shop(seed uint64) (_ *frame.Frame, photos region.Region) {
	random := rand.New(rand.NewPCG(seed, 7))
	desktop := frame.NewBuilder(frame.Black(shopSize))
	for _, at := range []image.Point{{59, 3}, {330, 3}, {59, 251}, {330, 251}} {
		photo := image.Rect(0, 0, 262, 193).Add(at)
		desktop.Paint(photo, scripted.Photo(random, photo.Size()))
		desktop.Paint(image.Rect(0, 0, 200, 16).Add(at).Add(image.Pt(0, 196)), scripted.Text(random, image.Pt(200, 16)))
		photos = append(photos, photo)
	}
	return desktop.Commit(), photos
}

func TestPhotosAreLossyToTheirEdgesAndNoFurther(t *testing.T) {
	page, photos := shop(1)
	for _, budget := range []int{0, 16 << 10} {
		p, viewer, messages := newPlanner(), newModel(shopSize), 0
		for !viewer.holding.Shows(page) {
			if slices.Contains(kinds(viewer.step(p, page, budget)), picture.JPEG) {
				messages++
			}
			viewer.check(t)
		}
		blurred := slices.Concat(viewer.holding.blurs[:]...)
		if exact, text := photos.Without(blurred...), blurred.Without(photos...); len(exact)+len(text) > 0 || messages != 1 {
			t.Errorf("budget %d: in %d messages, %v of the photos went exactly, and %v around them did not", budget, messages, exact, text)
		}
	}
}

func TestTextOverAPhotoIsExactAtOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	desktop, window := frame.NewBuilder(frame.Black(shopSize)), image.Rect(131, 117, 440, 149)
	desktop.Paint(image.Rectangle{Max: shopSize}, scripted.Photo(random, shopSize))
	desktop.Paint(window, scripted.Text(random, window.Size()))
	viewer := newModel(shopSize)
	if viewer.step(newPlanner(), desktop.Commit(), 0); viewer.holding.blurs.overlaps(window) {
		t.Errorf("the blurs are %v", viewer.holding.blurs)
	}
}

func TestPhotosGoCoarseThenSharpThenExactInSmallSteps(t *testing.T) {
	const budget = 8 << 10
	for shown, want := range map[uint8][]blur{1: {{1, true}, {1, false}}, 3: {{3, true}, {3, false}}} {
		synctest.Test(t, func(t *testing.T) {
			page, photos := shop(3)
			p := newPlanner()
			r := Request{From: Nothing(shopSize), To: page, Profile: picture.Profile{Quality: 79, Shrink: shown}, Budget: budget}
			var stages []blur
			follow := func() {
				for !r.From.Shows(page) || !r.From.RefinableAt(r.Profile).IsZero() {
					time.Sleep(restBeforeRefinement)
					plan := p.Plan(r)
					if r.From = plan.Result; plan.Patch.Refinement && plan.Cost > 3*budget/4 {
						t.Fatalf("a refinement of %d bytes would hold up the next change", plan.Cost)
					}
					for b, blurred := range r.From.blurs {
						if 10*blurred.Pixels() > 9*photos.Pixels() {
							stages = slices.Compact(append(stages, blurAt(b)))
						}
					}
				}
			}
			if follow(); !slices.Equal(stages, want) || r.From.blurs.overlaps(page.Bounds()) != (shown > 1) {
				t.Errorf("shown %d times smaller, the photos went through %v and ended as %v", shown, stages, r.From.blurs)
			}
			r.Profile.Shrink = 1
			if follow(); r.From.blurs.overlaps(page.Bounds()) {
				t.Errorf("after zooming in, %v stays blurred", r.From.blurs)
			}
		})
	}
}

func TestShreddedBlursAreSimplifiedWithoutLosingAny(t *testing.T) {
	var shreds blurs
	for i := range 3 * maxFragments {
		shreds.set(image.Rect(0, 0, 2, 2).Add(image.Pt(i%40*5, i/40*5)), blur{1, i%2 == 0})
	}
	simple := shreds
	simple.simplify(frame.Grid{Size: shopSize})
	coarse := blur{1, true}.index()
	if len(slices.Concat(simple[:]...)) > 8 || len(shreds[coarse].Without(simple[coarse]...)) > 0 {
		t.Errorf("they became %v", simple)
	}
}
