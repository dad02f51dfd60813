package desktop

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/desktop/host"
	"github.com/screenrelay/screenrelay/app/internal/desktop/packages"
	"github.com/screenrelay/screenrelay/client"
)

const (
	installPatience = time.Hour
	installLogFile  = "install.log"
	installLogKept  = 64 << 10 // bytes, from the end
)

// An Installer installs the packages that a desktop needs.
type Installer struct {
	site    *site
	monitor *Monitor
}

// Install installs what the desktop lacks, if agree agrees to the shell line. It reports whether there was
// anything to install. What no package brings stays in the status's message.
func (i Installer) Install(ctx context.Context, streams host.Streams, agree func(line string) error) (lacked bool, err error) {
	err = i.monitor.exclusively(ctx, installPatience, func(ctx context.Context) error {
		i.monitor.begin(client.DesktopInstalling)
		p, err := i.site.place()
		if err != nil {
			return err
		}
		machine := i.site.hostAt(p)
		packages.ForgetFonts()
		r, err := prepared(ctx, machine)
		if lacked = r.Needs.Packaged() != ""; err != nil || !lacked {
			return err
		}
		switch {
		case r.Needs.Line == "":
			return host.Refuse(host.CodeNotInstalled, "there is no apt, dnf or pacman, so install these by hand: %s", r.Needs.Packaged())
		case !r.Unattended && (p.Sandboxed() || streams.In == nil):
			return host.Refuse(host.CodeNotInstalled, "installing needs a password; run this where the desktop is to be (%s): %s", p.Backend, r.Needs.Line)
		}
		if err := agree(r.Needs.Line); err != nil {
			return err
		}
		return i.monitor.fail(install(ctx, machine, streams), host.CodeInstallFailed)
	})
	return lacked, err
}

func install(ctx context.Context, h host.Host, streams host.Streams) error {
	if err := h.Install(ctx, streams); err != nil {
		return fmt.Errorf("the install failed (%w); its output says why", err)
	}
	packages.ForgetFonts()
	r, err := h.Inspect(ctx)
	if err == nil && r.Needs.Packaged() != "" {
		return fmt.Errorf("the install ended, but these are still missing: %s", r.Needs.Packaged())
	}
	return err
}

// Begin returns once an install, whose output goes to Log, is under way or has proved needless.
// The install goes on whatever becomes of the caller: cut short, it could leave the package database broken.
func (i Installer) Begin() error {
	if i.monitor.Status().State == client.DesktopInstalling {
		return nil
	}
	outcome := make(chan error, 2)
	go func() {
		log, err := os.OpenFile(i.site.file(installLogFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err == nil {
			defer log.Close()
			_, err = i.Install(context.Background(), host.Streams{Out: log, Err: log}, func(line string) error {
				err := log.Truncate(0)
				fmt.Fprintln(log, "$", line)
				outcome <- err
				return err
			})
		}
		outcome <- err
	}()
	return <-outcome
}

// Log returns the end of what the last Begin has printed.
func (i Installer) Log() []byte {
	text, _ := os.ReadFile(i.site.file(installLogFile)) // empty if there was none
	return text[max(0, len(text)-installLogKept):]
}
