package desktop

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/desktop/host"
	"github.com/screenrelay/screenrelay/app/internal/series"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

const (
	tendEvery = 250 * time.Millisecond
	// How often a desktop is looked at when nothing suggests a change. A look into a sandbox costs a command.
	localLookEvery, sandboxLookEvery = 2 * time.Second, 30 * time.Second
	// dialWait exceeds the relay's longest backoff, so each dial that waits resets the backoff.
	dialWait = 6 * time.Second
	// firstLookPatience keeps a jail that has been made to hang from holding up the relay's start.
	firstLookPatience = 3 * time.Second
	livePatience      = 15 * time.Second
)

var errDesktopOff = errors.New("the desktop is not running")

// A Supervisor looks after a desktop while a relay serves it. It keeps the status current, stops the desktop when
// that is idle, and starts it when the bot needs it.
type Supervisor struct {
	Ports
	Desktop *Desktop

	life   context.Context // bounds a start or a stop, which others may be waiting for when its caller has given up
	screen *relay.Screen
}

// Supervise fills in how a relay reaches the desktop. Call Attach with the screen that is opened from config.
func (d *Desktop) Supervise(life context.Context, config *relay.Config) *Supervisor {
	s := &Supervisor{Ports: Ports{d.site}, Desktop: d, life: life}
	if config.Remote = d.site.sandboxed(); !config.Remote {
		ctx, cancel := context.WithTimeout(life, firstLookPatience)
		defer cancel()
		d.Monitor.Refresh(ctx) // quick, so that the first state is already true
	}
	config.Dial, config.DialDisplay, config.MeantOff = s.dialer(), s.DialDisplay, s.expectedOff
	return s
}

// expectedOff also holds while any process is starting the desktop. A start is noted a moment before its first process shows.
func (s *Supervisor) expectedOff() bool {
	status := s.Desktop.Monitor.Status()
	return s.site.meantOff() || status.State == client.DesktopStarting ||
		status.State == client.DesktopOff && status.Code == "" && time.Since(s.site.writtenAt(noteFile)) < dialWait
}

// dialer waits a while for a desktop that is off, so that its picture comes the moment that it runs, and
// no sandbox is dialled in vain. The relay never makes two calls at once.
func (s *Supervisor) dialer() func(context.Context) (io.ReadWriteCloser, error) {
	told := false // the relay knows that it is off
	return func(ctx context.Context) (io.ReadWriteCloser, error) {
		for timeout := time.After(dialWait); ; {
			changed, state := s.Desktop.Monitor.Changed(), s.Desktop.Monitor.Status().State
			if state == client.DesktopRunning {
				told = false
				return s.DialRFB(ctx)
			}
			if !told && state != client.DesktopUnknown {
				told = true
				return nil, errDesktopOff
			}
			select {
			case <-changed:
			case <-timeout:
				return nil, errDesktopOff
			case <-ctx.Done():
				return nil, errDesktopOff
			}
		}
	}
}

// Attach gives the supervisor its screen, and adds the desktop's metrics to the screen's.
func (s *Supervisor) Attach(screen *relay.Screen, metrics series.Set) {
	s.screen = screen
	metrics.Gauge("desktop_memory_bytes", "Memory that the screen's own desktop takes, its browser included; 0 while it is off.", s.Desktop.Monitor.memory)
	metrics.Flag("desktop_off", "1 while the screen's own desktop is meant to be off: never started, stopped or idle. A crashed one has 0.", s.site.meantOff)
}

// Run tends the desktop until the supervisor's life ends. It is not idle while a person is expected, who needs the page as the bot left it.
func (s *Supervisor) Run(log *slog.Logger, personExpected func() bool) {
	s.Touch() // its viewers have yet to come back
	var lookedAt, notedAt time.Time
	var wasLive bool
	for tick := time.Tick(tendEvery); ; {
		state, status, noted, every := s.screen.State(), s.Desktop.Monitor.Status(), s.site.writtenAt(noteFile), localLookEvery
		if s.site.sandboxed() {
			every = sandboxLookEvery
		}
		live, running := state.Freshness == relay.Live, status.State == client.DesktopRunning
		if live != running {
			every = localLookEvery
		} else if status.Code == host.CodeSandboxFailed {
			every = dialWait
		}
		if live != wasLive || !noted.Equal(notedAt) || time.Since(lookedAt) > every {
			s.Desktop.Monitor.Refresh(s.life)
			wasLive, notedAt, lookedAt = live, noted, time.Now()
		}
		if state.Viewers > 0 || state.Lease.Human || !running || personExpected() {
			s.Touch()
		} else if s.Desktop.usage.idle() {
			s.stopIdle(log)
		}
		select {
		case <-s.life.Done():
			return
		case <-tick:
		}
	}
}

func (s *Supervisor) stopIdle(log *slog.Logger) {
	switch stopped, err := s.Desktop.stopIfIdle(s.life); {
	case err != nil:
		log.Warn("cannot stop the idle desktop", "err", err)
		s.Touch() // before trying again
	case stopped:
		log.Info("stopped the desktop, which was idle")
	}
}

// Touch notes activity, which puts off an idle stop. It is cheap.
func (s *Supervisor) Touch() { s.Desktop.usage.touch() }

// Use begins each of the bot's calls. It starts the desktop if that is off and may be started; otherwise it says why not.
func (s *Supervisor) Use(ctx context.Context) error {
	s.Touch()
	if s.Desktop.Monitor.Status().State == client.DesktopRunning && s.screen.State().Freshness != relay.Offline {
		return nil
	}
	return s.startWith(ctx, s.Desktop.startForUse)
}

// Start returns once the desktop's picture is live.
func (s *Supervisor) Start(ctx context.Context) error { return s.startWith(ctx, s.Desktop.Start) }

func (s *Supervisor) startWith(ctx context.Context, start func(context.Context) error) error {
	done := make(chan error, 1)
	go func() { done <- start(s.life) }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		if err != nil {
			return err
		}
	}
	return AwaitPicture(ctx, s.screen)
}

// AwaitPicture returns once a screen is no longer offline, or says why it still is.
func AwaitPicture(ctx context.Context, screen *relay.Screen) error {
	for timeout := time.After(livePatience); ; {
		changed := screen.Changed()
		if screen.State().Freshness != relay.Offline {
			return nil
		}
		select {
		case <-changed:
		case <-timeout:
			return errors.Join(relay.ErrUnreachable, screen.State().Err)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Stop is [Desktop.Stop], and returns once the screen knows of any hand-back.
func (s *Supervisor) Stop(by Stopper) error {
	defer s.screen.Lease()
	return s.Desktop.Stop(s.life, by)
}

// HasBrowser is true: every desktop of ours has one.
func (*Supervisor) HasBrowser() bool { return true }

// OutOfReach reports whether the desktop should be running in a sandbox that is known not to answer.
func (s *Supervisor) OutOfReach() bool {
	return !s.site.meantOff() && s.Desktop.Monitor.Status().State == client.DesktopRefused
}
