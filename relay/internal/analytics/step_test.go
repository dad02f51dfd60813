package analytics

import (
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay/activity"
)

const (
	ms                = time.Millisecond
	stepLimit         = 6 * time.Second
	paper, grey, blue = 0xFFFFFF, 0xDDDDDD, 0x2255CC
)

var (
	buttonPlace = box(20, 20, 140, 40)
	fieldPlace  = box(20, 130, 200, 24)
	wordsPlace  = box(20, 300, 70, 16)
	resultPlace = box(20, 300, 230, 220)
	stagePlace  = box(256, 10, 534, 580) // right beside the result
)

// A sight paints something as it looks at an age.
type sight func(d *desk, age time.Duration)

func flat(r image.Rectangle, colour uint32) sight {
	return func(d *desk, _ time.Duration) { d.canvas.Fill(r, colour) }
}

func strokes(r image.Rectangle) sight {
	return func(d *desk, _ time.Duration) {
		d.canvas.Fill(r, paper)
		for x := r.Min.X; x < r.Max.X; x += 7 {
			d.canvas.Fill(image.Rect(x, r.Min.Y, x+2, r.Max.Y), 0)
		}
	}
}

func flicker(r image.Rectangle, period time.Duration, colours int) sight {
	return func(d *desk, age time.Duration) { d.canvas.Fill(r, uint32(blue+int(age/period)%colours)) }
}

func ring(r image.Rectangle) sight {
	return func(d *desk, _ time.Duration) { d.canvas.Fill(r, 0); d.canvas.Fill(r.Inset(2), paper) }
}

func sliding(d *desk, age time.Duration) {
	d.canvas.Fill(box(300, 100, 490, 120), paper)
	d.canvas.Fill(box(300+int(185-185*math.Cos(age.Seconds()*math.Pi/2)), 100, 120, 120), blue)
}

// footage has a still scene, in which something happens here and there.
func footage() sight {
	still := scripted.Photo(rand.New(rand.NewPCG(1, 1)), image.Pt(320, 256))
	patches := scripted.Photo(rand.New(rand.NewPCG(2, 1)), image.Pt(40, 400))
	return func(d *desk, age time.Duration) {
		d.canvas.Paint(box(320, 64, 320, 256), still)
		d.canvas.Paint(box(460, 170, 40, 40), patches[int(age/(40*ms))%300*40:][:40*40])
		if n := int(age / (700 * ms)); n%2 == 1 {
			d.canvas.Paint(box(350+n*53%220, 80+n*31%180, 40, 40), patches[:40*40])
		}
	}
}

// A cue shows a sight from some time after it is given.
type cue struct {
	after time.Duration
	sight
}

// show paints the cues over what is there already.
func (d *desk) show(cues ...cue) {
	d.locked(func() {
		below, given := d.paint, time.Now()
		d.paint = func() {
			below()
			for _, c := range cues {
				if age := time.Since(given) - c.after; age >= 0 {
					c.sight(d, age)
				}
			}
		}
	})
}

// onPage runs a test on an empty page, which nobody watches: it is read twice a second.
func onPage(t *testing.T, test func(*testing.T, *desk)) {
	onDesk(t, func(t *testing.T, d *desk) {
		d.locked(func() { d.paint = func() {}; d.canvas.Fill(screen, grey) })
		d.capture()
		time.Sleep(2 * time.Second)
		d.fill(screen, paper)
		go func() {
			for range wait.Every(t.Context(), lookEvery) {
				if wait.For(t.Context(), 5*ms) == nil { // just too late for the analyser's look
					_ = d.Confirm(t.Context())
				}
			}
		}()
		test(t, d)
	})
}

func (d *desk) do(t *testing.T, action activity.Action, at image.Rectangle, effects ...cue) {
	_ = d.Act(t.Context(), action, func() error {
		time.Sleep(10 * ms)
		d.locked(func() { d.pointer = []image.Point{at.Min.Add(image.Pt(8, 8))} })
		d.show(effects...)
		return nil
	})
}

// picture is a screenshot with a duration.
func (d *desk) picture(t *testing.T, limit time.Duration) (took time.Duration, changed bool) {
	time.Sleep(ms)
	began := time.Now()
	if limit > 0 {
		if err := d.AwaitResult(t.Context(), limit); err != nil {
			t.Error(err)
		}
	}
	_ = d.Confirm(t.Context())
	seen := d.Newest()
	defer d.Remember(seen.Frame, seen.Epoch)
	return time.Since(began), d.Changed(seen.Frame, seen.Epoch)
}

