package agent

import (
	"context"
	"image"

	"github.com/screenrelay/screenrelay/client"
)

func planPicture(p *performer, a client.Action) (step, error) {
	region, err := p.space.region(a.Region)
	size := p.box.sizeOf(region, p.space.screen)
	if p.pixels += size.X * size.Y; err == nil && p.pixels > maxPixels {
		err = badInput("a batch's pictures may have %d million pixels in all; take fewer, or set a smaller width and height", maxPixels/1_000_000)
	}
	return func(ctx context.Context, result *client.Result) (err error) {
		if durationOf(a) > 0 {
			if err := p.agent.screen.Analytics().AwaitResult(ctx, durationOf(a)); err != nil {
				return err
			}
		}
		result.Changed = new(bool)
		result.Picture, *result.Changed, err = capture(ctx, p.agent.screen, p.account, p.box, func(size image.Point) (image.Rectangle, error) {
			return space{p.box.Fit(size), size}.region(a.Region) // an earlier action may have resized the screen
		})
		return err
	}, err
}
