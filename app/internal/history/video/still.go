package video

import (
	"image"
	"slices"
	"time"

	"github.com/zeebo/xxh3"
)

const (
	// linger is how long a picture stays before the rest of a still stretch is skipped.
	linger = time.Second
	// A change within blinkSide squared is a caret or a spinner if it gives one of the last few pictures again.
	blinkSide     = 128
	blinkPictures = 64
)

// stillness tells how much of the time that passes is worth showing.
type stillness struct {
	left   time.Duration
	recent []uint64
}

func (s *stillness) note(picture *image.RGBA, changed image.Rectangle) {
	hash := xxh3.Hash(picture.Pix)
	again := slices.Contains(s.recent, hash)
	if !again {
		s.recent = append(s.recent[max(0, len(s.recent)+1-blinkPictures):], hash)
	}
	if !again || changed.Dx() > blinkSide || changed.Dy() > blinkSide {
		s.left = linger
	}
}

func (s *stillness) keep(elapsed time.Duration) time.Duration {
	kept := min(elapsed, s.left)
	s.left -= kept
	return kept
}
