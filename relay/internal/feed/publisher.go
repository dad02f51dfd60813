// Package feed shows one screen to many viewers, each at its own pace.
package feed

import (
	"context"
	"image"
	"sync"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay/internal/banner"
	"github.com/screenrelay/screenrelay/relay/internal/film"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/patch"
	"github.com/screenrelay/screenrelay/relay/internal/visibility"
	"github.com/screenrelay/screenrelay/rfb"
)

const trimEvery = 2 * time.Second

// placeholderSize is what viewers are told of a screen that has never been reached.
var placeholderSize = image.Pt(1024, 640)

// Hooks are how a publisher reaches its screen. None may call back into the publisher.
type Hooks struct {
	Current func(context.Context) // waits until the frame is confirmed or the screen is known to be unreachable
	Prove   func() time.Time      // has the screen probed, and returns the present

	Encoded, Waited, Delivered, RoundTrip func(time.Duration)
}

type Counters struct {
	patch.Counters
	Updates, SkippedFrames, RefinementBytes, RecalledTiles atomic.Uint64
	BytesBy                                                [picture.MaxKinds]atomic.Uint64
	BytesOver                                              []atomic.Uint64 // by picture.Transport
}

// A scene is all that feeds read of their screen. It is immutable, so they take no lock.
type scene struct {
	frame  *frame.Frame
	film   *film.Area // the frame's, if it has one
	number uint64     // how many frames there have been
	cursor *rfb.Cursor
	title  string
	dimmed func() *frame.Frame // set while the frame is not live
	marked func() *frame.Frame // the frame for viewers whose link is behind
	proof  *proof

	uncoveredAt time.Time // when the frame last came out from dimming or a curtain

	span           visibility.Span
	privatePlanner *patch.Planner // for what only the holder may see; replaced with the span, so that its caches go too
	reels          *film.Library  // replaced with the span too, since video carries traces of earlier frames
}

// A Publisher holds a screen's newest frame and the feeds that follow it.
type Publisher struct {
	Counters Counters

	hooks    Hooks
	planner  *patch.Planner
	indexes  tileIndexes
	curtains curtains
	scene    atomic.Pointer[scene]
	nothing  atomic.Pointer[patch.Holding]

	mu       sync.Mutex // serialises changes of scene, and guards the rest
	feeds    map[*Feed]struct{}
	watching int
	films    film.Finder
}

// NewPublisher returns a publisher that shows a screen as not yet reached.
func NewPublisher(hooks Hooks) *Publisher {
	p := &Publisher{hooks: hooks, feeds: map[*Feed]struct{}{}, indexes: tileIndexes{all: map[indexKey]*tileIndex{}}}
	p.planner, p.Counters.BytesOver = p.newPlanner(), make([]atomic.Uint64, len(picture.TransportNames))
	p.scene.Store(&scene{proof: new(proof), reels: new(film.Library), frame: frame.Black(placeholderSize), dimmed: sync.OnceValue(func() *frame.Frame {
		return banner.Curtain(placeholderSize, "Waiting for the screen")
	})})
	return p
}

func (p *Publisher) newPlanner() *patch.Planner {
	return &patch.Planner{Counters: &p.Counters.Counters, Encoded: p.hooks.Encoded}
}

func (p *Publisher) change(edit func(*scene)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	next := *p.scene.Load()
	edit(&next)
	next.proof = next.proof.successor()
	if last := p.scene.Load(); last.dimmed != nil && next.dimmed == nil || last.span.Lingers() && !next.span.Lingers() {
		next.uncoveredAt = time.Now()
	}
	p.scene.Store(&next)
	for f := range p.feeds {
		f.Wake()
	}
}

// Frame is the newest frame, whatever viewers are shown.
func (p *Publisher) Frame() *frame.Frame { return p.scene.Load().frame }

func (p *Publisher) ShowFrame(f *frame.Frame) {
	marked := sync.OnceValue(func() *frame.Frame { return banner.Marked(f, "Not live: the connection is too slow") })
	p.change(func(sc *scene) {
		sc.frame, sc.film, sc.marked, sc.number = f, nil, marked, sc.number+1
		if p.watching > 0 {
			sc.film = p.films.Observe(f)
		} else {
			p.films = film.Finder{}
		}
	})
}

func (p *Publisher) ShowCursor(c *rfb.Cursor) { p.change(func(sc *scene) { sc.cursor = c }) }

func (p *Publisher) ShowTitle(title string) { p.change(func(sc *scene) { sc.title = title }) }

// Dim marks the frame as old, with a line that says so; an empty line marks it live.
func (p *Publisher) Dim(text string) {
	p.change(func(sc *scene) {
		sc.dimmed = nil
		if last := sc.frame; text != "" {
			sc.dimmed = sync.OnceValue(func() *frame.Frame { return banner.Dimmed(last, text) })
		}
	})
}

// ShowSpan says whose work the frame may show, which decides who sees it.
func (p *Publisher) ShowSpan(span visibility.Span) {
	p.change(func(sc *scene) {
		sc.span, sc.privatePlanner, sc.reels = span, p.newPlanner(), new(film.Library)
	})
}

func (p *Publisher) Newest() (*frame.Frame, visibility.Span) {
	sc := p.scene.Load()
	return sc.frame, sc.span
}

func (p *Publisher) Join(id string, audience visibility.Audience) *Feed {
	f := &Feed{publisher: p, id: id, ready: make(chan struct{}, 1), holding: p.blank(p.Frame().Size)}
	f.audience.Store(&audience)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.feeds[f] = struct{}{}
	p.watching++
	return f
}

// Run frees memory every few seconds, until ctx ends.
func (p *Publisher) Run(ctx context.Context) {
	for now := range wait.Every(ctx, trimEvery) {
		p.trim(now)
	}
}

// trim lets go of the old frames that stalled and paused viewers pin, and of the indexes of those long gone.
func (p *Publisher) trim(now time.Time) {
	p.indexes.trim(now)
	p.scene.Load().reels.Trim(now)
	p.mu.Lock()
	defer p.mu.Unlock()
	for f := range p.feeds {
		f.trim(now)
	}
}

// blank is the holding that all new viewers share.
func (p *Publisher) blank(size image.Point) *patch.Holding {
	h := p.nothing.Load()
	if h == nil || h.Size() != size {
		h = patch.Nothing(size)
		p.nothing.Store(h)
	}
	return h
}
