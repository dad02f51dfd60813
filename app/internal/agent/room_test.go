package agent

import (
	"context"
	"errors"
	"image"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/app/internal/budget"
	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/metrics"
	"github.com/screenrelay/screenrelay/relay"
)

func TestPicturesThatNeedRoom(t *testing.T) {
	x := rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(1000, 1000)})
	set := screens.NewSet(screens.Options{Dir: statedir.Dir(rig.Dir(t)), Metrics: metrics.NewCollector(), Log: slog.New(slog.DiscardHandler)})
	defer set.Close()
	rig.Check(t, set.Add(screens.Spec{Screen: config.Screen{Name: "desk", Source: x.Source()}}))
	screen := set.Get("desk")
	rig.Retry(t, "the screen", func() error { return screen.Confirm(t.Context()) })

	const room = 8 << 20
	pictures := budget.New(room)
	ctx, account := pictures.Open(t.Context())
	defer account.Close()
	zooms := slices.Repeat([]client.Action{{Action: "zoom", Region: []float64{0, 0, 1000, 1000}}}, maxPictures)
	if _, err := Perform(ctx, screen, account, client.Batch{Actions: zooms, Box: client.Box{Width: 4000}}); err == nil || !strings.Contains(err.Error(), "100 million pixels") {
		t.Errorf("a batch of 160 million pixels got %v", err)
	}

	refused := make(chan error)
	rig.Check(t, pictures.Spend(t.Context(), 2*room, func() error {
		waiting := make(chan struct{})
		go func() {
			refused <- screen.BotCall(ctx, nil, func(ctx context.Context, _ uint64) error {
				_, err := capture(ctx, screen, account, Box{}, func(image.Point) (image.Rectangle, error) {
					close(waiting)
					return image.Rectangle{}, nil
				})
				return err
			})
		}()
		<-waiting
		_, err := screen.TakeOver(t.Context(), relay.Takeover{ViewerID: "ada"})
		return err
	}))
	if err := <-refused; !errors.Is(err, relay.ErrHumanHasControl) {
		t.Errorf("a capture that waited through a takeover got %v", err)
	}
}
