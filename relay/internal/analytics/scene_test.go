package analytics

import (
	"image"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

var screen = image.Rect(0, 0, 800, 600)

// A scene is a painted screen and its tracker, on a clock that the test moves.
type scene struct {
	*testing.T
	*frame.Builder
	tracker
	now    time.Time
	movers []func(tick int) // run before each look
	ticks  int
}

var firstPage = sync.OnceValue(func() *frame.Frame {
	s := scene{Builder: frame.NewBuilder(frame.Black(screen.Max))}
	s.write(screen, 0)
	return s.Commit()
})

func newScene(t *testing.T) *scene {
	s := &scene{T: t, Builder: frame.NewBuilder(firstPage()), now: time.Unix(1e9, 0)}
	s.pass(time.Second)
	return s
}

func box(x, y, width, height int) image.Rectangle { return image.Rect(x, y, x+width, y+height) }

// texts spares drawing one again, which is most of a scene's time under the race detector.
var texts = map[textKey][]uint32{}

type textKey struct {
	size image.Point
	seed int
}

// write paints the same text for the same seed.
func (s *scene) write(r image.Rectangle, seed int) {
	key := textKey{r.Size(), seed}
	if texts[key] == nil {
		texts[key] = scripted.Text(rand.New(rand.NewPCG(uint64(seed), 1)), r.Size())
	}
	s.Paint(r, texts[key])
}

func (s *scene) photo(r image.Rectangle, seed int) {
	s.Paint(r, scripted.Photo(rand.New(rand.NewPCG(uint64(seed), 1)), r.Size()))
}

func (s *scene) pass(d time.Duration) {
	for range d / lookEvery {
		s.now, s.ticks = s.now.Add(lookEvery), s.ticks+1
		for _, move := range s.movers {
			move(s.ticks)
		}
		s.look(s.Commit(), 1, s.now)
	}
}

// every recolours r at a steady pace, through so many colours.
func (s *scene) every(period time.Duration, r image.Rectangle, colours int) {
	s.movers = append(s.movers, func(tick int) { s.Fill(r, uint32(1+tick/int(period/lookEvery)%colours)) })
}

func (s *scene) video(r image.Rectangle) {
	s.movers = append(s.movers, func(tick int) { s.photo(r, tick) })
}

// repeat has the bot act so many times, and returns the verdict that each action led to.
func (s *scene) repeat(times int, pause time.Duration, effect func(n int)) (verdicts []string) {
	for n := range times {
		s.acted(s.now)
		effect(n)
		s.pass(pause)
		verdicts = append(verdicts, s.marks().StuckReason)
	}
	return verdicts
}

func (s *scene) idle() float64 { return s.summary(s.now).IdleSeconds }
