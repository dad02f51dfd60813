// Package recording writes what a screen shows, outside takeovers, as FBS.
package recording

import (
	"context"
	"crypto/rand"
	"image"
	"io"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/internal/codec/fbs"
	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
)

const (
	// heartbeat is how often time is noted on a still screen, and so the most of it that a crash loses.
	heartbeat = time.Second
	// quality is that of noVNC's default level, so that the two share what is encoded.
	quality = 79
)

// stillness is an update that changes nothing.
var stillness = rfb.AppendUpdateHeader(nil, 0)

// Record writes the screen to out, a whole block with each Write, until that fails or ctx or the screen ends.
// It returns why. It writes nothing before the screen has first been reached.
func Record(ctx context.Context, screen *relay.Screen, out io.Writer, rate int) error {
	return record(ctx, screen, out, rate, relay.ViewerConfig{})
}

func record(ctx context.Context, screen *relay.Screen, out io.Writer, rate int, who relay.ViewerConfig) error {
	who.ID, who.Name, who.Recorder = "recorder:"+rand.Text(), "Recorder", true
	if err := awaitSize(ctx, screen); err != nil {
		return err
	}
	state := screen.State()
	r := recorder{
		screen: screen, who: who, file: fbs.NewWriter(out), gap: time.Second / time.Duration(rate),
		began: time.Now(), size: image.Pt(state.Width, state.Height),
	}
	err := r.write(fbs.Greeting(r.size, title(screen.Name(), r.began)))
	for err == nil {
		err = r.recordTurn(ctx)
	}
	return err
}

func awaitSize(ctx context.Context, screen *relay.Screen) error {
	for {
		changed := screen.Changed()
		if screen.State().Width > 0 {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

type recorder struct {
	screen *relay.Screen
	who    relay.ViewerConfig
	file   *fbs.Writer
	gap    time.Duration // between pictures
	began  time.Time
	size   image.Point // as last written
}

// recordTurn records until control changes hands. Another process may change the lease, so its file is read after
// each update is made, and one that was made under the wrong lease is not written.
func (r *recorder) recordTurn(ctx context.Context) error {
	epoch := r.screen.Lease().Epoch
	viewer, err := r.screen.Join(r.who)
	if err != nil {
		return err
	}
	defer viewer.Leave()
	ctx = viewer.Context(ctx)
	feed := picture.FeedOf(viewer)
	size, _ := feed.Greet(ctx)
	feed.Configure(picture.Options{Profile: picture.Profile{Quality: quality}, DimStale: true, OnRequest: true})

	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	for ctx.Err() == nil {
		update, more := feed.Next()
		if r.screen.Lease().Epoch != epoch {
			return nil
		}
		switch {
		case update.Size != image.Point{}:
			size = update.Size
		case update.Patch != nil:
			err = r.writePatch(update.Patch, size)
			time.Sleep(r.gap)
		case !more:
			select {
			case <-feed.Ready():
			case <-beat.C:
				err = r.write(stillness)
			case <-ctx.Done():
			}
		}
		if err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func (r *recorder) writePatch(patch *picture.Patch, size image.Point) error {
	message := patch.Bytes(nativeRFB{})
	if size != r.size {
		r.size = size
		message = append(rfb.AppendDesktopSize(rfb.AppendUpdateHeader(nil, 1), size), message...)
	}
	return r.write(message)
}

func (r *recorder) write(message []byte) error {
	return r.file.WriteBlock(message, time.Since(r.began))
}

type nativeRFB struct{}

func (nativeRFB) Marshal(ops []picture.Op) []byte { return picture.MarshalRFB(ops, rfb.NativeFormat()) }

// title names a recording's desktop. FBS has no other place for the time of day.
func title(screen string, began time.Time) string {
	return screen + " " + began.UTC().Format("2006-01-02T15:04:05.000Z07:00")
}

// Began returns when the recording with this title began, if this package made it.
func Began(title string) (began time.Time, known bool) {
	_, stamp, _ := strings.Cut(title, " ")
	began, err := time.Parse(time.RFC3339, stamp)
	return began, err == nil
}
