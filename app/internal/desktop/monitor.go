package desktop

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/screenrelay/screenrelay/app/internal/desktop/host"
	"github.com/screenrelay/screenrelay/app/internal/desktop/packages"
	"github.com/screenrelay/screenrelay/app/internal/desktop/proc"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/wait"
)

// A Monitor knows a desktop's status: what it last saw there, and what this process is doing to it.
type Monitor struct {
	site    *site
	changed wait.Signal
	looking sync.Mutex // held through Refresh, so that an older answer never replaces a newer

	// Under looking.
	ran      *bool // whether it was running at the last look that got an answer
	onChange func(running bool, cause string)

	mu      sync.Mutex
	seen    client.Desktop      // at the last Refresh
	needs   packages.Needs      // likewise
	used    int64               // the memory that a sandbox then reported
	busy    client.DesktopState // what this process is doing to it, if anything
	failure *host.Refusal
}

// Status returns what was last known.
func (m *Monitor) Status() client.Desktop {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.statusLocked()
}

func (m *Monitor) statusLocked() client.Desktop {
	status := m.seen
	switch {
	case m.busy == client.DesktopInstalling && status.State == client.DesktopRunning:
	case m.busy != "":
		status.State, status.Code, status.Message = m.busy, "", ""
	case m.failure == nil:
	case (m.failure.Code == host.CodeStartFailed || m.failure.Code == host.CodeCannotIsolate) && status.State == client.DesktopOff:
		status.State, status.Code, status.Message = client.DesktopRefused, m.failure.Code, m.failure.Message
	case m.failure.Code == host.CodeInstallFailed && status.State == client.DesktopNotInstalled:
		status.Code, status.Message = m.failure.Code, m.failure.Message
	}
	return status
}

func (m *Monitor) update(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before := m.statusLocked()
	if change(); m.statusLocked() != before {
		m.changed.Notify()
	}
}

// Lacks says what the desktop's machine lacked at the last Refresh and how to get it, or nothing.
func (m *Monitor) Lacks() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.lacks(m.needs)
}

// Refresh looks at the desktop, which for a sandbox takes a command.
func (m *Monitor) Refresh(ctx context.Context) client.Desktop {
	m.looking.Lock()
	defer m.looking.Unlock()
	p, err := m.site.place()
	var r host.Report
	if err == nil {
		r, err = m.site.inspect(ctx, p)
	}
	status := m.describe(r, err)
	status.Backend, status.Isolated = cmp.Or(p.Backend, m.site.settings.Backend), p.Isolated()
	if ctx.Err() == nil {
		m.update(func() {
			if m.seen, m.needs, m.used = status, r.Needs, r.Used; r.Running {
				m.failure = nil
			}
		})
	}
	if ctx.Err() == nil && err == nil {
		m.noteRunning(r.Running, status)
	}
	return m.Status()
}

func (m *Monitor) noteRunning(running bool, status client.Desktop) {
	if m.ran != nil && *m.ran != running && m.onChange != nil {
		cause := ""
		if status.State == client.DesktopOff { // any other state's code is about the next start
			cause = status.Code
		}
		m.onChange(running, cause)
	}
	m.ran = &running
}

// Listen has f hear of each start and stop from now on, whichever process makes it.
func (m *Monitor) Listen(f func(running bool, cause string)) {
	m.looking.Lock()
	defer m.looking.Unlock()
	m.onChange = f
}

func (m *Monitor) describe(r host.Report, err error) client.Desktop {
	status := client.Desktop{State: client.DesktopOff, Install: r.Needs.Line, CanInstall: r.Unattended}
	var why *host.Refusal
	switch obstacle := m.obstacle(r); {
	case err != nil:
		status.State, why = client.DesktopRefused, host.AsRefusal(err, host.CodeSandboxFailed)
	case r.Running:
		status.State, status.Display = client.DesktopRunning, r.Display
	case r.Starting:
		status.State = client.DesktopStarting
	case r.Needs.BlockStart():
		status.State, why = client.DesktopNotInstalled, obstacle
	case obstacle != nil:
		status.State, why = client.DesktopRefused, obstacle
	case r.Crash != "":
		why = host.Refuse(host.CodeCrashed, "it ended by itself: %s", r.Crash)
	case m.site.note().Idle:
		why = host.Refuse(host.CodeIdle, "it was stopped because nobody used it, and the bot's next call starts it again")
	}
	if why != nil {
		status.Code, status.Message = why.Code, why.Message
	} else if status.State != client.DesktopStarting {
		status.Message = m.lacks(r.Needs)
	}
	return status
}

// lacks says what a host lacks and how to get it, or nothing.
func (m *Monitor) lacks(needs packages.Needs) string {
	var parts []string
	switch packaged := needs.Packaged(); {
	case packaged == "":
	case needs.Line == "":
		parts = append(parts, fmt.Sprintf("the desktop needs %s; there is no apt, dnf or pacman, so install them by hand", packaged))
	default:
		parts = append(parts, fmt.Sprintf("the desktop needs %s; `screenrelay screen install %s` installs them", packaged, m.site.name))
	}
	if needs.BrowserAdvice != "" {
		parts = append(parts, needs.BrowserAdvice)
	}
	return strings.Join(parts, "; and ")
}

// obstacle returns why a host cannot start a desktop, or nil.
func (m *Monitor) obstacle(r host.Report) *host.Refusal {
	switch needed := int64(m.site.settings.MinFreeMemoryMB); {
	case r.Needs.BlockStart():
		return host.Refuse(host.CodeNotInstalled, "%s", m.lacks(r.Needs))
	case r.Free>>20 < needed:
		return host.Refuse(host.CodeLowMemory, "only %d MB of memory is free, and min_free_memory_mb asks for %d; free some, or lower that setting", r.Free>>20, needed)
	}
	return nil
}

// exclusively does work while no other process or goroutine starts, stops or installs the desktop.
func (m *Monitor) exclusively(ctx context.Context, patience time.Duration, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := os.MkdirAll(m.site.dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(m.site.file("managed.lock"))
	if _, err := lock.TryLockContext(ctx, proc.PollEvery); err != nil {
		return fmt.Errorf("waiting for another start, stop or install: %w", err)
	}
	defer lock.Close()
	err := work(ctx)
	m.Refresh(ctx)
	m.update(func() { m.busy = "" })
	return err
}

func (m *Monitor) begin(state client.DesktopState) {
	m.update(func() { m.busy, m.failure = state, nil })
}

// fail keeps an error for the status to show, and returns it as a Refusal.
func (m *Monitor) fail(err error, code string) error {
	if err == nil {
		return nil
	}
	refusal := host.AsRefusal(err, code)
	m.update(func() { m.failure = refusal })
	return refusal
}

// memory returns the bytes that the desktop takes. A sandbox's figure is that of the last Refresh.
func (m *Monitor) memory() int64 {
	if m.Status().State != client.DesktopRunning {
		return 0
	}
	p, _ := m.site.place() // one that runs has its place noted
	if machine, nearby := m.site.hostAt(p).(host.Nearby); nearby {
		return machine.Memory()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.used
}

// Changed is closed when the Status next changes.
func (m *Monitor) Changed() <-chan struct{} { return m.changed.Next() }
