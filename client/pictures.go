package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"strconv"
)

// A View says what to capture. The zero value is the whole screen at its own size.
type View struct {
	Box
	Region image.Rectangle // in the screen's pixels
	Epoch  *uint64         // the capture is refused under any other
}

// A Capture is a current picture, and the epoch in which it was taken.
type Capture struct {
	Picture
	Epoch uint64
}

// Capture returns what the screen shows now.
func (s Screen) Capture(ctx context.Context, view View) (Capture, error) {
	parameters := []string{"width", unlessZero(view.Width), "height", unlessZero(view.Height)}
	if r := view.Region; r != (image.Rectangle{}) {
		parameters = append(parameters, "region", fmt.Sprintf("%d,%d,%d,%d", r.Min.X, r.Min.Y, r.Max.X, r.Max.Y))
	}
	if view.Epoch != nil {
		parameters = append(parameters, "epoch", strconv.FormatUint(*view.Epoch, 10))
	}
	response, err := s.client.send(ctx, http.MethodGet, withQuery(s.path+"/capture", parameters...), nil, nil)
	file, err := whole(bodyOf(response, err))
	if err != nil {
		return Capture{}, err
	}
	size, err := png.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return Capture{}, fmt.Errorf("the capture cannot be read: %w", err)
	}
	epoch, err := strconv.ParseUint(response.Header.Get("Screenrelay-Epoch"), 10, 64)
	if err != nil {
		return Capture{}, errors.New("the capture came without its epoch; a proxy must pass on the header Screenrelay-Epoch")
	}
	return Capture{Picture{response.Header.Get("Screenrelay-Capture"), file, size.Width, size.Height}, epoch}, nil
}

// Thumbnail returns a JPEG within 960x600.
func (s Screen) Thumbnail(ctx context.Context) ([]byte, error) {
	return whole(s.client.Open(ctx, http.MethodGet, s.route("/thumbnail"), nil))
}

// Heatmap returns a translucent PNG of where the screen has changed: at the screen's size, or with a pixel for each cell.
func (s Screen) Heatmap(ctx context.Context, cells bool) ([]byte, error) {
	size := "screen"
	if cells {
		size = "cells"
	}
	return whole(s.client.Open(ctx, http.MethodGet, s.path+"/heatmap?size="+size, nil))
}
