package screens

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"

	"github.com/screenrelay/screenrelay/app/internal/agent"
	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/desktop"
	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/app/internal/files"
	"github.com/screenrelay/screenrelay/app/internal/help"
	"github.com/screenrelay/screenrelay/app/internal/history"
	"github.com/screenrelay/screenrelay/app/internal/history/deeds"
	"github.com/screenrelay/screenrelay/app/internal/history/notify"
	"github.com/screenrelay/screenrelay/app/internal/links"
	"github.com/screenrelay/screenrelay/app/internal/screens/edge"
	"github.com/screenrelay/screenrelay/app/internal/series"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/unixsock"
	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/metrics"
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
	// BrowserProgram and OnUse are those of [desktop.External].
	BrowserProgram func() string
	OnUse          func(context.Context)
	// Unlisted says that only its desktop's files tell of the screen.
	Unlisted bool
	Creation client.Creation // zero unless it was created over HTTP
}

// A Screen is all that the application has under one name.
type Screen struct {
	Name       string
	Log        *slog.Logger
	Relay      *relay.Screen
	Supervisor *desktop.Supervisor // of its desktop; nil if the screen has a source
	Agent      *agent.Agent
	Files      *files.Store
	Help       *help.Desk
	History    *history.History
	Deeds      *deeds.Book
	Viewers    *Viewers
	Thumbnails *Thumbnails
	Creation   client.Creation
	Records    bool // it is set to record
	IsEdge     bool // its source is another relay, so it can only be watched here

	page    string          // its address, without a token
	life    context.Context // ends when it leaves its set
	end     context.CancelCauseFunc
	workers sync.WaitGroup
	calls   sync.RWMutex // read-locked by each call that has entered
}

// open builds a screen's parts, and starts their goroutines.
func (s *Screen) open(set *Set, spec Spec) error {
	dir, recording := set.Dir.Screen(spec.Name), cmp.Or(spec.Recording, set.Recording)
	settings := relay.Config{Name: spec.Name, LeaseDir: cmp.Or(spec.LeaseDir, dir), WatchLease: true, Logger: set.Log}
	webhooks := set.Webhooks
	origin, err := edge.Find(spec.Source)
	switch s.IsEdge = origin != nil; {
	case err != nil:
		return err
	case s.IsEdge && recording.On:
		return errors.New("an edge learns of a takeover too late to keep it out of a recording; record at the origin, and set `record: false` here")
	case s.IsEdge:
		spec.Source, settings.Edge, settings.LeaseDir = origin.Source, true, ""
		webhooks = nil // its origin tells them
	}
	workplace, err := s.connect(set.Dir, spec, &settings)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	socket, err := unixsock.Listen(set.Dir.ViewerSocket(spec.Name))
	if err != nil {
		return err
	}
	s.page, s.History = links.Page(set.BaseURL, spec.Name), history.Open(dir, spec.Name, s.Log)
	kept := cmp.Or(spec.History, set.History)
	s.History.Journal.Bound(kept.Age, kept.Limit)
	notifier := notify.Open(webhooks, s.History.Journal, dir, s.Log)
	s.Help = help.Open(help.Options{Dir: dir, Journal: s.History.Journal, LinkTTL: set.HelpLinkTTL, Address: set.helpLinks(spec.Name), Log: s.Log})
	settings.LastLease, settings.OnLive, settings.OnStuck = s.History.LastLease(), s.History.NoteFreshness, s.History.NoteStuck
	settings.OnTransition = func(change relay.Transition) { s.History.NoteControl(change); s.Help.Follow(change.Lease) }
	if s.Relay, err = set.Metrics.Open(settings); err != nil {
		return errors.Join(err, socket.Close())
	}

	metrics := series.Set{Registerer: set.Metrics.Registerer(s.Relay)}
	s.Files = files.Open(files.Options{Screen: s.Relay, Folder: s.folder(dir), Touch: workplace.Touch, OnUse: spec.OnUse, Dir: dir, Log: s.Log})
	s.workers.Go(func() { s.Files.Run(s.life) })
	s.workers.Go(func() { s.History.Journal.Run(s.life) })
	s.Deeds = s.History.Deeds(kept, s.Relay)
	s.Agent = agent.New(s.life, agent.Options{
		Screen: s.Relay, Desktop: workplace, ClearFiles: s.Files.Clear, Deeds: s.Deeds,
		Metrics: metrics, Log: s.Log, Workers: &s.workers, OnRun: set.changed.Notify,
	})
	s.attendHelp(set, metrics)
	notifier.Measure(metrics)
	s.workers.Go(func() { notifier.Run(s.life, s.linkFor) })
	s.Viewers = newViewers(s, set.Quota, metrics)
	s.Thumbnails = &Thumbnails{screen: s.Relay, pictures: set.Pictures}
	s.workers.Go(func() { s.Viewers.serveSocket(socket) })
	s.workers.Go(func() { s.forward(s.Relay.Changed, &set.changed) })
	s.workers.Go(func() { s.History.Playback().Run(s.life) })
	if s.Records = recording.On; s.Records {
		archive := s.History.Archive(recording, metrics)
		s.workers.Go(func() { archive.Run(s.life, s.Relay) })
	}
	if s.Supervisor != nil {
		s.Supervisor.Attach(s.Relay, metrics)
		s.Supervisor.Desktop.Monitor.Listen(s.History.NoteDesktop)
		s.workers.Go(func() { s.Supervisor.Run(s.Log, s.Help.Expected) })
		s.workers.Go(func() { s.forward(s.Supervisor.Desktop.Monitor.Changed, &set.changed) })
	}
	if s.IsEdge {
		s.workers.Go(func() { origin.Follow(s.life, s.hearOrigin) })
	}
	return nil
}

