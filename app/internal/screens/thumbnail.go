package screens

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/screenrelay/screenrelay/app/internal/budget"
	"github.com/screenrelay/screenrelay/internal/scale"
	"github.com/screenrelay/screenrelay/relay"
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

// Thumbnails makes a screen's thumbnails, and keeps the last.
type Thumbnails struct {
	screen   *relay.Screen
	pictures *budget.Budget

	mu     sync.Mutex // held while making one, so that many walls cost one frame of memory
	last   Thumbnail
	serial uint64 // of the snapshot that it shows
}

// Current shows the screen as it is now. It is fenced, whoever asks.
func (t *Thumbnails) Current(ctx context.Context) (Thumbnail, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	state := t.screen.State()
	cost := 6 * int64(state.Width) * int64(state.Height) // four bytes a pixel, and the smaller copy
	err := t.screen.Bot().Fence(func(uint64) error {
		return t.pictures.Spend(ctx, cost, func() error { return t.renewLocked(ctx) })
	})
	if err != nil {
		return Thumbnail{}, err
	}
	return t.last, nil
}

func (t *Thumbnails) renewLocked(ctx context.Context) error {
	snapshot, err := t.screen.Snapshot(ctx)
	if err != nil || t.last.JPEG != nil && snapshot.Serial() == t.serial {
		return err
	}
	small := scale.To(snapshot.Image(), scale.Fit(snapshot.Size(), image.Pt(thumbnailWidth, thumbnailHeight), 1))
	var file bytes.Buffer
	if err := jpeg.Encode(&file, small, &jpeg.Options{Quality: thumbnailQuality}); err != nil {
		return err
	}
	t.last, t.serial = Thumbnail{file.Bytes(), fmt.Sprintf("%x", xxh3.Hash128(file.Bytes()).Bytes())}, snapshot.Serial()
	return nil
}
