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
	"github.com/screenrelay/screenrelay/relay/internal/film"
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

func TestShreddedBlursAreSimplifiedWithoutLosingAnyOrBlurringWhatIsExact(t *testing.T) {
	var shreds blurs
	for i := range 3 * maxFragments {
		shreds.set(image.Rect(0, 0, 2, 2).Add(image.Pt(i%40*5, i/40*5)), blur{1, i%2 == 0})
	}
	simple := shreds
	simple.simplify(frame.Grid{Size: shopSize})
	all, was := slices.Concat(simple[:]...), slices.Concat(shreds[:]...)
	if len(all) > 8 || len(was.Without(all...)) > 0 || len(simple[blur{1, true}.index()].Without(was...)) > 0 {
		t.Errorf("they became %v", simple)
	}
}

func TestAViewerThatTurnsLossyCodingOffGetsNoMoreOfIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		page, _ := shop(4)
		p, viewer := newPlanner(), newModel(shopSize)
		for !viewer.holding.Shows(page) {
			viewer.step(p, page, 4096)
		}
		time.Sleep(restBeforeRefinement)
		if got := kinds(p.Plan(Request{From: viewer.holding, To: page, Budget: 4096})); got == nil || slices.Contains(got, picture.JPEG) {
			t.Errorf("it was refined by %v", got)
		}
	})
}

func TestAPhotoThatSharesTilesWithAFilmIsRefinedWhileThatPlays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(5, 5))
		player, photo := image.Rect(0, 0, 320, 200), image.Rect(0, 204, 320, 300)
		p, desktop := newPlanner(), frame.NewBuilder(frame.Black(shopSize))
		desktop.Paint(photo, scripted.Photo(random, photo.Size()))
		r := Request{From: Nothing(shopSize), Profile: likeNoVNC, Still: sharpest(likeNoVNC)}
		for range 6 {
			time.Sleep(restBeforeRefinement / 4)
			desktop.Paint(player, scripted.Photo(random, player.Size()))
			r.To = desktop.Commit()
			r.Film = &film.Area{Parts: region.Region{player}, Serial: r.To.Serial, Until: time.Now().Add(restBeforeRefinement)}
			for !r.From.Shows(r.To) || !r.From.RefinableAt(r.Profile).After(time.Now()) {
				r.From = p.Plan(r).Result
			}
		}
		if blurred := slices.Concat(r.From.blurs[:]...); blurred.Overlaps(photo) || blurred.Pixels() != region.Pixels(player) {
			t.Errorf("%v is blurred", blurred)
		}
	})
}
