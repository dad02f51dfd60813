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
	"github.com/screenrelay/screenrelay/internal/rig/workload"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

var likeNoVNC = picture.Profile{Quality: 79}

func newPlanner() *Planner { return &Planner{Counters: new(Counters), Encoded: func(time.Duration) {}} }

// A model viewer paints true pixels for exact operations and a poison for JPEG, and so shows
// whether a holding's account of it is right.
type model struct {
	screen  *frame.Builder
	holding *Holding
}

const poison = 0xABCDEF

func newModel(size image.Point) *model {
	m := &model{frame.NewBuilder(frame.Black(size)), Nothing(size)}
	m.screen.Fill(image.Rectangle{Max: size}, poison)
	return m
}

func (m *model) step(p *Planner, to *frame.Frame, budget int) *Plan {
	return m.apply(p.Plan(Request{From: m.holding, To: to, Profile: likeNoVNC, Budget: budget}), to)
}

func (m *model) apply(plan *Plan, to *frame.Frame) *Plan {
	for _, op := range plan.Patch.Ops {
		switch op.Kind {
		case picture.Copy:
			m.screen.Copy(op.Rect, op.From)
		case picture.JPEG:
			m.screen.Fill(op.Rect, poison)
		default:
			m.screen.Blit(op.Rect, to, op.Rect.Min)
		}
	}
	m.holding = plan.Result
	return plan
}

func (m *model) check(t *testing.T) {
	t.Helper()
	blurred := frame.NewBuilder(m.screen.Commit())
	for _, r := range slices.Concat(m.holding.blurs[:]...) {
		blurred.Blit(r, &m.holding.picture, r.Min)
	}
	shown := blurred.Commit()
	for i, tile := range m.holding.picture.Tiles {
		if tile == nil {
			continue
		}
		wrong := tile.Pix.Difference(shown.Tiles[i].Pix, shown.Cell(i))
		for y := wrong.Min.Y; y < wrong.Max.Y; y++ {
			if !slices.EqualFunc(tile.Pix.Row(wrong.Min.X, wrong.Max.X, y), shown.Run(wrong.Min.X, wrong.Max.X, y), func(held, has uint32) bool { return held == has || held == unknown[0] }) {
				t.Fatalf("the viewer differs from its holding in %v, which is not marked as blurred", wrong)
			}
		}
	}
}

func TestHoldingsStayTrueUnderAnyBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		size := image.Pt(420, 290)
		random := rand.New(rand.NewPCG(4, 4))
		p, desktop := newPlanner(), frame.NewBuilder(frame.Black(size))
		viewers := map[int]*model{0: newModel(size), 2048: newModel(size), 16384: newModel(size)}
		for range 250 {
			scripted.Scribble(random, desktop, size)
			time.Sleep(time.Duration(random.IntN(150)) * time.Millisecond)
			for _, budget := range []int{0, 2048, 16384} {
				if echo := p.PlanEcho(Request{From: viewers[budget].holding, To: desktop.Commit(), Profile: likeNoVNC}); echo != nil && budget > 0 {
					viewers[budget].apply(echo, desktop.Commit())
					viewers[budget].check(t)
				}
				if random.IntN(4) > 0 {
					viewers[budget].step(p, desktop.Commit(), budget)
					viewers[budget].check(t)
				}
			}
		}
		time.Sleep(restBeforeRefinement)
		last := desktop.Commit()
		for budget, m := range viewers {
			for steps := 0; !m.holding.Shows(last) || !m.holding.RefinableAt(likeNoVNC).IsZero(); steps++ {
				if m.step(p, last, budget); steps > 500 {
					t.Fatalf("budget %d never converges", budget)
				}
			}
			m.check(t)
		}
	})
}

