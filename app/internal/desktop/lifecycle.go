package desktop

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/desktop/host"
	"github.com/screenrelay/screenrelay/app/internal/desktop/session"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/lease"
)

// workPatience bounds a start or a stop, copying the helper into a sandbox included.
const workPatience = 3 * time.Minute

// ErrHeld is why a desktop is not stopped.
var ErrHeld = errors.New("a human has control of the screen; wait for the hand-back, or stop it by force")

// Start returns once the desktop runs, whoever started it.
func (d *Desktop) Start(ctx context.Context) error {
	return d.Monitor.exclusively(ctx, workPatience, func(ctx context.Context) error { return d.Monitor.fail(d.start(ctx), host.CodeStartFailed) })
}

func (d *Desktop) start(ctx context.Context) error {
	last := d.site.note()
	if err := d.usage.touchForAll(); err != nil {
		return err
	}
	var lost error // why the sandbox in which it may still run does not answer
	if last.Started {
		var r host.Report
		if r, lost = d.site.inspect(ctx, last.Place); r.Running {
			return nil
		}
	}
	p, err := d.site.nextPlace()
	if err != nil {
		return err
	}
	if lost != nil && last.Place.Sandboxed() && !p.Sandboxed() && d.site.settings.Placement != "gateway" {
		return host.Refuse(host.CodeSandboxFailed, "%v; the desktop was started there, so only `placement: gateway` moves it to this host", lost)
	}
	d.Monitor.begin(client.DesktopStarting)
	if last.Started && last.Place.Jailed != p.Jailed && !last.Place.Sandboxed() { // a start clears what a crash left only in its own place
		if err := d.site.hostAt(last.Place).Stop(ctx); err != nil {
			return err
		}
	}
	machine := d.site.hostAt(p)
	r, err := prepared(ctx, machine)
	if err != nil {
		return err
	}
	if obstacle := d.Monitor.obstacle(r); obstacle != nil && !r.Running {
		return obstacle
	}
	next := note{Place: p, Geometry: d.site.settings.Geometry, Started: true}
	if d.site.adopted && last.Idle && slices.Equal(last.Place.Prefix, p.Prefix) {
		next.Geometry = last.Geometry
	}
	// Noted before, so that a stop finds it even if this process dies, and after, for the relay to look again.
	if err := d.site.saveNote(next); err != nil {
		return err
	}
	err = machine.Start(ctx, session.Spec{Title: d.site.name, Size: next.Geometry, BrowserFlags: d.site.settings.BrowserFlags, Run: d.site.settings.Run, Profile: d.site.settings.Profile.Dir})
	next.Started, next.Idle = err == nil, err != nil && last.Idle
	return errors.Join(err, d.usage.touchForAll(), d.site.saveNote(next))
}

func prepared(ctx context.Context, h host.Host) (host.Report, error) {
	if err := h.Prepare(ctx); err != nil {
		return host.Report{}, err
	}
	return h.Inspect(ctx)
}

// startForUse starts the desktop if the bot's use of it may, and otherwise says why it is not running.
func (d *Desktop) startForUse(ctx context.Context) error {
	if d.Monitor.Status().State == client.DesktopInstalling {
		return host.Refuse(host.CodeNotInstalled, "the desktop is being installed; try again in a minute")
	}
	mayStart := func() bool { return d.site.settings.AutoStart || d.site.sandboxed() || d.site.note().Idle }
	if _, err := os.Stat(d.site.dir); err != nil && !mayStart() {
		return d.whyOff(ctx) // without the lock, whose folder would keep a screen of this name from being created
	}
	return d.Monitor.exclusively(ctx, workPatience, func(ctx context.Context) error {
		if mayStart() {
			return d.Monitor.fail(d.start(ctx), host.CodeStartFailed)
		}
		return d.whyOff(ctx)
	})
}

// whyOff returns nil if the desktop runs.
func (d *Desktop) whyOff(ctx context.Context) error {
	switch status := d.Monitor.Refresh(ctx); status.State {
	case client.DesktopRunning:
		return nil
	case client.DesktopNotInstalled, client.DesktopRefused:
		return &host.Refusal{Code: status.Code, Message: status.Message}
	default:
		return host.Refuse(host.CodeOff, "the screen is off; a person can start it in the viewer or with `screenrelay screen start %s`, or set `auto_start: true`", d.site.name)
	}
}

// A Stopper is who asks for a stop, and whether they override a takeover.
type Stopper struct {
	ViewerID, Name string
	client.Override
}

// Stop ends the desktop and all that runs on it. While a human holds control it fails with ErrHeld,
// unless by forces it and names no other epoch, which then ends the takeover.
func (d *Desktop) Stop(ctx context.Context, by Stopper) error {
	return d.Monitor.exclusively(ctx, workPatience, func(ctx context.Context) error {
		store := lease.NewStore(d.site.dir) // a relay that runs follows the file
		now := store.Read()
		force := by.Force && (by.Epoch == nil || *by.Epoch == now.Epoch)
		if now.Human && !force {
			return ErrHeld
		}
		d.Monitor.begin(client.DesktopStopping)
		err := d.stop(ctx, false)
		if now = store.Read(); err != nil && now.Human {
			failure := host.AsRefusal(err, host.CodeStopFailed)
			return host.Refuse(failure.Code, "%s; the desktop may still show what the human left, so the bot stays locked out; "+
				"with a relay running, `screenrelay handback %s --force` lets it in", failure.Message, d.site.name)
		}
		if err == nil && force && now.Human { // only now, when the bot can no longer see what the human left
			_, err = store.HandBack(context.WithoutCancel(ctx), now, lease.HandBack{ByHash: lease.Hash(by.ViewerID), ByName: by.Name, DesktopStopped: true}, false)
		}
		return err
	})
}

// stopIfIdle stops a desktop that has gone unused, unless a human holds control.
func (d *Desktop) stopIfIdle(ctx context.Context) (stopped bool, err error) {
	err = d.Monitor.exclusively(ctx, workPatience, func(ctx context.Context) error {
		d.Monitor.begin(client.DesktopStopping) // first: whoever touches it from now on sees that, and waits
		if stopped = d.site.note().Started && d.usage.idle() && !lease.NewStore(d.site.dir).Read().Human; !stopped {
			return nil
		}
		return d.stop(ctx, true)
	})
	return stopped, err
}

func (d *Desktop) stop(ctx context.Context, idle bool) error {
	p, err := d.site.place()
	if err != nil {
		return nil //nolint:nilerr // it was not started, and has nowhere to be
	}
	if d.site.writtenAt(noteFile).IsZero() {
		return d.site.hostAt(p).Stop(ctx)
	}
	n := d.site.note()
	n.Stopping = true
	_ = d.site.saveNote(n) // a full disk must not prevent the stop
	n.Stopping = false
	if err = d.site.hostAt(p).Stop(ctx); err == nil {
		n.Started, n.Idle = false, idle
	}
	return errors.Join(err, d.site.saveNote(n))
}
