// Package video turns recordings into video files.
package video

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/history/recording"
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
	e := export{Options: o, film: film{fps: o.FPS, open: open}}
	if e.total, err = totalDuration(recordings); err != nil {
		return Result{}, err
	}
	if e.total > maxDuration && !o.SkipStill {
		return Result{}, fmt.Errorf("the video would last %v, over the limit of 48 hours; export fewer files, or use --skip-still", e.total)
	}
	if e.film.path, err = createDraft(out); err != nil {
		return Result{}, err
	}
	defer os.Remove(e.film.path)
	result, err := e.playAll(ctx, recordings)
	if result.Duration > 0 {
		if err := os.Rename(e.film.path, out); err != nil {
			return Result{}, err
		}
	}
	return result, err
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

func (e *export) playAll(ctx context.Context, recordings []string) (result Result, err error) {
	for _, path := range recordings {
		if err = e.play(ctx, path); errors.Is(err, fbs.ErrTorn) {
			result.Torn, err = append(result.Torn, path), nil
		}
		if err != nil {
			break
		}
	}
	if e.film.encoder == nil {
		return result, cmp.Or(err, errors.New("the recording holds no whole picture"))
	}
	lastErr := e.film.show(ctx, e.film.duration()+1) // one more frame, for the last picture
	if closeErr := e.film.encoder.close(); closeErr != nil {
		return result, closeErr
	}
	result.Size, result.Duration = e.film.size, e.film.duration()
	return result, cmp.Or(err, lastErr)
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

type export struct {
	Options
	film        film
	still       stillness
	position    time.Duration // in the video
	done, total time.Duration // of the recordings
}

func (e *export) play(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	player, err := fbs.NewPlayer(file)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for before, painted := time.Duration(0), false; ; {
		step, err := player.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if err := e.pass(ctx, step.At-before); err != nil {
			return err
		}
		if before = step.At; !step.Changed.Empty() {
			if !painted {
				painted, step.Changed = true, player.Picture().Bounds() // nothing of the file before may stay
			}
			if err := e.film.update(player, step.Changed); err != nil {
				return err
			}
			if e.SkipStill {
				e.still.note(e.film.picture, step.Changed)
			}
		}
		if e.Clock {
			e.film.setCaption(clock(player.Title(), step.At))
		}
	}
}

// pass lets time go by on the picture as it stands. The video begins with the first one.
func (e *export) pass(ctx context.Context, elapsed time.Duration) error {
	e.done += elapsed
	e.Progress(min(e.done, e.total), e.total)
	if e.film.encoder == nil {
		return nil
	}
	if e.SkipStill {
		elapsed = e.still.keep(elapsed)
	}
	e.position += elapsed
	return e.film.show(ctx, e.position)
}

// clock is the local time of day or, if the recording does not tell it, the time since its start.
func clock(title string, at time.Duration) string {
	if began, known := recording.Began(title); known {
		return began.Add(at).Local().Format("2006-01-02 15:04:05 MST")
	}
	return at.Truncate(time.Second).String()
}
