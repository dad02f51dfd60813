package video

import (
	"errors"
	"fmt"
	"image"
	"os/exec"
	"path/filepath"
	"strings"
)

// An encoder writes a video file, which is usable if close succeeds.
type encoder interface {
	add(frame *image.RGBA, changed bool) error
	close() error
}

type opener func(path string, size image.Point, fps int) (encoder, error)

// CheckName returns an error unless the path's extension names a format.
func CheckName(path string) error {
	if ext := strings.ToLower(filepath.Ext(path)); ext != ".avi" && ext != ".mp4" {
		return fmt.Errorf("%q names no video format: end it in .avi or .mp4", path)
	}
	return nil
}

func openerFor(path string) (opener, error) {
	if !strings.EqualFold(filepath.Ext(path), ".mp4") {
		return openAVI, CheckName(path)
	}
	if _, err := exec.LookPath("ffmpeg"); err != nil {
		return nil, errors.New("MP4 needs ffmpeg on PATH; install it, or export to .avi")
	}
	return openMP4, nil
}
