package video

import (
	"cmp"
	"image"
	"io"
	"os"
	"time"

	"github.com/screenrelay/screenrelay/internal/codec/vp8"
)

const (
	// pixelsPerByte sets the size to aim for in a frame. A new page of text fits, and most frames need far less.
	pixelsPerByte = 12
	// A key frame comes after this long at the earliest, once the frames since the last have cost as much as that did.
	minKeyGap = 5 * time.Second
	// maxKeyGap keeps a frame's time within its cluster's 16 bits.
	maxKeyGap = 30 * time.Second
)

// webm writes VP8. Of a picture that stays it stores a frame a second.
type webm struct {
	container *container
	encoder   *vp8.Encoder
	pix       []uint32
	fps       int

	frames             int  // added
	stored             int  // how many had been added when the last was stored
	settling           bool // the last frame was over its target, so perhaps coarse, and another may sharpen it
	keyAt              time.Duration
	keyBytes, sinceKey int
}

func openWebM(path string, size image.Point, fps int) (encoder, error) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	return closing{newWebM(file, size, fps), file}, nil
}

// closing is an encoder that owns its file.
type closing struct {
	encoder
	file *os.File
}

func (c closing) close() error { return cmp.Or(c.encoder.close(), c.file.Close()) }

func newWebM(file io.WriterAt, size image.Point, fps int) *webm {
	w := &webm{encoder: vp8.NewEncoder(size), pix: make([]uint32, size.X*size.Y), fps: fps}
	w.container = newContainer(file, size, w.timeOf(1))
	return w
}

func (w *webm) add(frame *image.RGBA, changed bool) error {
	if w.frames++; changed {
		for i := range w.pix {
			rgba := frame.Pix[4*i:][:4]
			w.pix[i] = uint32(rgba[0])<<16 | uint32(rgba[1])<<8 | uint32(rgba[2])
		}
	}
	if changed || w.settling || w.frames-w.stored >= w.fps {
		return w.store()
	}
	return nil
}

func (w *webm) timeOf(frame int) time.Duration {
	return time.Duration(frame) * time.Second / time.Duration(w.fps)
}

func (w *webm) store() error {
	at, target := w.timeOf(w.frames-1), max(len(w.pix)/pixelsPerByte, 8<<10)
	key := w.stored == 0 || at-w.keyAt >= maxKeyGap || at-w.keyAt >= minKeyGap && w.sinceKey >= w.keyBytes
	if key {
		target *= 4 // or text would blur at each
	}
	data := w.encoder.Encode(w.pix, target, key)
	if w.stored, w.settling, w.sinceKey = w.frames, len(data) > target, w.sinceKey+len(data); key {
		w.keyAt, w.keyBytes, w.sinceKey = at, len(data), 0
	}
	return w.container.add(data, at, key)
}

func (w *webm) close() error {
	if w.stored < w.frames { // some players end with the last frame, whatever the duration says
		if err := w.store(); err != nil {
			return err
		}
	}
	return w.container.finish(w.timeOf(w.frames))
}