func kinds(plan *Plan) (found []picture.Kind) {
	for _, op := range plan.Patch.Ops {
		found = append(found, op.Kind)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func TestTextIsExactAtOnceAndAPhotoOnceItRests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		size := image.Pt(256, 256)
		random := rand.New(rand.NewPCG(5, 5))
		p, desktop, viewer := newPlanner(), frame.NewBuilder(frame.Black(size)), newModel(size)
		desktop.Paint(image.Rectangle{Max: size}, scripted.Text(random, size))
		if got := kinds(viewer.step(p, desktop.Commit(), 0)); !slices.Equal(got, []picture.Kind{picture.Indexed}) {
			t.Errorf("text went as %v", got)
		}
		desktop.Paint(image.Rectangle{Max: size}, scripted.Photo(random, size))
		if got := kinds(viewer.step(p, desktop.Commit(), 0)); !slices.Equal(got, []picture.Kind{picture.JPEG}) {
			t.Errorf("a photo went as %v", got)
		}
		time.Sleep(time.Until(viewer.holding.RefinableAt(likeNoVNC)))
		if plan := viewer.step(p, desktop.Commit(), 0); !plan.Patch.Refinement || !plan.Result.RefinableAt(likeNoVNC).IsZero() {
			t.Errorf("a photo at rest was refined by %v, which leaves it lossy", kinds(plan))
		}
	})
}

func TestOnASlowLinkAnEchoGoesFirstAndMotionGetsCoarser(t *testing.T) {
	size := image.Pt(640, 480)
	random := rand.New(rand.NewPCG(6, 6))
	p, desktop, viewer := newPlanner(), frame.NewBuilder(frame.Black(size)), newModel(size)
	viewer.step(p, desktop.Commit(), 0)
	video, glyph := image.Rect(0, 0, 640, 384), image.Rect(500, 460, 516, 473)
	desktop.Paint(video, scripted.Photo(random, video.Size()))
	desktop.Paint(glyph, scripted.Text(random, glyph.Size()))
	sharp := p.Plan(Request{From: viewer.holding, To: desktop.Commit(), Profile: likeNoVNC}).Cost

	if echo := p.PlanEcho(Request{From: viewer.holding, To: desktop.Commit(), Profile: likeNoVNC}); echo == nil || len(echo.Patch.Ops) != 1 || echo.Patch.Ops[0].Rect != glyph {
		t.Fatalf("the echo alone is %+v", echo)
	}
	if ops := viewer.step(p, desktop.Commit(), 2048).Patch.Ops; len(ops) != 1 || ops[0].Rect != glyph {
		t.Fatalf("the first update has %d operations, the first at %v", len(ops), ops[0].Rect)
	}
	coarse := 0
	for !viewer.holding.Shows(desktop.Commit()) {
		coarse += viewer.step(p, desktop.Commit(), 2048).Cost
	}
	if coarse > sharp/2 {
		t.Errorf("the video took %d bytes on a slow link and %d on a fast one", coarse, sharp)
	}
}

// BenchmarkPlan is all the work between a frame and its patch, for one viewer that keeps pace.
func BenchmarkPlan(b *testing.B) {
	for _, name := range []string{workload.Browsing, workload.Terminal, workload.Typing, workload.Motion} {
		b.Run(name, func(b *testing.B) {
			shots := workload.Frames(b, name)
			builder := frame.NewBuilder(frame.Black(workload.Size))
			var frames []*frame.Frame
			for _, shot := range shots {
				builder.Paint(shot.Rect, workload.Pixels(shot))
				frames = append(frames, builder.Commit())
			}
			start := newPlanner().Plan(Request{From: Nothing(workload.Size), To: frames[0]}).Result
			bytes := 0
			for b.Loop() {
				p, holding := newPlanner(), start
				bytes = 0
				for _, f := range frames[1:] {
					plan := p.Plan(Request{From: holding, To: f, Profile: likeNoVNC})
					holding, bytes = plan.Result, bytes+plan.Cost
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*(len(frames)-1)), "ns/frame")
			b.ReportMetric(float64(bytes)/float64(len(frames)-1), "bytes/frame")
		})
	}
}