func (d *desk) expect(t *testing.T, limit, after time.Duration, want bool) {
	t.Helper()
	if took, changed := d.picture(t, limit); took < after-10*ms || took > after+3*pollEvery || changed != want {
		t.Errorf("the picture came after %v with changed %v, want %v and %v", took, changed, after, want)
	}
}

var (
	hover  = cue{0, flat(buttonPlace, blue)}
	answer = strokes(resultPlace)
)

func TestAPictureAwaitsTheResult(t *testing.T) {
	for name, c := range map[string]struct {
		direct  bool
		at      image.Rectangle
		effects []cue
		after   time.Duration
	}{
		"at once":                 {false, buttonPlace, []cue{hover, {0, answer}}, restTime},
		"a coloured box":          {false, buttonPlace, []cue{hover, {0, flat(resultPlace, blue)}}, restTime},
		"a few words":             {false, buttonPlace, []cue{hover, {0, strokes(wordsPlace)}}, placeholderTime},
		"late":                    {false, buttonPlace, []cue{hover, {1500 * ms, answer}}, 1800 * ms},
		"late, after a lost ring": {false, buttonPlace, []cue{hover, {0, ring(fieldPlace)}, {1500 * ms, answer}}, 1800 * ms},
		"after Loading":           {false, buttonPlace, []cue{hover, {0, strokes(wordsPlace)}, {900 * ms, answer}}, 1200 * ms},
		"after a skeleton":        {false, buttonPlace, []cue{hover, {0, flat(resultPlace, grey)}, {900 * ms, answer}}, 1200 * ms},
		"after a spinner":         {false, buttonPlace, []cue{hover, {0, flicker(box(30, 310, 32, 32), 16*ms, 60)}, {2500 * ms, answer}}, 2800 * ms},
		"a spinner that stays":    {false, buttonPlace, []cue{hover, {0, flicker(box(30, 310, 32, 32), 16*ms, 60)}}, stepLimit / 2},
		"a video":                 {false, buttonPlace, []cue{hover, {0, flicker(stagePlace, 40*ms, 200)}}, leastPatience},
		"a checkbox":              {false, box(20, 200, 13, 13), []cue{{0, flat(box(20, 200, 13, 13), blue)}}, stepLimit / 2},
		"a field":                 {false, fieldPlace, []cue{{0, ring(fieldPlace)}, {0, flicker(box(25, 134, 1, 16), 500*ms, 2)}}, 500 * ms},
		"a letter":                {true, buttonPlace, []cue{{0, strokes(box(25, 134, 9, 12))}}, restTime},
	} {
		t.Run(name, func(t *testing.T) {
			onPage(t, func(t *testing.T, d *desk) {
				d.do(t, activity.Action{Direct: c.direct}, c.at, c.effects...)
				d.expect(t, stepLimit, c.after, true)
			})
		})
	}
}

func TestALateResultIsAwaitedAfterEnterInAFieldOrAMoveAway(t *testing.T) {
	late := cue{900 * ms, answer}
	onPage(t, func(t *testing.T, d *desk) {
		d.do(t, activity.Action{}, fieldPlace)
		d.do(t, activity.Action{Keys: true, Follows: true}, fieldPlace, cue{0, ring(fieldPlace)}, cue{0, flicker(box(25, 134, 1, 16), 500*ms, 2)}, late)
		d.expect(t, stepLimit, 1200*ms, true)
	})
	onPage(t, func(t *testing.T, d *desk) {
		d.do(t, activity.Action{}, buttonPlace, hover, late)
		d.do(t, activity.Action{Direct: true, Optional: true, Follows: true}, stagePlace, cue{0, flat(buttonPlace, grey)})
		d.expect(t, stepLimit, 1200*ms, true)
	})
}

func TestWhatMovedBeforeAnActionIsNotItsResult(t *testing.T) {
	for name, moving := range map[string]sight{
		"a caret":   flicker(box(400, 100, 1, 18), 500*ms, 2),
		"a spinner": flicker(box(400, 100, 32, 32), 16*ms, 61),
		"a clock":   flicker(box(400, 100, 9, 12), time.Second, 10),
		"a video":   flicker(stagePlace, 40*ms, 200),
		"footage":   footage(),
		"a box":     sliding,
	} {
		for _, age := range []time.Duration{30 * ms, 3300 * ms} {
			t.Run(fmt.Sprint(name, " of ", age), func(t *testing.T) {
				t.Parallel()
				step := func(after time.Duration, changed bool, effects ...cue) {
					onPage(t, func(t *testing.T, d *desk) {
						d.show(cue{0, moving})
						time.Sleep(age)
						d.do(t, activity.Action{}, buttonPlace, effects...)
						d.expect(t, 2500*ms, after, changed)
					})
				}
				step(restTime, true, hover, cue{0, answer})
				step(1800*ms, true, hover, cue{1500 * ms, answer})
				step(2500*ms, false)
			})
		}
	}
}

