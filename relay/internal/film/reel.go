package film

import (
	"image"
	"slices"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/internal/codec/vp8"
	"github.com/screenrelay/screenrelay/internal/scale"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/region"
)

const (
	// A key frame gets the bytes of this much of the link's time.
	keyTime = 140 * time.Millisecond
	// keyEvery keeps viewers who come and go from spoiling the film for the others. They get stills while they wait.
	keyEvery = time.Second
	// catchUpTime bounds the frames that a viewer who has missed some is sent at once.
	catchUpTime = 400 * time.Millisecond
	// A frame gets the bytes of the time since the last, up to maxFrameTime; and a share of what earlier ones saved or owe.
	maxFrameTime = 80 * time.Millisecond
	repayFrames  = 12
	// askPeriod is how long the rate of a viewer counts.
	askPeriod = 300 * time.Millisecond
)

// A reel is one encoding of the film. Each frame is made when the first viewer has room for it.
type reel struct {
	askedAt time.Time // the library's lock guards it

	mu      sync.Mutex
	encoder *vp8.Encoder
	window  image.Rectangle
	pixels  []uint32
	shots   []*shot // the latest frames, oldest first

	rate, nextRate float64 // the least that viewers asked for in this period and the last, and in this one alone
	periodEnd      time.Time
	credit         float64 // bytes saved; negative if overspent
	owesKey        bool    // a viewer cannot follow without one
	keyAt          time.Time
	madeAt, dueAt  time.Time
}

// A shot is one encoded frame. It is immutable.
type shot struct {
	data   []byte
	key    bool
	serial uint64 // of its area
	madeAt time.Time
}

// A Clip is the frames that take a viewer's decoder from where it is to an area's present. The zero value is no clip.
// Equal clips have equal frames, though a clip cannot be compared; its ID can.
type Clip struct {
	ID    ClipID
	shots []*shot
}

type ClipID struct{ first, last *shot }

// Frames yields the encoded frames in order.
func (c Clip) Frames(yield func([]byte) bool) {
	for _, s := range c.shots {
		if !yield(s.data) {
			return
		}
	}
}

// ask notes a viewer's rate. The reel follows the slowest of its viewers.
func (r *reel) ask(rate float64, now time.Time) {
	if now.After(r.periodEnd) {
		if now.Sub(r.periodEnd) > askPeriod {
			r.nextRate = rate
		}
		r.rate, r.nextRate, r.periodEnd = r.nextRate, rate, now.Add(askPeriod)
	}
	r.rate, r.nextRate = min(r.rate, rate), min(r.nextRate, rate)
}

// since returns the shots that a viewer needs after the one that it has: from the latest key frame, if that is fewer.
// It reports false if they are gone, or too many to send.
func (r *reel) since(has *shot) (_ []*shot, ok bool) {
	bytes := 0
	for i, s := range slices.Backward(r.shots) {
		if s == has {
			return r.shots[i+1:], true
		}
		if bytes += len(s.data); float64(bytes) > r.rate*catchUpTime.Seconds() && i < len(r.shots)-1 {
			break
		}
		if s.key {
			return r.shots[i:], true
		}
	}
	return nil, false
}

// shoot encodes an area as the next frame.
func (r *reel) shoot(f *frame.Frame, area *Area, shrink int, key bool, interval time.Duration, now time.Time) *shot {
	if r.window != area.Window {
		r.encoder, r.window = vp8.NewEncoder(scale.Divided(area.Window.Size(), shrink)), area.Window
	}
	r.pixels = slices.Grow(r.pixels[:0], region.Pixels(r.window))[:region.Pixels(r.window)]
	f.Read(r.pixels, r.window)

	earned := r.rate * min(now.Sub(r.madeAt), maxFrameTime).Seconds()
	bytes := max(r.rate*interval.Seconds()/2, max(earned, r.rate*interval.Seconds())+r.credit/repayFrames)
	if key {
		bytes, r.keyAt, r.owesKey = r.rate*keyTime.Seconds(), now, false
	}
	data := r.encoder.Encode(scale.Divide(r.pixels, r.window.Size(), shrink), int(bytes), key)
	limit := r.rate * catchUpTime.Seconds()
	r.credit = min(max(r.credit+earned-float64(len(data)), -limit), limit/2)

	// On a slow processor, a reel takes half of one core at most.
	interval = max(interval, 2*time.Since(now))
	if r.madeAt = now; r.dueAt.Before(now.Add(-interval)) {
		r.dueAt = now.Add(-interval)
	}
	r.dueAt = r.dueAt.Add(interval)

	// The last shot that is too old to send still says where a viewer may be.
	for len(r.shots) > 1 && now.Sub(r.shots[1].madeAt) > 2*catchUpTime {
		r.shots = r.shots[1:]
	}
	r.shots = append(r.shots, &shot{data, key, area.Serial, now})
	return r.shots[len(r.shots)-1]
}
