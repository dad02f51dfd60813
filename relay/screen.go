// Package relay shows one VNC screen to many viewers. It keeps a single connection to the screen's server,
// encodes each change once, and serves every viewer at the pace of its own link.
//
// It knows nothing of how viewers are reached: see package transports.
package relay

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"

	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay/internal/analytics"
	"github.com/screenrelay/screenrelay/relay/internal/feed"
	"github.com/screenrelay/screenrelay/relay/internal/gate"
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
	// Username and Password are used if the server asks for them.
	Username, Password string
	// Certificates, Host and Private say what server to trust, as in [rfb.ClientConfig].
	Certificates []*x509.Certificate
	Host         string
	Private      bool
	// Remote says that the server is across a network, so that it is asked for lossless compression.
	Remote bool
	// Edge says that the server is another relay. The screen is then live only while [Screen.ReportOrigin]
	// says so too, and takes its lease from there. It cannot have a LeaseDir. A screen that has one refuses a relay.
	Edge bool

	// LeaseDir holds the lease, which says who controls the screen. Without one it can only be watched.
	LeaseDir string
	// WatchLease has inotify tell of other processes' changes to the lease, which is otherwise read 25 times a second.
	// It does not work under testing/synctest.
	WatchLease bool
	// OnTransition hears of every change of control, in order. It must be quick, and must neither read nor change the lease.
	OnTransition func(Transition)
	// OnLive hears when the picture becomes live, and when it stops being so, with [State.Err]. OnStuck hears the same of the bot's
	// being stuck, with a reason of package activity. They must be quick, and must not call the screen.
	OnLive  func(live bool, cause error)
	OnStuck func(stuck bool, reason string)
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
	commons
	cancel context.CancelFunc

	// Each part has a lock of its own. A part that holds its lock calls only those listed after it.
	control   control
	curtain   curtain
	seat      seat
	company   company
	demand    demand
	source    source
	freshness freshness
	pointer   pointer

	bot      Bot
	analyser *analytics.Analyser
}

// commons is what all the parts of a screen use.
type commons struct {
	config    Config
	log       *slog.Logger
	ctx       context.Context // ends at Close
	workers   sync.WaitGroup
	publisher *feed.Publisher
	meter     meter
	changed   wait.Signal // of the State
}

// Open starts relaying. It connects in the background, and again whenever the connection is lost, until Close.
func Open(config Config) (*Screen, error) {
	if config.Dial == nil {
		return nil, fmt.Errorf("screen %q has no Dial function", config.Name)
	}
	if config.Edge && config.LeaseDir != "" {
		return nil, fmt.Errorf("screen %q is an edge, so it cannot have a lease of its own", config.Name)
	}
	s := new(Screen)
	s.config, s.log = config, cmp.Or(config.Logger, slog.Default()).With("screen", config.Name)
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.assemble()
	s.demand.open()
	s.control.open()
	s.workers.Go(func() { s.analyser.Run(s.ctx) })
	s.workers.Go(func() { s.publisher.Run(s.ctx) })
	s.workers.Go(s.source.redial)
	s.workers.Go(s.freshness.supervise)
	s.workers.Go(s.curtain.liftWhenDue)
	return s, nil
}

// assemble gives each part the others that it calls.
func (s *Screen) assemble() {
	c := &s.commons
	s.control = control{commons: c, curtain: &s.curtain, seat: &s.seat, freshness: &s.freshness, pointer: &s.pointer}
	s.curtain = curtain{commons: c, source: &s.source, freshness: &s.freshness, pointer: &s.pointer}
	s.source = source{commons: c, freshness: &s.freshness, onEvent: s.control.handle}
	s.freshness = freshness{commons: c, verdict: Offline, edge: newEdge(s.config), onVerdict: s.control.setUpstream}
	s.seat.onHandOver, s.company.changed = s.control.changeSeat, &s.changed
	s.demand.onChange = s.freshness.watch
	s.bot.screen = s
	s.analyser = analytics.New(analysed{s})
	s.analyser.OnStuck = s.config.OnStuck
	s.meter = meter{observer: s.config.Observer, read: s.source.traffic}
	s.publisher = feed.NewPublisher(feed.Hooks{
		Current: s.curtain.awaitFirstPicture, Prove: s.freshness.probe,
		Encoded: s.meter.timer(StageEncode), Waited: s.meter.timer(StageLinkWait),
		Delivered: s.meter.timer(StageDelivery), RoundTrip: s.meter.timer(StageViewerRoundTrip),
	})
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
