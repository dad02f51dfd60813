package video

import (
	"bytes"
	"errors"
	"image"
	"image/jpeg"

	"github.com/icza/mjpeg"
)

const jpegQuality = 85

var errAVIFull = errors.New("an AVI cannot exceed 4 GB; use --skip-still, a lower --fps, or .mp4")

// avi writes Motion JPEG. Of a long run of one picture it stores a frame a second and leaves the others
// empty, which in an AVI holds the picture. Else a still hour would not fit.
type avi struct {
	file    mjpeg.AviWriter
	fps     int
	jpeg    bytes.Buffer
	repeats int  // of the picture in jpeg
	owed    bool // its last frame is yet to be written: in full if the run ends there, so that a seek finds it
}

// fullSeconds is how long a picture is repeated in full, for players that know nothing of empty frames.
const fullSeconds = 5

func openAVI(path string, size image.Point, fps int) (encoder, error) {
	file, err := mjpeg.New(path, int32(size.X), int32(size.Y), int32(fps))
	if err != nil {
		return nil, err
	}
	return &avi{file: file, fps: fps}, nil
}

func (a *avi) add(frame *image.RGBA, changed bool) error {
	if err := a.settle(changed || a.repeats < fullSeconds*a.fps || a.repeats%a.fps == 0); err != nil {
		return err
	}
	if a.owed, a.repeats = true, a.repeats+1; !changed {
		return nil
	}
	a.repeats = 0
	a.jpeg.Reset()
	return jpeg.Encode(&a.jpeg, frame, &jpeg.Options{Quality: jpegQuality})
}

func (a *avi) settle(inFull bool) error {
	if !a.owed {
		return nil
	}
	var data []byte
	if a.owed = false; inFull {
		data = a.jpeg.Bytes()
	}
	err := a.file.AddFrame(data)
	if errors.Is(err, mjpeg.ErrTooLarge) {
		return errAVIFull
	}
	return err
}

func (a *avi) close() error {
	_ = a.settle(true) // a full file just lacks this frame, and Close repeats any other error
	return a.file.Close()
}
