package desktop

import (
	"context"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/desktop/host"
	"github.com/screenrelay/screenrelay/client"
)

// Erase ends the desktop, whoever holds control, and removes all that it has outside the screen's directory but a saved profile.
// It may be called again after a crash. It notes nothing, so it works on a full disk.
func (d *Desktop) Erase(ctx context.Context) error {
	return d.Monitor.exclusively(ctx, workPatience, func(ctx context.Context) error {
		d.Monitor.begin(client.DesktopStopping)
		p, err := d.site.place()
		if err != nil {
			return nil //nolint:nilerr // it was not started, and has nowhere to be
		}
		return d.site.hostAt(p).Erase(ctx)
	})
}

// Vet says quickly why the settings cannot give a new screen its desktop: a *host.Refusal, such as cannot_isolate.
// It also reports whether the desktop would take this machine's memory.
func Vet(ctx context.Context, settings config.Desktop) (here bool, err error) {
	p, err := host.PlaceFor(settings)
	if err != nil {
		return false, err
	}
	return !p.Sandboxed(), p.Vet(ctx, settings)
}

// EraseProfile removes what the place of those settings holds of their saved profile, apart from its Dir.
func EraseProfile(ctx context.Context, settings config.Desktop) error {
	p, err := host.PlaceFor(settings)
	if err != nil {
		return nil //nolint:nilerr // settings that give no place have put nothing anywhere
	}
	return p.EraseProfile(ctx, settings)
}
