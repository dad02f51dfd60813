// Package agent is the bot's eyes and hands: captures and actions, behind a screen's fence.
package agent

import (
	"context"
	"fmt"
	"image"

	"github.com/screenrelay/screenrelay/app/internal/budget"
	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/relay/activity"
)

// maxZoom is as far as a region is enlarged. More would cost a model tokens and show it nothing new.
const maxZoom = 4

// Capture shows the bot its screen, or the region of it given in the screen's pixels, and returns the lease's epoch.
// The account holds the picture.
func Capture(ctx context.Context, screen *screens.Screen, account *budget.Account, named *uint64, box Box, region []float64) (picture *client.Picture, epoch uint64, err error) {
	err = screen.BotCall(ctx, named, func(ctx context.Context, now uint64) error {
		epoch = now
		if err := box.Check(); err != nil {
			return err
		}
		picture, err = capture(ctx, screen, account, box, func(size image.Point) (image.Rectangle, error) {
			return space{size, size}.region(region)
		})
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	screen.BotCaptured(epoch)
	return picture, epoch, nil
}

// A view is all that decides a capture's bytes.
type view struct {
	frame  uint64
	region image.Rectangle
	size   image.Point
}

// capture asks part which region to show of a screen of that size. An empty one means the whole.
func capture(ctx context.Context, screen *screens.Screen, account *budget.Account, box Box, part func(size image.Point) (image.Rectangle, error)) (*client.Picture, error) {
	var picture client.Picture
	file, err := account.Hold(ctx, func() (job budget.Job, err error) {
		snapshot, err := screen.Analytics().Capture(ctx)
		if err != nil {
			return job, err
		}
		region, err := part(snapshot.Size())
		size := box.sizeOf(region, snapshot.Size())
		job = view{snapshot.Serial(), region, size}.job(snapshot)
		job.Admitted = func() { picture = client.Picture{ID: snapshot.Keep(), Width: size.X, Height: size.Y} }
		return job, err
	})
	if err != nil {
		return nil, err
	}
	picture.PNG = file
	return &picture, nil
}

func (v view) job(snapshot activity.Snapshot) budget.Job {
	screen := snapshot.Size()
	cost := 4*screen.X*screen.Y + 2*maxPNGSize(v.size)
	if v.size != screen {
		cost += 4 * v.size.X * v.size.Y
	}
	return budget.Job{Key: v, Cost: int64(cost), Make: func() []byte {
		pixels := snapshot.Image()
		if !v.region.Empty() {
			pixels = pixels.SubImage(v.region).(*image.RGBA)
		}
		return encodePNG(resize(pixels, v.size))
	}}
}

func badInput(format string, args ...any) error {
	return fmt.Errorf("%w: %s", relay.ErrBadInput, fmt.Sprintf(format, args...))
}
