// Package video turns recordings into video files.
package video

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/history/montage"
	"github.com/screenrelay/screenrelay/internal/codec/fbs"
)

// maxDuration keeps one damaged timestamp from becoming weeks of video.
const maxDuration = 48 * time.Hour

// Options say how to export.
type Options struct {
	FPS       int
	SkipStill bool
	Clock     bool                            // write the time in a corner
	Progress  func(done, total time.Duration) // of the recordings
}

// Result describes a video that was written.
type Result struct {
	Size     image.Point
	Duration time.Duration // zero if there is no video
	Torn     []string      // the recordings that were cut short
}

// Export makes one video of the recordings, in the format that out's extension names. If a recording turns out
// to be damaged or ctx ends, the video holds what came before, as the result says beside the error.
// Only its owner can read the video, and only a usable one replaces a file at out.
func Export(ctx context.Context, recordings []string, out string, o Options) (Result, error) {
	open, err := openerFor(out)
	if err != nil {
		return Result{}, err
	}
	total, err := totalDuration(recordings)
	if err != nil {
		return Result{}, err
	}
	if total > maxDuration && !o.SkipStill && !IsRecording(out) {
		return Result{}, fmt.Errorf("the video would last %v, over the limit of 48 hours; export fewer files, or use --skip-still", total)
	}
	path, err := createDraft(out)
	if err != nil {
		return Result{}, err
	}
	defer os.Remove(path)
	source, err := openFiles(ctx, recordings)
	if err != nil {
		return Result{}, err
	}
	defer source.close()
	result, err := export(ctx, source, total, path, open, o)
	if result.Duration > 0 {
		if err := os.Rename(path, out); err != nil {
			return Result{}, err
		}
	}
	return result, err
}

// A sink writes shots to a file, which is usable if close succeeds.
type sink interface {
	show(context.Context, montage.Shot) error
	close() (time.Duration, error)
}

// An opener begins the file of an export at a path, and says how often that takes a picture.
type opener func(path string, source *files, o Options) (_ sink, interval time.Duration, _ error)

func export(ctx context.Context, source *files, total time.Duration, path string, open opener, o Options) (Result, error) {
	size := source.Picture().Size
	out, interval, err := open(path, source, o)
	if err != nil {
		return Result{}, err
	}
	shots := montage.New(source, montage.Options{Since: source.Now().At, Speed: 1, Interval: interval, SkipStill: o.SkipStill})
	for err == nil {
		var shot montage.Shot
		if shot, err = shots.Next(ctx); err == nil {
			o.Progress(min(shot.At.Sub(origin)+shot.Length, total), total)
			err = out.show(ctx, shot)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	length, closeErr := out.close()
	if closeErr != nil {
		return Result{Torn: source.torn}, closeErr
	}
	return Result{size, length, source.torn}, err
}

// createDraft makes the private file that is to be renamed to out.
func createDraft(out string) (path string, err error) {
	if info, err := os.Stat(out); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a file, so no video can replace it", out)
	}
	file, err := os.CreateTemp(filepath.Dir(out), "export-*.part")
	if err != nil {
		return "", fmt.Errorf("cannot write %s: %w", out, errors.Unwrap(err))
	}
	return file.Name(), file.Close()
}

// totalDuration also finds any file that is no recording, before time is spent on the others.
func totalDuration(recordings []string) (total time.Duration, err error) {
	for _, path := range recordings {
		length, err := duration(path)
		if err != nil {
			return 0, err
		}
		total += length
	}
	return total, nil
}

func duration(path string) (at time.Duration, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	blocks, err := fbs.NewReader(bufio.NewReader(file))
	if err != nil && !errors.Is(err, fbs.ErrTorn) {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	for err == nil {
		_, at, err = blocks.ReadBlock()
	}
	return at, nil //nolint:nilerr // playing it reports what stopped this
}
