package feed

import (
	"context"
	"image"
	"sync"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay/internal/film"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/pace"
	"github.com/screenrelay/screenrelay/relay/internal/patch"
	"github.com/screenrelay/screenrelay/relay/internal/visibility"
	"github.com/screenrelay/screenrelay/rfb"
)

const (
	// forgetAfter is how long a viewer that takes no updates may pin an old frame.
	forgetAfter = 10 * time.Second
	// focusCell is the grain of a viewer's focus: coarse, so that its plans can still be shared.
	focusCell = 2 * frame.Side
	// echoWithin is how long after a person's input a small change is taken for its echo.
	echoWithin = 300 * time.Millisecond
	// maxBacklog bounds what waits unsent on a data channel, so that little stale data is in the way when the link slows.
	maxBacklog  = 16 << 10
	backlogPoll = 4 * time.Millisecond
)

// A Feed tracks what one viewer has been sent, and sends the difference to the newest frame when the link has room. It
// implements picture.Feed, which documents most of its methods.
type Feed struct {
	publisher *Publisher
	id        string
	ready     chan struct{}
	acted     atomic.Pointer[time.Time] // outside the lock, so that a key waits for no plan

	audience    atomic.Pointer[visibility.Audience]
	awaitsProof atomic.Bool // each new proof wakes the feed

	mu        sync.Mutex // never held across I/O
	options   picture.Options
	pacer     pace.Pacer
	delay     time.Duration
	timer     *time.Timer
	focus     image.Rectangle
	paused    time.Time // since when; zero if it is not
	resumedAt time.Time
	left      bool
	backlog   func() int // nil if writes block instead
	blocked   bool       // the last Next found no room

	// What the viewer has been sent.
	holding   *patch.Holding
	ages      ages
	behind    bool // its link is too slow, and it is shown a banner that says so
	tiles     tileCache
	shelves   shelves
	projector projector
	fitting   fitting
	cursor    *rfb.Cursor
	title     string
	number    uint64    // of the last frame
	readAt    time.Time // of the update that Sent has yet to record
}

func (f *Feed) Greet(ctx context.Context) (image.Point, string) {
	f.publisher.hooks.Current(ctx)
	sc := f.publisher.scene.Load()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.holding, f.title, f.number = f.publisher.blank(sc.frame.Size), f.viewLocked(sc).title, sc.number
	return sc.frame.Size, f.title
}

// SetAudience changes who is looking, and so what the feed may show.
func (f *Feed) SetAudience(audience visibility.Audience) {
	f.audience.Store(&audience)
	f.Wake()
}

func (f *Feed) Audience() visibility.Audience { return *f.audience.Load() }

func (f *Feed) Configure(options picture.Options) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if options.Cache != "" && f.tiles.index == nil {
		f.tiles.index = f.publisher.indexes.claim(indexKey{f.id, options.Cache}, f)
	}
	f.options, f.cursor = options, nil
	f.Wake()
}

func (f *Feed) Ready() <-chan struct{} { return f.ready }

func (f *Feed) Wake() { wait.Nudge(f.ready) }

func (f *Feed) wakeInLocked(wait time.Duration) {
	if f.timer == nil {
		f.timer = time.AfterFunc(wait, f.Wake)
	} else {
		f.timer.Reset(wait)
	}
}

func (f *Feed) Sent(bytes int) uint32 {
	f.mu.Lock()
	defer f.mu.Unlock()
	flight := pace.Flight{Bytes: bytes, SentAt: time.Now(), ReadAt: f.readAt}
	if !f.readAt.IsZero() {
		f.publisher.hooks.Waited(flight.SentAt.Sub(f.readAt))
	}
	f.readAt = time.Time{}
	number := f.pacer.Sent(flight)
	f.tiles.sent(f, number)
	return number
}

func (f *Feed) Acknowledge(number uint32, held time.Duration) {
	now := time.Now()
	f.mu.Lock()
	blocked := f.blocked
	flight, known := f.pacer.Acknowledge(number, held, now)
	if !flight.ReadAt.IsZero() {
		f.delay = now.Sub(flight.ReadAt) - f.pacer.RoundTrip()/2
	}
	if f.tiles.index != nil {
		f.tiles.index.acknowledge(f, number)
	}
	f.mu.Unlock()
	if !known {
		return
	}
	if blocked {
		f.Wake()
	}
	f.publisher.hooks.RoundTrip(now.Sub(flight.SentAt))
	if !flight.ReadAt.IsZero() {
		f.publisher.hooks.Delivered(now.Sub(flight.ReadAt))
	}
}

func (f *Feed) Forget(area image.Rectangle) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if size := f.holding.Size(); (image.Rectangle{Max: size}).In(area) {
		f.holding, f.shelves = f.publisher.blank(size), shelves{}
	} else {
		f.holding = f.holding.Without(area)
	}
	f.Wake()
}

// Focus says where the viewer's person is working, so that changes there go first on a slow link.
func (f *Feed) Focus(at image.Point) {
	corner := at.Div(focusCell).Mul(focusCell)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.focus = image.Rectangle{corner, corner.Add(image.Pt(focusCell, focusCell))}.Inset(-frame.Side)
}

// ExpectEcho says that the viewer's person has acted, so that a small change need not wait for room on the link.
func (f *Feed) ExpectEcho() { f.acted.Store(new(time.Now())) }

func (f *Feed) expectsEcho(now time.Time) bool {
	acted := f.acted.Load()
	return acted != nil && now.Sub(*acted) <= echoWithin
}

func (f *Feed) Pause(paused bool) {
	f.mu.Lock() // before the publisher's, which must not wait for a plan; trim takes them the other way round, with TryLock
	defer f.mu.Unlock()
	f.publisher.mu.Lock()
	defer f.publisher.mu.Unlock()
	switch {
	case f.left || paused != f.paused.IsZero():
	case paused:
		f.paused, f.projector.seat = time.Now(), film.Seat{} // a hidden page may lose its decoder
		f.publisher.watching--
	default:
		f.paused, f.resumedAt = time.Time{}, time.Now()
		f.publisher.watching++
		f.Wake()
	}
}

func (f *Feed) WatchBacklog(bytes func() int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.backlog = bytes
}

func (f *Feed) Wrote(over picture.Transport, bytes int) {
	f.publisher.Counters.BytesOver[over].Add(uint64(bytes))
}

func (f *Feed) Link() picture.Link {
	f.mu.Lock()
	defer f.mu.Unlock()
	return picture.Link{RoundTrip: f.pacer.RoundTrip(), Delay: f.delay, Rate: f.pacer.Rate()}
}

func (f *Feed) Leave() {
	f.Pause(true)
	f.mu.Lock()
	f.left = true
	if f.tiles.index != nil {
		f.tiles.index.release(f)
	}
	if f.timer != nil {
		f.timer.Stop()
	}
	f.mu.Unlock()
	f.publisher.mu.Lock()
	defer f.publisher.mu.Unlock()
	delete(f.publisher.feeds, f)
}

func (f *Feed) trim(now time.Time) {
	if !f.mu.TryLock() {
		return // it is planning, so it is not stalled
	}
	defer f.mu.Unlock()
	f.shelves.trim(now)
	idle := f.pacer.Waiting(now) > forgetAfter || !f.paused.IsZero() && now.Sub(f.paused) > forgetAfter
	if idle && f.number != f.publisher.scene.Load().number {
		f.holding = f.publisher.blank(f.holding.Size())
	}
}