func TestASlowAnimationIsKnownByItsBeat(t *testing.T) {
	onPage(t, func(t *testing.T, d *desk) {
		d.show(cue{0, flicker(stagePlace, time.Second, 2)})
		time.Sleep(6200 * ms)
		d.do(t, activity.Action{}, buttonPlace)
		d.expect(t, stepLimit, stepLimit, false)
	})
}

func TestAnAnimationEndsWithItsPage(t *testing.T) {
	for _, pause := range []time.Duration{100 * ms, 1100 * ms} {
		onPage(t, func(t *testing.T, d *desk) {
			d.show(cue{0, flicker(stagePlace, 40*ms, 200)}, cue{3 * time.Second, flat(screen, grey)}, cue{3800 * ms, flat(screen, paper)})
			time.Sleep(3800*ms + pause)
			d.do(t, activity.Action{}, buttonPlace, cue{0, flicker(stagePlace, 40*ms, 200)})
			d.expect(t, stepLimit, leastPatience, true)
		})
	}
}

func TestWhatAPictureIsComparedWith(t *testing.T) {
	onPage(t, func(t *testing.T, d *desk) {
		// Nothing is asked for, so nothing is awaited.
		d.capture()
		d.expect(t, stepLimit, restTime, false)
		d.show(cue{0, flat(fieldPlace, grey)})
		d.expect(t, 0, 0, true)

		// What came before the action is not its result, though nobody has read it yet.
		d.show(cue{0, flat(fieldPlace, blue)})
		d.do(t, activity.Action{}, buttonPlace)
		d.expect(t, time.Second, time.Second, false)

		// A result that is there already.
		d.do(t, activity.Action{}, buttonPlace, cue{0, answer})
		time.Sleep(2 * time.Second)
		d.expect(t, stepLimit, 0, true)

		// A picture answers the actions that were sent together, and no earlier ones.
		for colour, together := range []bool{false, true} {
			d.do(t, activity.Action{}, buttonPlace, cue{0, flat(fieldPlace, uint32(colour))})
			d.do(t, activity.Action{Follows: together}, buttonPlace)
			d.expect(t, 0, 0, together)
		}
	})
}

func TestKeysAtACursorAreAChange(t *testing.T) {
	for name, c := range map[string]struct {
		cursor  image.Rectangle
		effects []cue
	}{
		"a letter at a block": {box(100, 100, 8, 16), []cue{{0, strokes(box(100, 100, 8, 16))}, {0, flicker(box(108, 100, 8, 16), 500*ms, 2)}}},
		"Home":                {box(100, 100, 1, 16), []cue{{0, flat(box(100, 100, 1, 16), paper)}, {0, flicker(box(30, 100, 1, 16), 500*ms, 2)}}},
	} {
		t.Run(name, func(t *testing.T) {
			onPage(t, func(t *testing.T, d *desk) {
				d.show(cue{0, flicker(c.cursor, 500*ms, 2)})
				time.Sleep(4 * time.Second)
				d.do(t, activity.Action{Direct: true}, buttonPlace, c.effects...)
				d.expect(t, stepLimit, restTime, true)
			})
		})
	}
}

func TestTheEchoOfALongActionIsNoAnimation(t *testing.T) {
	onPage(t, func(t *testing.T, d *desk) {
		_ = d.Act(t.Context(), activity.Action{Direct: true}, func() error {
			d.show(cue{0, flicker(resultPlace, 40*ms, 200)}, cue{4500 * ms, answer})
			time.Sleep(4 * time.Second)
			return nil
		})
		d.expect(t, stepLimit, 500*ms+restTime, true)
	})
}

func TestChangedTellsNothingOfATakeover(t *testing.T) {
	for _, lasts := range []time.Duration{0, 2 * time.Second} { // the first falls between two looks
		onPage(t, func(t *testing.T, d *desk) {
			d.capture()
			before := d.Newest()
			d.do(t, activity.Action{}, buttonPlace)
			d.changeHands()
			d.show(cue{0, answer})
			time.Sleep(lasts)
			d.changeHands()
			_ = d.Confirm(t.Context())
			d.expect(t, stepLimit, restTime, false)
			d.Remember(before.Frame, before.Epoch) // by a call that the takeover crossed
			d.expect(t, 0, 0, false)
		})
	}
	onPage(t, func(t *testing.T, d *desk) {
		d.do(t, activity.Action{}, buttonPlace)
		time.AfterFunc(time.Second, d.changeHands)
		if err := d.AwaitResult(t.Context(), stepLimit); !errors.Is(err, activity.ErrTakenOver) {
			t.Error(err)
		}
	})
}
