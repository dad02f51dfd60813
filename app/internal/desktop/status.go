package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/client"
)

const lookPatience = 20 * time.Second

// Unanswered reports whether the sandbox failed to say what runs there.
func Unanswered(s client.Desktop) bool { return s.Code == codeSandboxFailed }

// The codes of a Status and of a Refusal.
const (
	codeOff           = "screen_off"
	codeIdle          = "idle_stopped"
	codeCrashed       = "crashed"
	codeNotInstalled  = "not_installed"
	codeLowMemory     = "low_memory"
	codeBadPlacement  = "bad_placement"
	codeSandboxFailed = "sandbox_failed"
	codeStartFailed   = "start_failed"
	codeStopFailed    = "stop_failed"
	codeInstallFailed = "install_failed"
	codeBrowserFailed = "browser_failed"
)

// Refusal says why a desktop cannot be used.
type Refusal struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r *Refusal) Error() string { return r.Message }

func refuse(code, format string, args ...any) *Refusal {
	return &Refusal{code, fmt.Sprintf(format, args...)}
}

// asRefusal gives an error the code, unless it has one.
func asRefusal(err error, code string) *Refusal {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal
	}
	return &Refusal{code, err.Error()}
}

// ErrUnmanaged says that a screen has no desktop of its own.
var ErrUnmanaged = errors.New("this screen has a source, so something else starts and stops it")

// Status returns what was last known, and a channel that is closed when that changes.
func (d *Desktop) Status() (client.Desktop, <-chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.statusLocked(), d.changed
}

func (d *Desktop) statusLocked() client.Desktop {
	status := d.seen
	switch {
	case d.busy == client.DesktopInstalling && status.State == client.DesktopRunning:
	case d.busy != "":
		status.State, status.Code, status.Message = d.busy, "", ""
	case d.failure == nil:
	case d.failure.Code == codeStartFailed && status.State == client.DesktopOff:
		status.State, status.Code, status.Message = client.DesktopRefused, d.failure.Code, d.failure.Message
	case d.failure.Code == codeInstallFailed && status.State == client.DesktopNotInstalled:
		status.Code, status.Message = d.failure.Code, d.failure.Message
	}
	return status
}

func (d *Desktop) update(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	before := d.statusLocked()
	if change(); d.statusLocked() != before {
		close(d.changed)
		d.changed = make(chan struct{})
	}
}

// Refresh looks at the desktop, which for a sandbox takes a command.
func (d *Desktop) Refresh(ctx context.Context) client.Desktop {
	d.looking.Lock()
	defer d.looking.Unlock()
	p, err := d.place()
	var r report
	if err == nil {
		r, err = d.inspect(ctx, p)
	}
	status := d.describe(r, err)
	status.Backend = cmp.Or(p.Backend, d.settings.Backend)
	if ctx.Err() == nil {
		d.update(func() {
			if d.seen, d.used = status, r.Used; r.Running {
				d.failure = nil
			}
		})
	}
	status, _ = d.Status()
	return status
}

func (d *Desktop) inspect(ctx context.Context, p place) (report, error) {
	ctx, cancel := context.WithTimeout(ctx, lookPatience)
	defer cancel()
	return d.hostAt(p).inspect(ctx)
}

func (d *Desktop) describe(r report, err error) client.Desktop {
	status := client.Desktop{State: client.DesktopOff, Install: r.Needs.Line, CanInstall: r.Unattended}
	var why *Refusal
	switch obstacle := d.obstacle(r); {
	case err != nil:
		status.State, why = client.DesktopRefused, asRefusal(err, codeSandboxFailed)
	case r.Running:
		status.State, status.Display = client.DesktopRunning, r.Display
	case r.Starting:
		status.State = client.DesktopStarting
	case r.Needs.BlockStart():
		status.State, why = client.DesktopNotInstalled, obstacle
	case obstacle != nil:
		status.State, why = client.DesktopRefused, obstacle
	case r.Crash != "":
		why = refuse(codeCrashed, "it ended by itself: %s", r.Crash)
	case d.note().Idle:
		why = refuse(codeIdle, "it was stopped because nobody used it, and the bot's next call starts it again")
	}
	if why != nil {
		status.Code, status.Message = why.Code, why.Message
	}
	return status
}

// obstacle returns why a host cannot start a desktop, or nil.
func (d *Desktop) obstacle(r report) *Refusal {
	missing := strings.Join(r.Needs.Missing, ", ")
	switch needed := int64(d.settings.MinFreeMemoryMB); {
	case r.Needs.BlockStart() && r.Needs.Line == "":
		return refuse(codeNotInstalled, "the desktop needs %s; there is no apt, dnf or pacman, so install them by hand", missing)
	case r.Needs.BlockStart():
		return refuse(codeNotInstalled, "the desktop needs %s; `screenrelay screen install %s` installs them", missing, d.name)
	case r.Free>>20 < needed:
		return refuse(codeLowMemory, "only %d MB of memory is free, and min_free_memory_mb asks for %d; free some, or lower that setting", r.Free>>20, needed)
	}
	return nil
}
