package video

import (
	"errors"
	"fmt"
	"image"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// An encoder writes a video file, which is usable if close succeeds.
type encoder interface {
	add(frame *image.RGBA, changed bool) error
	close() error
}

var formats = map[string]opener{".webm": filmed(openWebM), ".avi": filmed(openAVI), ".mp4": filmed(openMP4), ".fbs": openTight}

// filmed is for a format with frames of the first picture's size.
func filmed(open func(path string, size image.Point, fps int) (encoder, error)) opener {
	return func(path string, source *files, o Options) (sink, time.Duration, error) {
		size := source.Picture().Size
		encoder, err := open(path, size, o.FPS)
		f := newFilm(encoder, size, o.FPS)
		if o.Clock {
			f.captionAt = source.clock
		}
		return f, time.Second / time.Duration(o.FPS), err
	}
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// IsRecording reports whether the path's extension asks for a recording, and not a video.
func IsRecording(path string) bool { return extension(path) == ".fbs" }

// CheckName returns an error unless the path's extension names a format.
func CheckName(path string) error {
	if formats[extension(path)] == nil {
		return fmt.Errorf("%q names no video format: end it in .webm, .avi or .mp4, or in .fbs for a recording", path)
	}
	return nil
}

func openerFor(path string) (opener, error) {
	if extension(path) == ".mp4" {
		if _, err := exec.LookPath("ffmpeg"); err != nil {
			return nil, errors.New("MP4 needs ffmpeg on PATH; install it, or export to .webm")
		}
	}
	return formats[extension(path)], CheckName(path)
}
