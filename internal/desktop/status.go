package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

const lookPatience = 20 * time.Second

// State is where a desktop is in its life.
type State string

// The states of a desktop.
const (
	Unknown      State = "unknown" // its sandbox has yet to answer
	Off          State = "off"
	NotInstalled State = "not_installed"
	Refused      State = "refused"
	Installing   State = "installing"
	Starting     State = "starting"
	Running      State = "running"
	Stopping     State = "stopping"
)

// Status describes a desktop, as the API and `screen status` tell it.
type Status struct {
	State   State  `json:"state"`
	Backend string `json:"backend"` // where it runs, or would
	Code    string `json:"code,omitempty"`
	Message string `json:"message,omitempty"`
	Display string `json:"display,omitempty"`
	// Install is the shell line for what is missing. CanInstall says that it needs no password.
	Install    string `json:"install,omitempty"`
	CanInstall bool   `json:"can_install,omitempty"`
}

// Unanswered reports whether the sandbox failed to say what runs there.
func (s Status) Unanswered() bool { return s.Code == codeSandboxFailed }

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
func (d *Desktop) Status() (Status, <-chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.statusLocked(), d.changed
}

func (d *Desktop) statusLocked() Status {
	status := d.seen
	switch {
	case d.busy == Installing && status.State == Running:
	case d.busy != "":
		status.State, status.Code, status.Message = d.busy, "", ""
	case d.failure == nil:
	case d.failure.Code == codeStartFailed && status.State == Off:
		status.State, status.Code, status.Message = Refused, d.failure.Code, d.failure.Message
	case d.failure.Code == codeInstallFailed && status.State == NotInstalled:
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
func (d *Desktop) Refresh(ctx context.Context) Status {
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

func (d *Desktop) describe(r report, err error) Status {
	status := Status{State: Off, Install: r.Needs.Line, CanInstall: r.Unattended}
	var why *Refusal
	switch obstacle := d.obstacle(r); {
	case err != nil:
		status.State, why = Refused, asRefusal(err, codeSandboxFailed)
	case r.Running:
		status.State, status.Display = Running, r.Display
	case r.Starting:
		status.State = Starting
	case r.Needs.BlockStart():
		status.State, why = NotInstalled, obstacle
	case obstacle != nil:
		status.State, why = Refused, obstacle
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
