package analytics

import (
	"image"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/relay/activity"
)

var (
	clockPlace = box(700, 10, 20, 14)
	videoPlace = box(400, 300, 320, 240)
	label      = box(100, 100, 10, 14)
)

func TestWhatMovesByItselfIsNoRealChange(t *testing.T) {
	for name, c := range map[string]struct {
		period time.Duration
		place  image.Rectangle
		real   bool
	}{
		"caret":          {lookEvery, box(50, 50, 1, 18), false},
		"block cursor":   {lookEvery, box(60, 60, 9, 18), false},
		"seconds":        {time.Second, clockPlace, false},
		"minutes":        {time.Minute, clockPlace, false},
		"endless bar":    {lookEvery, box(0, 0, 800, 4), false},
		"video":          {lookEvery, videoPlace, true},
		"slow slideshow": {5 * time.Second, videoPlace, true},
	} {
		s := newScene(t)
		s.every(c.period, c.place, 1000)
		s.pass(max(time.Minute, 5*c.period)) // well past animationLasts
		if idle := s.idle(); idle < 10 != c.real {
			t.Errorf("%s: idle for %v s", name, idle)
		}
	}
}

func TestTypingByAnUnseenHandIsReal(t *testing.T) {
	s := newScene(t)
	s.every(time.Second, clockPlace, 1000)
	for n := range 60 {
		s.Fill(box(20+9*n, 200, 10, 16), uint32(n)) // a letter, and the caret's old place
		if s.pass(lookEvery); s.idle() > 0 {
			t.Fatalf("letter %d was ignored", n)
		}
	}
}

func TestStuck(t *testing.T) {
	panel := box(20, 260, 220, 120) // larger than a spinner
	for name, c := range map[string]struct {
		effect func(s *scene, n int)
		want   string
	}{
		"nothing": {func(*scene, int) {}, activity.NoEffect},
		"a button that only flashes": {func(s *scene, _ int) {
			s.Fill(label, 7)
			s.pass(lookEvery)
			s.Fill(label, 8)
		}, activity.NoEffect},
		"two panels":       {func(s *scene, n int) { s.write(panel, n%2) }, activity.Cycle},
		"four panels":      {func(s *scene, n int) { s.write(panel, n%4) }, activity.Cycle},
		"new panels":       {func(s *scene, n int) { s.write(panel, n) }, ""},
		"a list and items": {func(s *scene, n int) { s.write(panel, n%2*n) }, ""},
		"a counter":        {func(s *scene, n int) { s.Fill(label, uint32(n)) }, ""},
		"a slow counter":   {func(s *scene, n int) { s.pass(3 * time.Second); s.Fill(label, uint32(n)) }, ""},
		"a page in two goes": {func(s *scene, n int) {
			s.write(panel, 0)
			s.pass(2 * time.Second)
			s.write(panel, n+1)
		}, ""},
	} {
		for _, pause := range []time.Duration{time.Second, 4 * time.Second} {
			for _, busy := range []bool{false, true} {
				s := newScene(t)
				if busy {
					s.every(time.Second, clockPlace, 1000)
					s.every(lookEvery, box(50, 50, 1, 18), 2)
					s.movers = append(s.movers, func(tick int) { s.Fill(box(448, 320, 192, 140), uint32(tick)) })
					s.pass(4 * time.Second)
				}
				verdicts := s.repeat(16, pause, func(n int) { c.effect(s, n) })
				early := slices.ContainsFunc(verdicts[:4], func(v string) bool { return v != "" })
				if early || verdicts[15] != c.want || slices.Max(verdicts) != c.want {
					t.Errorf("%s every %v, busy %v: %q", name, pause, busy, verdicts)
				}
			}
		}
	}
}

// The bot is too quick for a place to be learnt again.
func TestOneWiderChangeDoesNotUnlearnAPlace(t *testing.T) {
	for name, c := range map[string]struct{ usual, wider image.Rectangle }{
		"a clock strikes the hour": {clockPlace, box(640, 10, 80, 14)},
		"a video gets a caption":   {box(448, 320, 192, 140), box(448, 320, 192, 260)},
	} {
		s := newScene(t)
		s.every(lookEvery, c.usual, 1000)
		s.pass(4 * time.Second)
		verdicts := s.repeat(4+deadLimit, time.Second, func(n int) {
			if n == 1 {
				s.Fill(c.wider, 0xFF0000)
			}
		})
		if verdicts[deadLimit] != "" || verdicts[len(verdicts)-1] != activity.NoEffect {
			t.Errorf("%s: %q", name, verdicts)
		}
	}
}

func TestWhatReplacesAnAnimationIsNotExcused(t *testing.T) {
	for name, c := range map[string]struct{ animation, result, answer image.Rectangle }{
		"a spinner": {box(100, 100, 32, 32), box(100, 100, 150, 32), label},
		"a video":   {videoPlace, box(300, 200, 480, 380), box(420, 320, 200, 160)},
	} {
		s := newScene(t)
		s.every(lookEvery, c.animation, 1000)
		s.pass(4 * time.Second)
		s.movers = nil
		s.Fill(c.result, 0xFF0000)
		s.pass(lookEvery)
		if verdicts := s.repeat(10, time.Second, func(n int) { s.Fill(c.answer, uint32(n)) }); slices.Max(verdicts) != "" {
			t.Errorf("after %s: %q", name, verdicts)
		}
	}
}