// connect fills in how the relay reaches the screen, and returns the desktop that the bot works on.
func (s *Screen) connect(dir statedir.Dir, spec Spec, settings *relay.Config) (agent.Desktop, error) {
	if spec.Source == "" {
		own, err := desktop.New(dir, spec.Screen, spec.Unlisted)
		if err != nil {
			return nil, err
		}
		s.Supervisor = own.Supervise(s.life, settings)
		return s.Supervisor, nil
	}
	source, err := transports.ParseSource(spec.Source)
	if err != nil {
		return nil, err
	}
	external := desktop.External{Screen: spec.Screen, BrowserPort: spec.BrowserPort, Files: string(folder.In(dir.Screen(spec.Name)))}
	external.BrowserProgram, external.OnUse = spec.BrowserProgram, spec.OnUse
	settings.Dial, settings.Remote, settings.DialDisplay = source.Dial, source.Remote(), external.DialDisplay
	settings.Logger = settings.Logger.With("source", source.String())
	settings.Username, settings.Host, settings.Private = spec.Username, source.Host(), source.Private()
	if settings.Certificates, err = readCertificates(spec.SourceCertificate); err != nil {
		return nil, fmt.Errorf("source_certificate: %w", err)
	}
	settings.Password, err = readPassword(spec.PasswordFile)
	return external, err
}

// folder returns how the screen's files are reached: on its desktop's machine, or in dir if it has a source.
func (s *Screen) folder(dir string) files.Folder {
	if s.Supervisor != nil {
		return s.Supervisor
	}
	return files.Here(folder.In(dir))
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

func (s *Screen) hearOrigin(news edge.News) {
	s.Relay.ReportOrigin(news.OriginReport)
	s.Help.Mirror(news.Help)
}

// While returns a child of ctx that also ends when the screen is removed.
func (s *Screen) While(ctx context.Context) (context.Context, context.CancelFunc) {
	return wait.While(ctx, s.life)
}

// forward passes on the changes of one of the screen's parts.
func (s *Screen) forward(next func() <-chan struct{}, to *wait.Signal) {
	for s.life.Err() == nil {
		changed := next() // first, so that no change falls between
		to.Notify()
		select {
		case <-s.life.Done():
		case <-changed:
		}
	}
}

func (s *Screen) close(collector *metrics.Collector) {
	s.end(ErrRemoved)
	s.workers.Wait()
	collector.Remove(s.Relay)
	if err := s.Relay.Close(); err != nil {
		s.Log.Warn("closing the screen", "err", err)
	}
	s.History.Close()
}
