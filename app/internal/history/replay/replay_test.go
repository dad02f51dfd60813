package replay_test

import (
	"context"
	"encoding/binary"
	"image"
	"io"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/history/playback"
	"github.com/screenrelay/screenrelay/app/internal/history/replay"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
	"github.com/screenrelay/screenrelay/rfb"
)

const lastSlide = 100

var size = image.Pt(256, 192)

// slides is a recording of ten photos a second, for ten seconds, and then a gap.
type slides struct {
	began  time.Time
	photos [][]uint32
	shown  int
}

func (s *slides) timeOf(slide int) time.Time {
	return s.began.Add(time.Duration(slide) * 100 * time.Millisecond)
}

func (s *slides) moment(slide int) playback.Moment {
	if slide > lastSlide {
		return playback.Moment{At: s.timeOf(slide), Absent: playback.Gap}
	}
	return playback.Moment{At: s.timeOf(slide), Changed: image.Rectangle{Max: size}}
}

func (s *slides) Now() playback.Moment { return s.moment(s.shown) }

func (s *slides) Picture() *rfb.Picture {
	pix := s.photos[s.shown%len(s.photos)]
	pix[0] = uint32(s.shown) // so that no two are the same
	return &rfb.Picture{Size: size, Pix: pix}
}

func (s *slides) Peek() (playback.Moment, bool) { return s.moment(s.shown + 1), s.shown <= lastSlide }

func (s *slides) Next(context.Context) (playback.Moment, error) {
	if _, more := s.Peek(); !more {
		return s.Now(), io.EOF
	}
	s.shown++
	return s.Now(), nil
}

// A page notes what it is sent.
type page struct {
	*testing.T
	opened          time.Time
	bytes, pictures int
	ahead           time.Duration // the most that a cue came before its time
	since           uint64        // of the picture that it has
	exact, ended    bool
}

func (p *page) Write(message []byte) (int, error) {
	if p.ended = len(message) == 4; p.ended {
		return len(message), nil
	}
	field := func(at int) uint64 { return binary.BigEndian.Uint64(message[at:]) }
	start, at, since, next, operations := field(4), field(16), field(24), field(32), len(message)-42
	if at < since || next != 0 && at >= next || operations == 0 && since != p.since {
		p.Errorf("at %d ms, the time %d is not that of the page's picture", start, at)
	}
	if operations > 0 {
		p.pictures++
	}
	p.bytes, p.since, p.exact = p.bytes+len(message), since, message[41] == 1
	p.ahead = max(p.ahead, time.Duration(start)*time.Millisecond-time.Since(p.opened))
	return len(message), nil
}

func stream(t *testing.T, o replay.Options) (p *page) {
	synctest.Test(t, func(t *testing.T) {
		source := &slides{began: time.Now().Add(-10 * time.Second)}
		for seed := range uint64(3) {
			photo, random := workload.Pixels(rig.Photo(size, seed)), rand.New(rand.NewPCG(seed, 0))
			for i := range 64 * size.X { // black and white, which is always sent exactly
				photo[i] = random.Uint32N(2) * 0xFFFFFF
			}
			source.photos = append(source.photos, photo)
		}
		p, o.At, o.Speed = &page{T: t, opened: time.Now()}, source.began, 1
		rig.Check(t, replay.Stream(t.Context(), p, source, o))
	})
	return p
}

func TestAStreamKeepsWithinItsLinkAndItsLead(t *testing.T) {
	const slow = 8 << 10
	if p := stream(t, replay.Options{Rate: 10 << 20}); p.pictures != 101 || p.ahead != 4*time.Second || !p.ended {
		t.Errorf("a fast link got %+v", p)
	}
	if p := stream(t, replay.Options{Rate: slow}); p.pictures < 10 || p.bytes > 12*slow || !p.ended || p.since != uint64(p.opened.UnixMilli()) {
		t.Errorf("a slow link, which must end on the last slide too, got %+v", p)
	}
}

func TestAHeldPictureComesCoarseAndEndsExact(t *testing.T) {
	if p := stream(t, replay.Options{Rate: replay.DefaultRate, Hold: true}); p.pictures < 2 || !p.exact || !p.ended {
		t.Errorf("got %+v", p)
	}
}
