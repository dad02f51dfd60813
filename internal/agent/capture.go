// Package agent is the bot's eyes and hands: captures and actions, behind a screen's fence.
package agent

import (
	"context"
	"fmt"
	"image"

	"github.com/screenrelay/screenrelay/internal/screens"
	"github.com/screenrelay/screenrelay/relay"
)

// maxZoom is as far as a region is enlarged. More would cost a model tokens and show it nothing new.
const maxZoom = 4

// Picture is a capture.
type Picture struct {
	ID     string `json:"capture"` // for asking what has changed since
	PNG    []byte `json:"png"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}

// Capture shows the bot its screen, or the region of it given in the screen's pixels, and returns the lease's epoch.
func Capture(ctx context.Context, screen *screens.Screen, named *uint64, box Box, region []float64) (picture *Picture, epoch uint64, err error) {
	err = screen.BotCall(ctx, named, func(ctx context.Context, now uint64) error {
		epoch = now
		if err := box.Check(); err != nil {
			return err
		}
		picture, err = capture(ctx, screen, box, func(size image.Point) (image.Rectangle, error) {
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

// capture asks part which region to show of a screen of that size. An empty one means the whole.
func capture(ctx context.Context, screen *screens.Screen, box Box, part func(size image.Point) (image.Rectangle, error)) (*Picture, error) {
	pixels, id, err := screen.Analytics().Capture(ctx)
	if err != nil {
		return nil, err
	}
	region, err := part(pixels.Rect.Size())
	if err != nil {
		return nil, err
	}
	size := box.Fit(pixels.Rect.Size())
	if !region.Empty() {
		pixels, size = pixels.SubImage(region).(*image.RGBA), box.fit(region.Size(), maxZoom)
	}
	return &Picture{ID: id, PNG: encodePNG(resize(pixels, size)), Width: size.X, Height: size.Y}, nil
}

func badInput(format string, args ...any) error {
	return fmt.Errorf("%w: %s", relay.ErrBadInput, fmt.Sprintf(format, args...))
}
