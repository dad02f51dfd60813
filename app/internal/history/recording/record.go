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

// heartbeat is how often time is noted on a still screen, and so the most of it that a crash loses.
const heartbeat = time.Second

// stillness is an update that changes nothing.
var stillness = rfb.AppendUpdateHeader(nil, 0)

// Record writes the screen to out, a whole block with each Write, until that fails or ctx or the screen ends.
// It returns why. It writes nothing before the screen has first been reached.
func Record(ctx context.Context, screen *relay.Screen, out io.Writer, rate int) error {
	r := recorder{screen: screen, rate: rate, spell: func(size image.Point) spelling { return &standard{size} }}
	return r.record(ctx, out)
}

type recorder struct {
	screen *relay.Screen
	rate   int
	spell  func(greeted image.Point) spelling
	who    relay.ViewerConfig
	films  *ration // nil for no limit

	spelling spelling
	file     *fbs.Writer
	began    time.Time
}

func (r *recorder) record(ctx context.Context, out io.Writer) error {
	r.who.ID, r.who.Name, r.who.Recorder = "recorder:"+rand.Text(), "Recorder", true
	r.who.Interval = time.Second / time.Duration(r.rate)
	if err := awaitSize(ctx, r.screen); err != nil {
		return err
	}
	state := r.screen.State()
	size := image.Pt(state.Width, state.Height)
	r.spelling, r.file, r.began = r.spell(size), fbs.NewWriter(out), time.Now()
	err := r.write(fbs.Greeting(size, title(r.screen.Name(), r.began)), r.began)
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
	options := r.spelling.options()
	options.DimStale, options.OnRequest = true, true
	feed.Configure(options)
	r.spelling.restart()

	beat := time.NewTimer(heartbeat)
	defer beat.Stop()
	for ctx.Err() == nil {
		now := time.Now()
		update, more := feed.Next()
		if r.screen.Lease().Epoch != epoch {
			return nil
		}
		switch {
		case update.Size != image.Point{}:
			size = update.Size
			r.spelling.restart()
		case update.Patch != nil:
			err = r.write(r.spelling.block(update, size), now)
			beat.Reset(heartbeat)
			time.Sleep(time.Until(now.Add(max(r.who.Interval, r.films.pauseAfter(update.Patch)))))
			if r.spelling.wantsRestart() {
				feed.Forget(image.Rectangle{Max: size})
				r.spelling.restart()
			}
		case !more:
			select {
			case <-feed.Ready():
			case <-beat.C:
				err = r.write(stillness, time.Now())
				beat.Reset(heartbeat)
			case <-ctx.Done():
			}
		}
		if err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func (r *recorder) write(message []byte, at time.Time) error {
	return r.file.WriteBlock(message, at.Sub(r.began))
}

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