// Xvnc may answer a read with no new pixels, as it does after the pointer has moved.
func TestAVideoStaysKnownAcrossAMissedRead(t *testing.T) {
	s := newScene(t)
	s.video(videoPlace)
	s.pass(4 * time.Second)
	s.now = s.now.Add(10 * time.Millisecond) // an action's own look, just after the regular one
	s.photo(videoPlace, 1000)
	s.look(s.Commit(), 1, s.now)
	s.now = s.now.Add(2 * lookEvery)
	if verdicts := s.repeat(2+deadLimit, time.Second, func(int) {}); verdicts[len(verdicts)-1] != activity.NoEffect {
		t.Errorf("%q", verdicts)
	}
}

func TestAPlaceGrowsToWhatKeepsChanging(t *testing.T) {
	s := newScene(t)
	s.every(lookEvery, clockPlace, 1000)
	s.pass(4 * time.Second)
	s.every(2*time.Second, box(700, 10, 60, 14), 1000)
	if s.pass(30 * time.Second); s.idle() < 10 {
		t.Errorf("idle for %v s", s.idle())
	}
}

func TestAVideoExcusesOnlyItsOwnPlace(t *testing.T) {
	s := newScene(t)
	s.write(box(380, 10, 380, 580), 1) // the column that it appears in
	s.pass(lookEvery)
	s.video(videoPlace)
	s.pass(2 * time.Second)
	if verdicts := s.repeat(10, time.Second, func(n int) { s.Fill(box(400+9*n, 100, 9, 14), 1) }); slices.Max(verdicts) != "" {
		t.Errorf("typing above it: %q", verdicts)
	}
}

func TestStuckEnds(t *testing.T) {
	for name, end := range map[string]func(*scene){
		"a late answer": func(s *scene) { s.write(screen, 1) },
		"a takeover":    func(s *scene) { s.pause(activity.Takeover, s.now) },
		"a new size":    func(s *scene) { s.Resize(image.Pt(640, 480)) },
		"giving up":     func(s *scene) { s.pass(giveUpAfter) },
	} {
		s := newScene(t)
		s.repeat(deadLimit, time.Second, func(int) {})
		if s.pass(time.Minute); !s.marks().Stuck {
			t.Fatal("not stuck")
		}
		end(s)
		if s.pass(lookEvery); s.marks().Stuck {
			t.Errorf("still stuck after %s", name)
		}
	}
}

func TestBlank(t *testing.T) {
	s := newScene(t)
	s.Fill(screen, 0xFFFFFF)
	s.Fill(box(0, 0, 12, 20), 0) // the pointer
	if s.pass(2 * time.Second); s.marks().Blank {
		t.Error("blank too soon")
	}
	if s.pass(2 * time.Second); !s.marks().Blank {
		t.Error("not blank")
	}
	s.write(box(100, 300, 400, 20), 1)
	if s.pass(5 * time.Second); s.marks().Blank {
		t.Error("blank with a line of text")
	}
}

func TestContent(t *testing.T) {
	scroll := func(by image.Point) func(*scene) {
		return func(s *scene) {
			moved := screen.Intersect(screen.Sub(by))
			s.write(screen, 5)
			s.Blit(moved, s.last, moved.Min.Add(by))
		}
	}
	for name, c := range map[string]struct {
		change func(*scene)
		share  func(activity.Content) float64
	}{
		"text":      {func(s *scene) { s.write(screen, 5) }, func(c activity.Content) float64 { return c.Text }},
		"photo":     {func(s *scene) { s.photo(videoPlace, 5) }, func(c activity.Content) float64 { return c.Photo }},
		"down":      {scroll(image.Pt(0, 120)), func(c activity.Content) float64 { return c.Scroll }},
		"page down": {scroll(image.Pt(0, 520)), func(c activity.Content) float64 { return c.Scroll }},
		"sideways":  {scroll(image.Pt(-90, 0)), func(c activity.Content) float64 { return c.Scroll }},
	} {
		s := newScene(t)
		c.change(s)
		s.pass(lookEvery)
		if now := s.summary(s.now); c.share(now.Content) < 0.9 {
			t.Errorf("%s: %+v", name, now.Content)
		}
	}
}

func TestAVideosFigures(t *testing.T) {
	s := newScene(t)
	s.video(videoPlace)
	s.pass(11 * time.Second)
	now, share := s.summary(s.now.Add(lookEvery/2)), float64(area(videoPlace))/float64(area(screen))
	if now.Content.Motion < 0.99 || math.Abs(now.Changing/share-1) > 0.1 || math.Abs(now.ChangesPerSecond-2) > 0.2 {
		t.Errorf("on %v of the screen: %+v", share, now)
	}
	peak := func() uint8 { return slices.Max(s.heat.picture(s.now).Levels.Pix) }
	if levels := s.heat.picture(s.now).Levels; levels.GrayAt(30, 25).Y != 255 || levels.GrayAt(24, 25).Y != 0 {
		t.Error("the heat is not where the video is")
	}
	s.movers = nil
	if s.pass(15 * time.Minute); peak() != 0 || len(s.timeline) != activity.Steps || s.summary(s.now).Changing != 0 {
		t.Errorf("long after: heat %d, %d steps, %+v", peak(), len(s.timeline), s.summary(s.now))
	}
}
