package film

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/region"
)

// keepIdle is how long a reel that nobody asks for keeps its memory.
const keepIdle = 3 * time.Second

// encoderBytesPerPixel is what a vp8.Encoder keeps.
const encoderBytesPerPixel = 5

// A Library holds the reels of one screen. The zero value is ready, and safe for concurrent use.
type Library struct {
	mu    sync.Mutex
	reels map[reelKey]*reel
}

type reelKey struct{ rung, shrink int }

// A Seat is where one viewer is in the film. The zero value is a viewer that needs a key frame.
type Seat struct {
	taken bool
	rung  int
	has   *shot
}

// A Demand says what a viewer can take.
type Demand struct {
	Rate   float64 // bytes a second
	Shrink int     // how many times smaller it shows the screen
}

// Next returns the clip that brings a viewer to an area of a frame, and takes it to be sent. If there is none, either the viewer
// must ask again after a wait, or it needs a still.
func (l *Library) Next(seat *Seat, f *frame.Frame, area *Area, demand Demand) (_ Clip, wait time.Duration) {
	if !seat.taken || !suits(seat.rung, demand.Rate) {
		*seat = Seat{taken: true, rung: rungFor(demand.Rate)}
	}
	if seat.rung == stillsRung {
		return Clip{}, 0
	}
	rung := rungs[seat.rung]
	shrink := max(demand.Shrink, rung.shrinkFor(region.Pixels(area.Window), area.Parts.Pixels()))
	r := l.reel(reelKey{seat.rung, shrink})
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	r.ask(max(demand.Rate, minRate), now)

	var newest uint64
	if len(r.shots) > 0 {
		newest = r.shots[len(r.shots)-1].serial
	}
	if newest > area.Serial {
		return Clip{}, time.Nanosecond // another viewer has seen a later frame
	}
	shots, follows := r.since(seat.has)
	follows = follows && r.window == area.Window
	r.owesKey = r.owesKey || !follows
	if newest < area.Serial {
		key := r.owesKey && now.Sub(r.keyAt) >= keyEvery
		if !key && !follows {
			return Clip{}, 0
		}
		if wait := r.dueAt.Sub(now); wait > 0 {
			return Clip{}, wait
		}
		if key {
			shots = nil
		}
		shots = append(slices.Clip(shots), r.shoot(f, area, shrink, key, rung.interval, now))
	}
	if len(shots) == 0 {
		return Clip{}, 0
	}
	seat.has = shots[len(shots)-1]
	return Clip{ClipID{shots[0], seat.has}, shots}, 0
}

func (l *Library) reel(key reelKey) *reel {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.reels == nil {
		l.reels = map[reelKey]*reel{}
	}
	if l.reels[key] == nil {
		l.reels[key] = new(reel)
	}
	l.reels[key].askedAt = time.Now()
	return l.reels[key]
}

// Bytes is about the memory that the reels hold. It may wait for a frame to be encoded.
func (l *Library) Bytes() (total int) {
	l.mu.Lock()
	reels := maps.Clone(l.reels)
	l.mu.Unlock()
	for key, r := range reels {
		r.mu.Lock()
		total += 4*cap(r.pixels) + encoderBytesPerPixel*region.Pixels(r.window)/(key.shrink*key.shrink)
		for _, s := range r.shots {
			total += len(s.data)
		}
		r.mu.Unlock()
	}
	return total
}

// Trim frees the reels that nobody watches.
func (l *Library) Trim(now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.reels, func(_ reelKey, r *reel) bool { return now.Sub(r.askedAt) > keepIdle })
}
