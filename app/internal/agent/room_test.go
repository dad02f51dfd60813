package agent

import (
	"context"
	"errors"
	"image"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/screenrelay/screenrelay/app/internal/budget"
	"github.com/screenrelay/screenrelay/app/internal/desktop"
	"github.com/screenrelay/screenrelay/app/internal/history/deeds"
	"github.com/screenrelay/screenrelay/app/internal/series"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports"
)

func TestPicturesThatNeedRoom(t *testing.T) {
	x := rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(1000, 1000)})
	source, err := transports.ParseSource(x.Source())
	rig.Check(t, err)
	dir, log := rig.Dir(t), slog.New(slog.DiscardHandler)
	screen, err := relay.Open(relay.Config{Dial: source.Dial, LeaseDir: dir, Logger: log})
	rig.Check(t, err)
	defer screen.Close()
	noFiles := func(context.Context) error { return nil }
	agent := New(t.Context(), Options{Screen: screen, Desktop: desktop.External{}, ClearFiles: noFiles, Metrics: series.Set{Registerer: prometheus.NewRegistry()}})
	rig.Retry(t, "the screen", func() error { return screen.Confirm(t.Context()) })

	const room = 8 << 20
	pictures := budget.New(room)
	ctx, account := pictures.Open(t.Context())
	defer account.Close()
	zooms := slices.Repeat(client.VendorActions{[]byte(`{"action": "zoom", "region": [0, 0, 1000, 1000]}`)}, maxPictures)
	if _, err := agent.Perform(ctx, account, client.VendorBatch{Actions: zooms, Box: client.Box{Width: 4000}}, func(deeds.Action) {}); err == nil || !strings.Contains(err.Error(), "100 million pixels") {
		t.Errorf("a batch of 160 million pixels got %v", err)
	}

	refused := make(chan error)
	rig.Check(t, pictures.Spend(t.Context(), 2*room, func() error {
		waiting := make(chan struct{})
		go func() {
			_, err := fenced(ctx, agent, nil, func(ctx context.Context, _ uint64) (*client.Picture, error) {
				picture, _, err := capture(ctx, screen, account, Box{}, func(image.Point) (image.Rectangle, error) {
					close(waiting)
					return image.Rectangle{}, nil
				})
				return picture, err
			})
			refused <- err
		}()
		<-waiting
		_, err := screen.TakeOver(t.Context(), relay.Takeover{ViewerID: "ada"})
		return err
	}))
	if err := <-refused; !errors.Is(err, relay.ErrHumanHasControl) {
		t.Errorf("a capture that waited through a takeover got %v", err)
	}
}
