package agent

import (
	"context"
	"image"

	"github.com/screenrelay/screenrelay/app/internal/budget"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/codec/png"
	"github.com/screenrelay/screenrelay/internal/scale"
	"github.com/screenrelay/screenrelay/relay"
)

// maxZoom is as far as a region is enlarged. More would cost a model tokens and show it nothing new.
const maxZoom = 4

// Capture shows the bot its screen, or the region of it given in the screen's pixels, and returns the lease's epoch.
// The account holds the picture.
func (a *Agent) Capture(ctx context.Context, account *budget.Account, named *uint64, box Box, region []float64) (picture *client.Picture, epoch uint64, err error) {
	picture, err = fenced(ctx, a, named, func(ctx context.Context, now uint64) (*client.Picture, error) {
		epoch = now
		if err := box.Check(); err != nil {
			return nil, err
		}
		picture, _, err := capture(ctx, a.screen, account, box, func(size image.Point) (image.Rectangle, error) { return space{size, size}.region(region) })
		return picture, err
	})
	if err == nil {
		a.noteCapture(epoch)
	}
	return picture, epoch, err
}

// A view is all that decides a capture's bytes.
type view struct {
	frame  uint64
	region image.Rectangle
	size   image.Point
}

// capture asks part which region to show of a screen of that size. An empty one means the whole.
// changed is of the whole screen.
func capture(ctx context.Context, screen *relay.Screen, account *budget.Account, box Box, part func(size image.Point) (image.Rectangle, error)) (_ *client.Picture, changed bool, _ error) {
	var picture client.Picture
	file, err := account.Hold(ctx, func() (job budget.Job, err error) {
		snapshot, err := screen.Snapshot(ctx)
		if err != nil {
			return job, err
		}
		region, err := part(snapshot.Size())
		size := box.sizeOf(region, snapshot.Size())
		job = view{snapshot.Serial(), region, size}.job(snapshot)
		job.Admitted = func() {
			changed = screen.Analytics().Changed(snapshot)
			picture = client.Picture{ID: screen.Analytics().Remember(snapshot), Width: size.X, Height: size.Y}
		}
		return job, err
	})
	if err != nil {
		return nil, false, err
	}
	picture.PNG = file
	return &picture, changed, nil
}

func (v view) job(snapshot relay.Snapshot) budget.Job {
	screen := snapshot.Size()
	cost := 4*screen.X*screen.Y + 2*png.MaxSize(v.size)
	if v.size != screen {
		cost += 4 * v.size.X * v.size.Y
	}
	return budget.Job{Key: v, Cost: int64(cost), Make: func() []byte {
		pixels := snapshot.Image()
		if !v.region.Empty() {
			pixels = pixels.SubImage(v.region).(*image.RGBA)
		}
		return png.Encode(scale.To(pixels, v.size))
	}}
}
