package desktop

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/screenrelay/screenrelay/client"
)

const (
	installPatience = time.Hour
	installLogFile  = "install.log"
	installLogKept  = 64 << 10 // bytes, from the end
)

// Install installs what the desktop lacks, if agree agrees to the shell line. It reports whether anything was lacking.
func (d *Desktop) Install(ctx context.Context, streams Streams, agree func(line string) error) (lacked bool, err error) {
	err = d.exclusively(ctx, installPatience, func(ctx context.Context) error {
		d.begin(client.DesktopInstalling)
		p, err := d.place()
		if err != nil {
			return err
		}
		host := d.hostAt(p)
		r, err := prepared(ctx, host)
		if lacked = len(r.Needs.Missing) > 0; err != nil || !lacked {
			return err
		}
		switch {
		case r.Needs.Line == "":
			return refuse(codeNotInstalled, "there is no apt, dnf or pacman, so install these by hand: %v", r.Needs.Missing)
		case !r.Unattended && (p.sandboxed() || streams.In == nil):
			return refuse(codeNotInstalled, "installing needs a password; run this where the desktop is to be (%s): %s", p.Backend, r.Needs.Line)
		}
		if err := agree(r.Needs.Line); err != nil {
			return err
		}
		return d.fail(install(ctx, host, streams), codeInstallFailed)
	})
	return lacked, err
}

func install(ctx context.Context, h host, streams Streams) error {
	if err := h.install(ctx, streams); err != nil {
		return fmt.Errorf("the install failed (%w); its output says why", err)
	}
	r, err := h.inspect(ctx)
	if err == nil && len(r.Needs.Missing) > 0 {
		return fmt.Errorf("the install ended, but these are still not on the PATH: %v", r.Needs.Missing)
	}
	return err
}

// BeginInstall returns once an install, whose output goes to InstallLog, is under way or has proved needless.
// The install goes on whatever becomes of the caller: cut short, it could leave the package database broken.
func (d *Desktop) BeginInstall() error {
	if status, _ := d.Status(); status.State == client.DesktopInstalling {
		return nil
	}
	outcome := make(chan error, 2)
	go func() {
		log, err := os.OpenFile(d.file(installLogFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err == nil {
			defer log.Close()
			_, err = d.Install(context.Background(), Streams{Out: log, Err: log}, func(line string) error {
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

// InstallLog returns the end of what the last BeginInstall has printed.
func (d *Desktop) InstallLog() []byte {
	text, _ := os.ReadFile(d.file(installLogFile)) // empty if there was none
	return text[max(0, len(text)-installLogKept):]
}
