package montage

import (
	"image"
	"slices"
	"time"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/screenrelay/screenrelay/rfb"
)

const (
	// linger is how long a picture stays before the rest of a still stretch is skipped.
	linger = time.Second
	// A change within blinkSide squared is a caret or a spinner if it gives one of the last few pictures again.
	blinkSide     = 128
	blinkPictures = 64
)

// stillness tells news from blinking. It must be shown every change.
type stillness struct {
	rows   []uint64 // a hash of each, so that a night of blinking costs only the caret's
	recent []uint64
}

func (s *stillness) isNews(p *rfb.Picture, changed image.Rectangle) bool {
	if len(s.rows) != p.Size.Y {
		s.rows, changed = make([]uint64, p.Size.Y), p.Bounds()
	}
	for y := changed.Min.Y; y < changed.Max.Y; y++ {
		s.rows[y] = hash(p.Pix[y*p.Size.X:][:p.Size.X])
	}
	whole := hash(s.rows)
	again := slices.Contains(s.recent, whole)
	if !again {
		s.recent = append(s.recent[max(0, len(s.recent)+1-blinkPictures):], whole)
	}
	return !again || changed.Dx() > blinkSide || changed.Dy() > blinkSide
}

func hash[T uint32 | uint64](words []T) uint64 {
	return xxh3.Hash(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*int(unsafe.Sizeof(T(0)))))
}
