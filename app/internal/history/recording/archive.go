package recording

import (
	"context"
	"errors"
	"image"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay"
)

const retryAfter = time.Minute

// An Archive records a screen all the time, as a series of files of which the oldest make room for the newest.
type Archive struct {
	Dir   string
	Limit int64 // bytes, for all the files
	Rate  int
	Log   *slog.Logger

	bytes  atomic.Int64
	failed atomic.Bool
}

// Bytes is the size of the files.
func (a *Archive) Bytes() int64 { return a.bytes.Load() }

// Failed reports whether an error has stopped the recording.
func (a *Archive) Failed() bool { return a.failed.Load() }

// Run records until ctx ends. After an error, such as a full disk, it tries again every minute.
func (a *Archive) Run(ctx context.Context, screen *relay.Screen) {
	r := recorder{
		screen: screen, rate: a.Rate, spell: func(image.Point) spelling { return new(compact) },
		who: relay.ViewerConfig{Unattended: true}, films: newRation(a.Limit),
	}
	for ctx.Err() == nil {
		file := &segment{archive: a}
		err := errors.Join(r.record(ctx, file), file.Close())
		if ctx.Err() != nil || errors.Is(err, errSegmentDone) {
			continue
		}
		if !a.failed.Swap(true) {
			a.Log.Error("recording stopped; trying again every minute", "err", err)
		}
		_ = wait.For(ctx, retryAfter) // the loop looks at ctx
	}
}

func (a *Archive) noteWritten(bytes int) {
	a.bytes.Add(int64(bytes))
	if a.failed.Swap(false) {
		a.Log.Info("recording again")
	}
}
