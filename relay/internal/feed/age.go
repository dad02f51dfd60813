package feed

import (
	"image"
	"slices"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/patch"
)

// A viewer that cannot tell its picture's age is sent a banner in time for picture.MaxAge. The banner stays
// until the picture is well under that age, so that it does not flicker.
const (
	bannerAfter = picture.MaxAge - 250*time.Millisecond
	bannerUntil = bannerAfter - 500*time.Millisecond
)

// A proof is the latest moment at which a scene, or one before it, is known to have matched the screen. It advances while its
// scene is the newest, so a still screen costs its viewers nothing.
type proof struct{ at atomic.Pointer[time.Time] }

func (p *proof) successor() *proof {
	next := new(proof)
	next.at.Store(p.at.Load())
	return next
}

func (p *proof) time() time.Time {
	if at := p.at.Load(); at != nil {
		return *at
	}
	return time.Time{}
}

// Prove records that the newest frame was the screen's at that moment or later.
func (p *Publisher) Prove(at time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.scene.Load().proof.at.Store(&at)
	for f := range p.feeds {
		if f.awaitsProof.Load() {
			f.Wake()
		}
	}
}

// ages says, for each tile that a viewer was sent, which scene last had it.
type ages struct {
	size  image.Point
	whole *proof   // of the last scene that the viewer had in full; nil if none
	tiles []*proof // empty while whole is true of all
}

// note compares what the viewer holds with what it should see of the scene that p belongs to.
func (a *ages) note(holding *patch.Holding, target *frame.Frame, p *proof) {
	if holding.Size() != a.size {
		*a = ages{size: holding.Size()}
	}
	if target.Size != a.size {
		return
	}
	if holding.Shows(target) {
		a.whole, a.tiles = p, a.tiles[:0]
		return
	}
	for len(a.tiles) < len(target.Tiles) {
		a.tiles = append(a.tiles, a.whole)
	}
	for i, tile := range holding.Tiles() {
		if tile == target.Tiles[i] {
			a.tiles[i] = p
		}
	}
}

// oldest returns the earliest proof among the tiles that have been sent, and whether all have.
func (a *ages) oldest() (at time.Time, whole bool) {
	if len(a.tiles) == 0 && a.whole != nil {
		return a.whole.time(), true
	}
	var oldest *proof
	for _, p := range a.tiles {
		if p != nil && p != oldest && (oldest == nil || p.time().Before(at)) {
			oldest, at = p, p.time()
		}
	}
	return at, oldest != nil && !slices.Contains(a.tiles, nil)
}

func (f *Feed) ProvedAt() time.Time {
	f.mu.Lock()
	defer f.mu.Unlock()
	sc := f.publisher.scene.Load()
	f.ages.note(f.holding, f.viewLocked(sc).frame, sc.proof)
	if at, whole := f.ages.oldest(); whole {
		return at
	}
	return time.Time{}
}

func (f *Feed) Prove() time.Time {
	f.awaitsProof.Store(true)
	return f.publisher.hooks.Prove()
}

// trackAgeLocked records what the viewer holds after a plan of that many bytes (0 for none), and decides whether it needs the
// banner. A viewer that requests each update never does, since it always gets the whole change.
func (f *Feed) trackAgeLocked(sc *scene, target *frame.Frame, bytes int, now time.Time) {
	f.ages.note(f.holding, target, sc.proof)
	if !f.options.DimStale {
		return
	}
	limit := bannerAfter
	if f.behind {
		limit = bannerUntil
	}
	transit := f.pacer.RoundTrip()
	if !f.holding.Shows(target) { // the next chance for a banner comes after this plan and one like it
		transit += time.Duration(2 * float64(bytes) / f.pacer.Rate() * float64(time.Second))
	}
	at, _ := f.ages.oldest()
	if behind := !f.options.OnRequest && !at.IsZero() && now.Sub(at)+transit > limit; behind != f.behind {
		f.behind = behind
		f.awaitsProof.Store(behind)
		f.Wake()
	}
}
