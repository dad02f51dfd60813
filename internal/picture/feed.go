package picture

import (
	"context"
	"image"
	"time"

	"github.com/screenrelay/screenrelay/rfb"
)

// MaxAge is the age from which no picture may pass for live, summed over every hop from the screen to the glass.
const MaxAge = 2 * time.Second

// Options describe a viewer to its feed.
type Options struct {
	Profile
	FixedSize bool // it cannot follow a resize, so it gets the picture cropped or padded
	DimStale  bool // it cannot tell that a picture is old, so it gets that picture dimmed, or a banner if its own link is behind
	OnRequest bool // it asks for each update, so each brings the whole change, whatever the link
	Video     bool // it decodes operations of that kind
	Shelves   bool // it can put whole pictures aside

	Cache string // names its tile cache, if it has one; a reconnect that names it again finds it as it was
}

// An Update is the next thing for a viewer: one of these fields, or a Patch with its Shelve and Recall.
type Update struct {
	Size    image.Point // the old pixels mean nothing after it
	Cursor  *rfb.Cursor
	Title   *string
	Patch   *Patch
	StandIn bool // the patch leads to a curtain or to a picture marked as old, and not to the screen's own

	Shelve int   // the shelf, counted from 1, on which to put the whole picture before the patch; 0 for none
	Recall []Run // tiles to paint from the cache, after the patch
	Keep   []Run // tiles to put in the cache
}

// Ops returns those of the patch, if there is one.
func (u Update) Ops() []Op {
	if u.Patch == nil {
		return nil
	}
	return u.Patch.Ops
}

// A viewer's tile cache has CacheSlots slots, each for one square of the screen's grid.
const (
	TileSide   = 64
	CacheSlots = 2048
)

// Shelves is how many earlier pictures a viewer can hold, for photos that come back in any place.
const Shelves = 5

// A Run pairs neighbouring tiles of one row with consecutive slots.
type Run struct {
	Rect        image.Rectangle
	Tiles, Slot int
}

// Link is what a feed has learnt about the path to its viewer.
type Link struct {
	RoundTrip time.Duration
	Delay     time.Duration // from the upstream to the viewer's screen, for the last change that it painted
	Rate      float64       // bytes a second
}

// A Transport is a way to reach a viewer, as the metrics count it: an index of TransportNames.
type Transport uint8

// TransportNames grows only while packages are initialised.
var TransportNames []string

// NewTransport declares a transport. Call it in the declaration of a package-level variable.
func NewTransport(name string) Transport {
	TransportNames = append(TransportNames, name)
	return Transport(len(TransportNames) - 1)
}

func (t Transport) String() string { return TransportNames[t] }

// FeedOf returns the feed of a *relay.Viewer. Package relay sets it, so that feeds stay out of what that package exports.
var FeedOf func(viewer any) Feed

// A Feed is one viewer's side of a screen. It is safe for concurrent use, but one goroutine at a time
// must call Next, write the result and call Sent, so that the viewer gets updates in order.
type Feed interface {
	// Greet waits until the screen is confirmed current or unreachable, and returns the size and title
	// that the viewer is from then on taken to know.
	Greet(ctx context.Context) (image.Point, string)
	// Configure must be called before the first Next, and whenever the viewer changes its mind.
	Configure(Options)
	// Ready receives when Next may have something. Ten changes cost one wake-up.
	Ready() <-chan struct{}
	// Wake makes Ready receive.
	Wake()
	// Next returns an update if there is one and the link has room. It never waits for either.
	Next() (Update, bool)
	// Sent starts the clock on a message about to be written, and returns its number, counting from 1.
	// The message holds the last update, if any; an empty one measures the round trip.
	Sent(bytes int) uint32
	// Acknowledge records that the viewer has applied a message, and how long after its arrival, or -1 if
	// it does not say. Repeats and unknown numbers are ignored.
	Acknowledge(number uint32, held time.Duration)
	// Forget makes the feed send an area again.
	Forget(area image.Rectangle)
	// Pause stops or resumes updates, for a viewer that is out of sight.
	Pause(paused bool)
	// WatchBacklog gives the feed a way to ask how many bytes have yet to leave, by a path whose writes never block.
	WatchBacklog(bytes func() int)
	// Wrote counts bytes of any kind for the metrics.
	Wrote(over Transport, bytes int)
	// ProvedAt returns the newest moment at which all that has been sent is known to have been the screen's.
	// It is zero until a whole picture has been sent.
	ProvedAt() time.Time
	// Prove has the screen probed, and returns the present, which ProvedAt will then reach.
	// From then on, Ready also receives after each proof.
	Prove() time.Time
	// Link returns the current estimates.
	Link() Link
}
