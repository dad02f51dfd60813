// Package patch encodes the difference between what a viewer holds and the newest frame, once for all viewers that hold the
// same.
package patch

import (
	"image"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/screenrelay/screenrelay/internal/codec/glyph"
	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay/internal/film"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

// planCacheBytes bounds the plans kept for one frame, with the holdings that they lead to.
const planCacheBytes = 8 << 20

// A Request asks for a viewer's next patch: what it lacks of To or, if it shows all of that, refinement.
type Request struct {
	From    *Holding
	To      *frame.Frame // of the same size
	Profile picture.Profile
	Budget  int                       // in bytes, 0 for no limit; viewers share plans only if they round it alike
	Focus   image.Rectangle           // under a budget, changes here go first
	Cached  []byte                    // for each tile of To, 1 if the viewer has it in its cache; or nil
	Shelves [picture.Shelves]*Holding // what it has put aside; nil for an empty shelf
	Rested  bool                      // all of To may be refined, however new its tiles are

	Film  *film.Area // of To, if it has one; a viewer that lacks it is sent Clip, or else stills of the grade Still
	Clip  film.Clip
	Still Grade
}

// A Plan is a patch, which may be empty, and the holding that it leaves.
type Plan struct {
	Patch    picture.Patch
	Recalled []int // tiles that the viewer must then paint from its cache
	Result   *Holding
	Cost     int
	FilmCost int
	CostsBy  [picture.MaxKinds]int
	ReadAt   time.Time // when the oldest change that it brings came from the upstream; zero if it brings none

	made  sync.Once
	whole atomic.Bool // it is made, and no budget cut anything from it
}

// Counters say how often work was shared.
type Counters struct {
	PlanHits, PlanMisses, PieceHits, PieceMisses atomic.Uint64
}

// A Planner makes and shares the plans of one screen. It is safe for concurrent use.
type Planner struct {
	Counters *Counters
	Encoded  func(time.Duration) // told how long each new plan took

	pieces pieceCache
	glyphs glyph.Dictionary
	queue  queue

	mu        sync.Mutex
	plans     map[planKey]*Plan
	planBytes int
	newest    uint64 // viewers always head for the newest frame, so plans for older ones are dropped
}

type planKey struct {
	from    frame.Hash
	to      uint64
	size    image.Point
	refines bool
	rested  bool
	profile picture.Profile
	cached  frame.Hash
	shelves [picture.Shelves]*Holding
	film    *film.Area
	clip    film.ClipID
	still   Grade
	budget  int
	focus   image.Rectangle
}

func (r *Request) key() planKey {
	key := planKey{from: r.From.id, to: r.To.Serial, size: r.To.Size, refines: r.From.Shows(r.To), rested: r.Rested, profile: r.Profile}
	key.shelves, key.film, key.clip, key.still = r.Shelves, r.Film, r.Clip.ID, r.Still
	if r.Cached != nil {
		key.cached = xxh3.Hash128(r.Cached)
	}
	if r.Budget > 0 {
		key.budget, key.focus = r.Budget, r.Focus
	}
	return key
}

func (k planKey) unlimited() planKey {
	k.budget, k.focus = 0, image.Rectangle{}
	return k
}

// Plan answers a request. For every viewer but the first to make it, that allocates nothing.
func (p *Planner) Plan(r Request) *Plan {
	// A starved relay reads acknowledgements late, so every link looks slow. Budgets would then scatter the viewers
	// over states that share no plan, and starve it further; whole patches bring them together.
	if r.Budget > 0 && p.queue.overloaded() {
		r.Budget = 0
	}
	key := r.key()
	plan := p.find(key)
	shared := true
	plan.made.Do(func() {
		shared = false
		started := p.queue.enter()
		defer p.queue.leave()
		own := r // only now may it move to the heap
		whole := p.compose(plan, &own, started)
		p.store(key, plan, whole)
		p.Encoded(time.Since(started))
	})
	if shared {
		p.Counters.PlanHits.Add(1)
	} else {
		p.Counters.PlanMisses.Add(1)
	}
	return plan
}

func (p *Planner) find(key planKey) *Plan {
	p.mu.Lock()
	defer p.mu.Unlock()
	if key.to > p.newest || p.planBytes > planCacheBytes {
		p.plans, p.planBytes, p.newest = map[planKey]*Plan{}, 0, max(p.newest, key.to)
	}
	if plan := p.plans[key.unlimited()]; plan != nil && plan.whole.Load() && plan.Cost <= key.budget {
		return plan
	}
	plan := p.plans[key]
	if plan == nil {
		plan = new(Plan)
		p.plans[key] = plan
	}
	return plan
}

// store accounts for a new plan and, if its budget made no difference, offers it to viewers with other budgets.
func (p *Planner) store(key planKey, plan *Plan, whole bool) {
	plan.whole.Store(whole)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.planBytes += 2*plan.Cost + 8*len(plan.Result.picture.Tiles)
	if whole && p.plans[key.unlimited()] == nil {
		p.plans[key.unlimited()] = plan
	}
}

// CacheBytes is the memory held by encoded pieces with their glyphs, and by plans.
func (p *Planner) CacheBytes() (pieces, plans int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.pieces.bytes() + p.glyphs.Bytes(), p.planBytes
}
