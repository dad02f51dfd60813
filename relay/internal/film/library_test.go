package film

import (
	"image"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/region"
)

// A screening plays a small film at 30 frames a second.
type screening struct {
	Library
	t       *testing.T
	picture []uint32
	screen  *frame.Builder
	count   int
	before  map[*shot]*shot // the one that each is predicted from
}

var window = image.Rect(0, 0, 96, 64)

// A spectator's decoder must be given every frame since a key frame.
type spectator struct {
	Seat
	Demand
	decoded              *shot
	clips, stills, bytes int
}

func newScreening(t *testing.T) *screening {
	return &screening{t: t, picture: workload.Pixels(rig.Photo(image.Pt(window.Dx(), 400), 1)), screen: frame.NewBuilder(frame.Black(window.Max)), before: map[*shot]*shot{}}
}

func (s *screening) play(frames int, audience ...*spectator) {
	for range frames {
		time.Sleep(time.Second / 30)
		s.count++
		s.screen.Paint(window, s.picture[s.count*1237%20000:])
		f := s.screen.Commit()
		area := &Area{Parts: region.Region{window}, Window: window, Serial: f.Serial}
		for _, v := range audience {
			if clip, wait := s.Next(&v.Seat, f, area, v.Demand); wait == 0 {
				s.show(v, clip, area)
			}
		}
	}
}

func (s *screening) show(v *spectator, clip Clip, area *Area) {
	if clip.shots == nil {
		v.stills++
		return
	}
	for _, r := range s.reels {
		for i := 1; i < len(r.shots); i++ {
			s.before[r.shots[i]] = r.shots[i-1]
		}
	}
	for _, next := range clip.shots {
		if key := next.data[0]&1 == 0; !key && s.before[next] != v.decoded {
			s.t.Fatal("a viewer got a frame without the one before it")
		}
		v.decoded, v.bytes = next, v.bytes+len(next.data)
	}
	if v.clips++; v.decoded.serial != area.Serial {
		s.t.Fatal("a clip does not end at the present")
	}
}

func TestAHundredViewersShareAFewEncodingsThatFitTheSlowest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScreening(t)
		var audience []*spectator
		for i := range 100 {
			audience = append(audience, &spectator{Demand: Demand{Rate: 30e3 + 1500*float64(i), Shrink: 1}})
		}
		const seconds = 3
		s.play(30*seconds, audience...)
		if len(s.reels) > 2 {
			t.Errorf("there are %d encodings", len(s.reels))
		}
		for _, v := range audience {
			if v.clips < 22*seconds || float64(v.bytes) > 1.15*v.Rate*seconds {
				t.Fatalf("a viewer with %v bytes a second got %d frames in %d bytes", v.Rate, v.clips, v.bytes)
			}
		}
		used := s.Bytes()
		if s.Trim(time.Now().Add(2 * keepIdle)); used == 0 || s.Bytes() > 0 {
			t.Error("idle reels keep their memory")
		}
	})
}

func TestAViewerThatFallsBehindOrComesLateIsNeverLeftWithoutAPicture(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScreening(t)
		demand := Demand{Rate: 80e3, Shrink: 1}
		steady, hiccuping, stalling, late := &spectator{Demand: demand}, &spectator{Demand: demand}, &spectator{Demand: demand}, &spectator{Demand: demand}
		s.play(10, steady, hiccuping, stalling)
		s.play(5, steady)
		s.play(25, steady, hiccuping)
		if hiccuping.stills > 0 || hiccuping.bytes != steady.bytes {
			t.Errorf("after a hiccup, a viewer got %d stills and %d of %d bytes", hiccuping.stills, hiccuping.bytes, steady.bytes)
		}
		s.play(28, steady, stalling) // its key frame is then gone, and another not yet due
		s.play(30, steady, stalling, late)
		if stalling.stills != 1 || late.stills == 0 || late.clips == 0 || late.stills+late.clips != 30 {
			t.Errorf("the stalled viewer got %d stills; the late one %d, and %d clips", stalling.stills, late.stills, late.clips)
		}
	})
}

func TestAViewerMayLackFramesThatTheReelIsAboutToDrop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, demand := newScreening(t), Demand{Rate: 150e3, Shrink: 1}
		first, second := &spectator{Demand: demand}, &spectator{Demand: demand}
		s.play(1, first, second)
		s.play(4, first)
		time.Sleep(keyEvery)
		if s.play(1, second); second.bytes <= first.bytes {
			t.Errorf("it got %d bytes, and the other %d", second.bytes, first.bytes)
		}
	})
}

func TestARateThatWaversKeepsItsEncoding(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, viewer := newScreening(t), &spectator{Demand: Demand{Shrink: 1}}
		for _, step := range []struct {
			rate          float64
			reels, stills int
		}{{80e3, 1, 0}, {55e3, 1, 0}, {260e3, 1, 0}, {45e3, 2, 0}, {1e9, 2, 3}} {
			viewer.Rate = step.rate
			if s.play(3, viewer); len(s.reels) != step.reels || viewer.stills != step.stills {
				t.Fatalf("%+v: there are %d reels and %d stills", step, len(s.reels), viewer.stills)
			}
		}
	})
}
