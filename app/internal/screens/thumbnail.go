package screens

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"sync"

	"github.com/zeebo/xxh3"
	"golang.org/x/image/draw"
)

const (
	thumbnailWidth, thumbnailHeight = 960, 600
	thumbnailQuality                = 75
)

// Thumbnail is a small picture of a screen.
type Thumbnail struct {
	JPEG []byte
	Tag  string // the same for the same pixels
}

type thumbnailCache struct {
	mu   sync.Mutex // held while making one, so that many walls cost one frame of memory
	last Thumbnail
}

// Thumbnail shows the screen as it is now. It is fenced, whoever asks.
func (s *Screen) Thumbnail(ctx context.Context) (thumbnail Thumbnail, err error) {
	cache := &s.thumbnail
	cache.mu.Lock()
	defer cache.mu.Unlock()
	state := s.State()
	cost := 6 * int64(state.Width) * int64(state.Height) // four bytes a pixel, and its smaller copies
	err = s.Fence(func(uint64) error {
		return s.Pictures().Spend(ctx, cost, func() error { return s.renewThumbnail(ctx) })
	})
	if err != nil {
		return Thumbnail{}, err
	}
	return cache.last, nil
}

func (s *Screen) renewThumbnail(ctx context.Context) error {
	cache := &s.thumbnail
	picture, err := s.Capture(ctx)
	if err != nil {
		return err
	}
	if tag := fmt.Sprintf("%d-%x", picture.Rect.Dx(), xxh3.Hash128(picture.Pix).Bytes()); tag != cache.last.Tag {
		var file bytes.Buffer
		if err := jpeg.Encode(&file, shrink(picture), &jpeg.Options{Quality: thumbnailQuality}); err != nil {
			return err
		}
		cache.last = Thumbnail{file.Bytes(), tag}
	}
	return nil
}

// shrink halves at most at each step, since bilinear sampling would skip pixels beyond that.
func shrink(picture *image.RGBA) *image.RGBA {
	size := picture.Rect.Size()
	scale := min(thumbnailWidth/float64(size.X), thumbnailHeight/float64(size.Y))
	if scale >= 1 {
		return picture
	}
	scale = max(scale, 0.5)
	scaled := func(side int) int { return max(1, int(float64(side)*scale+0.5)) }
	smaller := image.NewRGBA(image.Rect(0, 0, scaled(size.X), scaled(size.Y)))
	draw.ApproxBiLinear.Scale(smaller, smaller.Rect, picture, picture.Rect, draw.Src, nil)
	return shrink(smaller)
}
