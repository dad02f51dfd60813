// Package relay shows one VNC screen to many viewers. It keeps a single connection to the screen's server,
// encodes each change once, and serves every viewer at the pace of its own link.
//
// It knows nothing of how viewers are reached: see package transports.
package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/analytics"
	"github.com/screenrelay/screenrelay/relay/internal/feed"
	"github.com/screenrelay/screenrelay/relay/internal/gate"
	"github.com/screenrelay/screenrelay/relay/internal/upstream"
)

// Errors to test for with errors.Is.
var (
	ErrUnreachable = gate.ErrUnreachable
	ErrClosed      = errors.New("the screen is no longer served")
)

// Config describes a screen. Only Dial is required.
type Config struct {
	Name string
	// Dial connects to the screen's VNC server. Its context bounds the dialling alone.
	Dial func(context.Context) (io.ReadWriteCloser, error)
	// MeantOff, if set, reports that the server has been stopped on purpose, so that its absence is no warning.
	// It must be quick, and must not call the screen.
	MeantOff func() bool
	// Password is used if the server asks for one.
	Password string
	// Remote says that the server is across a network, so that it is asked for lossless compression.
	Remote bool
	// Edge says that the server is another relay. The screen is then live only while [Screen.ReportOrigin]
	// says so too, and takes its lease from there. It cannot have a LeaseDir. A screen that has one refuses a relay.
	Edge bool

	// LeaseDir holds the lease, which says who controls the screen. Without one it can only be watched.
	LeaseDir string
	// OnTransition hears of every change of control, in order. It must be quick, and must neither read nor change the lease.
	OnTransition func(Transition)
	// LastLease is the lease of the last transition that an earlier run told of. What has become of it is told during Open.
	LastLease Lease
	// DialDisplay connects to the screen's X server, whenever that is needed and not connected. Without it,
	// characters beyond the US keymap cannot be typed reliably. Its context bounds the dialling alone.
	DialDisplay func(context.Context) (Display, error)

	Observer Observer
	Logger   *slog.Logger // slog.Default if nil
}

// A Screen is one upstream and its viewers. It is safe for concurrent use.
type Screen struct {
	config    Config
	log       *slog.Logger
	publisher *feed.Publisher
	control   control
	meter     meter
	edge      *edge // nil unless Config.Edge

	analyser *analytics.Analyser

	ctx     context.Context // ends at Close
	cancel  context.CancelFunc
	workers sync.WaitGroup

	conn      atomic.Pointer[upstream.Conn] // nil while offline
	watched   atomic.Bool
	following atomic.Bool // it has been watched since it was last confirmed, so the frame is current
	frames    atomic.Uint64
	dials     atomic.Uint64

	mu       sync.Mutex // guards the rest; taken before the stage's
	state    State
	changed  chan struct{}
	proved   chan struct{} // closed when ConfirmedAt next moves; nil until someone waits
	visitors []visitor
	tenure   tenure
	seat     seat

	changedInTheOpen time.Time // the state's ChangedAt for those who may not see
}

// Open starts relaying. It connects in the background, and again whenever the connection is lost, until Close.
func Open(config Config) (*Screen, error) {
	if config.Dial == nil {
		return nil, fmt.Errorf("screen %q has no Dial function", config.Name)
	}
	if config.Edge && config.LeaseDir != "" {
		return nil, fmt.Errorf("screen %q is an edge, so it cannot have a lease of its own", config.Name)
	}
	s := &Screen{
		config:  config,
		log:     cmp.Or(config.Logger, slog.Default()).With("screen", config.Name),
		state:   State{Freshness: Offline},
		changed: make(chan struct{}),
	}
	if config.Edge {
		s.edge = newEdge()
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.publisher = feed.NewPublisher(feed.Hooks{
		Watched: s.watch, Current: s.awaitFirstPicture, Prove: s.prove,
		Encoded: s.timer(StageEncode), Waited: s.timer(StageLinkWait),
		Delivered: s.timer(StageDelivery), RoundTrip: s.timer(StageViewerRoundTrip),
	})
	s.meter = meter{observer: config.Observer, read: s.readTraffic}
	s.openControl(config)
	s.analyser = analytics.New(analysed{s})
	s.workers.Go(func() { s.analyser.Run(s.ctx) })
	s.workers.Go(s.redial)
	s.workers.Go(s.supervise)
	s.workers.Go(s.liftCurtains)
	return s, nil
}

// Name is the name in the screen's Config.
func (s *Screen) Name() string { return s.config.Name }

// Close ends the upstream connection and tells every viewer's transport to end. It waits for the screen's goroutines.
func (s *Screen) Close() error {
	if s.control.gate != nil {
		s.control.gate.Close(s.cancel)
	}
	s.cancel()
	s.workers.Wait()
	return nil
}
