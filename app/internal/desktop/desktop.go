// Package desktop manages a screen's own desktop, on this machine or in a sandbox, as docs/screens.md describes.
// The commands and the relay each make a Desktop; they agree through the screen's directory.
package desktop

import (
	"context"
	"errors"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/desktop/host"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/wait"
)

// ErrUnmanaged says that a screen has no desktop of its own.
var ErrUnmanaged = errors.New("this screen has a source, so something else starts and stops it")

// Desktop starts and stops one screen's desktop. It is safe for concurrent use, as are its parts.
type Desktop struct {
	Monitor   *Monitor
	Installer Installer

	site  *site
	usage usage
}

// New returns the desktop of a screen without a source. It starts nothing. Set adopt for one that a command
// started and the settings omit: it then stays in the sandbox where it last ran.
func New(dir statedir.Dir, screen config.Screen, adopt bool) (*Desktop, error) {
	if screen.Source != "" {
		return nil, ErrUnmanaged
	}
	instance, err := dir.Instance()
	s := &site{name: screen.Name, dir: dir.Screen(screen.Name), instance: instance, state: dir, settings: screen.Desktop, adopted: adopt}
	monitor := &Monitor{site: s, seen: client.Desktop{State: client.DesktopUnknown, Backend: screen.Backend}}
	return &Desktop{Monitor: monitor, Installer: Installer{s, monitor}, site: s, usage: usage{site: s}}, err
}

// Exec runs a program on the desktop, which counts as in use meanwhile. A program that fails gives an *exec.ExitError or a host.ExitStatus.
// It is for a process that does nothing else: stopping the desktop ends the caller too.
func (d *Desktop) Exec(ctx context.Context, argv []string, streams host.Streams) error {
	if d.Monitor.Refresh(ctx).State != client.DesktopRunning {
		if err := d.startForUse(ctx); err != nil {
			return err
		}
	}
	p, err := d.site.place()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		for range wait.Every(ctx, time.Second) {
			_ = d.usage.touchForAll() // at worst it is stopped as idle
		}
	}()
	return errors.Join(d.usage.touchForAll(), d.site.hostAt(p).Exec(ctx, argv, streams))
}
