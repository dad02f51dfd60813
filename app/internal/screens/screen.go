package screens

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/desktop"
	"github.com/screenrelay/screenrelay/app/internal/screens/edge"
	"github.com/screenrelay/screenrelay/internal/unixsock"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
	"github.com/screenrelay/screenrelay/transports"
)

// Why the relay ends a viewer's connection.
var (
	ErrRemoved  = errors.New("the screen is no longer served")
	ErrShutdown = errors.New("the relay is shutting down")
)

// Spec says how to serve a screen.
type Spec struct {
	config.Screen
	// LeaseDir, if set, holds the lease in place of the screen's own directory.
	LeaseDir string
	// BrowserPort says that another program reaches the browser through its DevTools port.
	BrowserPort bool
	// Unlisted says that only its desktop's files tell of the screen.
	Unlisted bool
}

// Screen is a relayed screen that belongs to a Set.
type Screen struct {
	*relay.Screen
	Log     *slog.Logger
	Desktop *desktop.Desktop // nil if the screen has a source

	spec    Spec
	origin  *edge.Origin // nil unless the source is another relay
	set     *Set
	served  context.Context
	stop    context.CancelCauseFunc
	workers sync.WaitGroup

	departures *prometheus.CounterVec

	thumbnail thumbnailCache
	bot       bot
	help      *helpDesk
	browser   browserFence
}

func (s *Set) open(spec Spec) (*Screen, error) {
	settings := relay.Config{Name: spec.Name, LeaseDir: cmp.Or(spec.LeaseDir, s.Dir.Screen(spec.Name)), Logger: s.Log}
	origin, err := s.findOrigin(spec)
	if err != nil {
		return nil, err
	}
	if origin != nil {
		spec.Source, settings.Edge, settings.LeaseDir = origin.Source, true, ""
	}
	own, err := s.connect(&settings, spec)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(s.Dir.Screen(spec.Name), 0o700); err != nil {
		return nil, err
	}
	socket, err := unixsock.Listen(s.Dir.ViewerSocket(spec.Name))
	if err != nil {
		return nil, err
	}
	log := s.Log.With("screen", spec.Name)
	help := s.openHelpDesk(spec.Name, log)
	s.followControl(&settings, help, log)
	relayed, err := s.Metrics.Open(settings)
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	screen := &Screen{Screen: relayed, Log: log, Desktop: own, spec: spec, origin: origin, set: s, help: help}
	help.showWith(relayed.ShowHelp)
	screen.departures = newDepartures(s.Metrics.Registerer(relayed))
	screen.served, screen.stop = context.WithCancelCause(context.Background())
	screen.openBot()
	screen.openBrowser()
	screen.workers.Go(func() { screen.serveSocket(socket) })
	screen.workers.Go(screen.forwardChanges)
	screen.startRecording(cmp.Or(spec.Recording, s.Recording))
	if own != nil {
		screen.followDesktop()
	}
	if origin != nil {
		screen.workers.Go(screen.followOrigin)
	}
	return screen, nil
}

// connect fills in how the screen is reached, and returns its desktop if it has no source.
func (s *Set) connect(settings *relay.Config, spec Spec) (*desktop.Desktop, error) {
	if spec.Source == "" {
		return s.connectDesktop(settings, spec)
	}
	source, err := transports.ParseSource(spec.Source)
	if err != nil {
		return nil, err
	}
	settings.Dial, settings.Remote, settings.DialDisplay = source.Dial, source.Remote(), spec.dialDisplay
	settings.Logger = s.Log.With("source", source.String())
	settings.Password, err = readPassword(spec.PasswordFile)
	return nil, err
}

func readPassword(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("password file: %w", err)
	}
	password, err := rfb.ParsePassword(content)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return password, nil
}

// While returns a context that also ends, with ErrRemoved, when the screen
// leaves its set.
func (s *Screen) While(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, end := context.WithCancelCause(parent)
	stop := context.AfterFunc(s.served, func() { end(ErrRemoved) })
	return ctx, func() { stop(); end(nil) }
}

func (s *Screen) forwardChanges() {
	for changed := s.Changed(); s.served.Err() == nil; {
		select {
		case <-s.served.Done():
		case <-changed:
			changed = s.Changed() // before announcing, so that no change falls between
			s.set.announce()
		}
	}
}

func (s *Screen) close() {
	s.stop(ErrRemoved)
	s.workers.Wait()
	s.set.Metrics.Remove(s.Screen)
	if err := s.Close(); err != nil {
		s.Log.Warn("closing the screen", "err", err)
	}
}
