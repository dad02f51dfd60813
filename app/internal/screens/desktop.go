package screens

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/screenrelay/screenrelay/app/internal/desktop"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

const (
	tendEvery = 250 * time.Millisecond
	// How often a desktop is looked at when nothing suggests a change. A look into a sandbox costs a command.
	localLookEvery, sandboxLookEvery = 2 * time.Second, 30 * time.Second
	// dialWait is over the relay's longest pause between dials, which therefore stays at its shortest.
	dialWait     = 6 * time.Second
	livePatience = 15 * time.Second
)

var errDesktopOff = errors.New("the desktop is not running")

func (s *Set) connectDesktop(settings *relay.Config, spec Spec) (*desktop.Desktop, error) {
	open := desktop.New
	if spec.Unlisted {
		open = desktop.Adopt
	}
	d, err := open(s.Dir, spec.Screen)
	if err != nil {
		return nil, err
	}
	if settings.Remote = d.Sandboxed(); !settings.Remote {
		d.Refresh(context.Background()) // quick, so that the first state is already true
	}
	settings.Dial, settings.DialDisplay, settings.MeantOff = desktopDialer(d), d.DialDisplay, func() bool { return d.MeantOff() || comingUp(d) }
	return d, nil
}

// comingUp reports whether any process is starting the desktop. A start is noted a moment before its first process shows.
func comingUp(d *desktop.Desktop) bool {
	status, _ := d.Status()
	return status.State == client.DesktopStarting || status.State == client.DesktopOff && status.Code == "" && time.Since(d.NotedAt()) < dialWait
}

// desktopDialer waits a while for a desktop that is off, so that its picture comes the moment that it runs, and
// no sandbox is dialled in vain. The relay never makes two calls at once.
func desktopDialer(d *desktop.Desktop) func(context.Context) (io.ReadWriteCloser, error) {
	told := false // the relay knows that it is off
	return func(ctx context.Context) (io.ReadWriteCloser, error) {
		for timeout := time.After(dialWait); ; {
			status, changed := d.Status()
			if status.State == client.DesktopRunning {
				told = false
				return d.DialRFB(ctx)
			}
			if !told && status.State != client.DesktopUnknown {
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

func (s *Screen) followDesktop() {
	s.workers.Go(s.tendDesktop)
	s.workers.Go(s.forwardDesktopChanges)
	series := promauto.With(s.set.Metrics.Registerer(s.Screen))
	series.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "desktop_memory_bytes", Help: "Memory that the screen's own desktop takes, its browser included; 0 while it is off.",
	}, func() float64 { return float64(s.Desktop.Memory()) })
	series.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "desktop_off", Help: "1 while the screen's own desktop is meant to be off: never started, stopped or idle. A crashed one has 0.",
	}, func() float64 { return map[bool]float64{true: 1}[s.Desktop.MeantOff()] })
}

// tendDesktop keeps the desktop's status current, and stops it when it is idle.
func (s *Screen) tendDesktop() {
	s.Desktop.Touch() // its viewers have yet to come back
	var lookedAt, notedAt time.Time
	var wasLive bool
	for tick := time.Tick(tendEvery); ; {
		state, noted, every := s.State(), s.Desktop.NotedAt(), localLookEvery
		if s.Desktop.Sandboxed() {
			every = sandboxLookEvery
		}
		status, _ := s.Desktop.Status()
		live, running := state.Freshness == relay.Live, status.State == client.DesktopRunning
		if live != running {
			every = localLookEvery
		} else if desktop.Unanswered(status) {
			every = dialWait
		}
		if live != wasLive || !noted.Equal(notedAt) || time.Since(lookedAt) > every {
			s.Desktop.Refresh(s.served)
			wasLive, notedAt, lookedAt = live, noted, time.Now()
		}
		if state.Viewers > 0 || state.Lease.Human || !running {
			s.Desktop.Touch()
		} else if s.Desktop.Idle() {
			s.stopIdle()
		}
		select {
		case <-s.served.Done():
			return
		case <-tick:
		}
	}
}

func (s *Screen) stopIdle() {
	switch stopped, err := s.Desktop.StopIfIdle(s.served, s); {
	case err != nil:
		s.Log.Warn("cannot stop the idle desktop", "err", err)
		s.Desktop.Touch() // before trying again
	case stopped:
		s.Log.Info("stopped the desktop, which was idle")
	}
}

func (s *Screen) forwardDesktopChanges() {
	for {
		_, changed := s.Desktop.Status()
		s.set.announce()
		select {
		case <-s.served.Done():
			return
		case <-changed:
		}
	}
}

// Start starts the screen's desktop, and returns once its picture is live.
func (s *Screen) Start(ctx context.Context) error {
	if s.Desktop == nil {
		return desktop.ErrUnmanaged
	}
	return s.startWith(ctx, s.Desktop.Start)
}

// startWith lets the start finish even if the caller gives up, since others may be waiting for it too.
func (s *Screen) startWith(ctx context.Context, start func(context.Context) error) error {
	done := make(chan error, 1)
	go func() { done <- start(s.served) }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		if err != nil {
			return err
		}
	}
	for timeout := time.After(livePatience); ; {
		changed := s.Changed()
		if s.State().Freshness != relay.Offline {
			return nil
		}
		select {
		case <-changed:
		case <-timeout:
			return errors.Join(relay.ErrUnreachable, s.State().Err)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Stop stops the screen's desktop. While a human holds control it is refused, unless by forces it.
func (s *Screen) Stop(by relay.Handback) error {
	if s.Desktop == nil {
		return desktop.ErrUnmanaged
	}
	return s.Desktop.Stop(s.served, s, by)
}
