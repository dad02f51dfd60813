package desktop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/screenrelay/screenrelay/app/internal/desktop/proc"
	"github.com/screenrelay/screenrelay/app/internal/desktop/session"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

// workPatience bounds a start or a stop, copying the helper into a sandbox included.
const workPatience = 3 * time.Minute

// ErrHeld is why a desktop is not stopped.
var ErrHeld = errors.New("a human has control of the screen; wait for the hand-back, or stop it by force")

// Lease is the part of a relay.Screen that a stop needs.
type Lease interface {
	Lease() relay.Lease
	EndTakeover(context.Context, relay.Handback) (relay.Lease, error)
}

// exclusively does work while no other process or goroutine starts, stops or installs the desktop.
func (d *Desktop) exclusively(ctx context.Context, patience time.Duration, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := os.MkdirAll(d.dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(d.file("managed.lock"))
	if _, err := lock.TryLockContext(ctx, proc.PollEvery); err != nil {
		return fmt.Errorf("waiting for another start, stop or install: %w", err)
	}
	defer lock.Close()
	err := work(ctx)
	d.Refresh(ctx)
	d.update(func() { d.busy = "" })
	return err
}

func (d *Desktop) begin(state client.DesktopState) {
	d.update(func() { d.busy, d.failure = state, nil })
}

// fail keeps an error for the status to show, and returns it as a Refusal.
func (d *Desktop) fail(err error, code string) error {
	if err == nil {
		return nil
	}
	refusal := asRefusal(err, code)
	d.update(func() { d.failure = refusal })
	return refusal
}

// Start returns once the desktop runs, whoever started it.
func (d *Desktop) Start(ctx context.Context) error {
	return d.exclusively(ctx, workPatience, func(ctx context.Context) error { return d.fail(d.start(ctx), codeStartFailed) })
}

func (d *Desktop) start(ctx context.Context) error {
	last := d.note()
	if err := d.touchForAll(); err != nil {
		return err
	}
	var lost error // why the sandbox in which it may still run does not answer
	if last.Started {
		var r report
		if r, lost = d.inspect(ctx, last.Place); r.Running {
			return nil
		}
	}
	p, err := d.nextPlace()
	if err != nil {
		return err
	}
	if lost != nil && !p.sandboxed() && d.settings.Placement != "gateway" {
		return refuse(codeSandboxFailed, "%v; the desktop was started there, so only `placement: gateway` moves it to this host", lost)
	}
	d.begin(client.DesktopStarting)
	host := d.hostAt(p)
	r, err := prepared(ctx, host)
	if err != nil {
		return err
	}
	if obstacle := d.obstacle(r); obstacle != nil && !r.Running {
		return obstacle
	}
	next := note{Place: p, Geometry: d.settings.Geometry, Started: true}
	if d.adopted && last.Idle && slices.Equal(last.Place.Prefix, p.Prefix) {
		next.Geometry = last.Geometry
	}
	// Noted before, so that a stop finds it even if this process dies, and after, for the relay to look again.
	if err := d.saveNote(next); err != nil {
		return err
	}
	err = host.start(ctx, session.Spec{Title: d.name, Size: next.Geometry})
	next.Started, next.Idle = err == nil, err != nil && last.Idle
	return errors.Join(err, d.touchForAll(), d.saveNote(next))
}

func prepared(ctx context.Context, h host) (report, error) {
	if err := h.prepare(ctx); err != nil {
		return report{}, err
	}
	return h.inspect(ctx)
}

// StartForUse starts the desktop if the bot's use of it may, and otherwise says why it is not running.
func (d *Desktop) StartForUse(ctx context.Context) error {
	if status, _ := d.Status(); status.State == client.DesktopInstalling {
		return refuse(codeNotInstalled, "the desktop is being installed; try again in a minute")
	}
	return d.exclusively(ctx, workPatience, func(ctx context.Context) error {
		if d.settings.AutoStart || d.Sandboxed() || d.note().Idle {
			return d.fail(d.start(ctx), codeStartFailed)
		}
		switch status := d.Refresh(ctx); status.State {
		case client.DesktopRunning:
			return nil
		case client.DesktopNotInstalled, client.DesktopRefused:
			return &Refusal{status.Code, status.Message}
		default:
			return refuse(codeOff, "the screen is off; a person can start it in the viewer or with `screenrelay screen start %s`, or set `auto_start: true`", d.name)
		}
	})
}

// Stop ends the desktop and all that runs on it. While a human holds control it fails with ErrHeld,
// unless by forces it and names no other epoch, which then ends the takeover.
func (d *Desktop) Stop(ctx context.Context, lease Lease, by relay.Handback) error {
	return d.exclusively(ctx, workPatience, func(ctx context.Context) error {
		now := lease.Lease()
		if by.Force = by.Force && (by.Epoch == nil || *by.Epoch == now.Epoch); now.Human && !by.Force {
			return ErrHeld
		}
		d.begin(client.DesktopStopping)
		err := d.stop(ctx, false)
		if err != nil && lease.Lease().Human {
			failure := asRefusal(err, codeStopFailed)
			return refuse(failure.Code, "%s; the desktop may still show what the human left, so the bot stays locked out; "+
				"with a relay running, `screenrelay handback %s --force` lets it in", failure.Message, d.name)
		}
		if err != nil || !by.Force {
			return err
		}
		by.DesktopStopped, by.Epoch = true, nil
		_, err = lease.EndTakeover(ctx, by) // only now, when the bot can no longer see what the human left
		return err
	})
}

// StopIfIdle stops a desktop that is Idle, unless a human holds control.
func (d *Desktop) StopIfIdle(ctx context.Context, lease Lease) (stopped bool, err error) {
	err = d.exclusively(ctx, workPatience, func(ctx context.Context) error {
		d.begin(client.DesktopStopping) // first: whoever touches it from now on sees that, and waits
		if stopped = d.note().Started && d.Idle() && !lease.Lease().Human; !stopped {
			return nil
		}
		return d.stop(ctx, true)
	})
	return stopped, err
}

func (d *Desktop) stop(ctx context.Context, idle bool) error {
	p, err := d.place()
	if err != nil {
		return nil //nolint:nilerr // it was not started, and has nowhere to be
	}
	if d.NotedAt().IsZero() {
		return d.hostAt(p).stop(ctx)
	}
	n := d.note()
	n.Stopping = true
	_ = d.saveNote(n) // a full disk must not prevent the stop
	n.Stopping = false
	if err = d.hostAt(p).stop(ctx); err == nil {
		n.Started, n.Idle = false, idle
	}
	return errors.Join(err, d.saveNote(n))
}
