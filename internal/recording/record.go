// Package recording writes what a screen shows, outside takeovers, as FBS.
package recording

import (
	"context"
	"crypto/rand"
	"image"
	"io"
	"time"

	"github.com/screenrelay/screenrelay/internal/fbs"
	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
)

const (
	// heartbeat is how often time is noted on a still screen, and so the most of it that a crash loses.
	heartbeat = time.Second
	// quality is that of noVNC's default level, so that the two share what is encoded.
	quality = 79

	humanNotice       = "Not recorded: a person has control"
	unreachableNotice = "Not recorded: the screen is unreachable"
)

// stillness is an update that changes nothing.
var stillness = rfb.AppendUpdateHeader(nil, 0)

// Record writes the screen to out, a whole block with each Write, until that fails or ctx or the screen ends.
// It returns why. It writes nothing before the screen has first been reached.
func Record(ctx context.Context, screen *relay.Screen, out io.Writer, rate int) error {
	return record(ctx, screen, out, rate, relay.ViewerConfig{})
}

func record(ctx context.Context, screen *relay.Screen, out io.Writer, rate int, who relay.ViewerConfig) error {
	who.ID, who.Name = "recorder:"+rand.Text(), "Recorder"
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

// recordTurn records until control changes hands. The screen's pixels are written only if they were read between
// two readings of the lease file that both give the bot the same epoch, whichever process may have changed it.
func (r *recorder) recordTurn(ctx context.Context) error {
	lease := r.screen.Lease()
	sameTurn := func() bool { return r.screen.Lease().Epoch == lease.Epoch }
	if lease.Human {
		return r.follow(ctx, humanNotice, sameTurn)
	}
	// Until this returns, the relay's newest frame may be one of the takeover that has just ended.
	if _, err := r.screen.Capture(ctx); err != nil {
		return r.follow(ctx, unreachableNotice, func() bool { return sameTurn() && r.screen.State().Freshness != relay.Live })
	}
	return r.follow(ctx, "", sameTurn)
}

// follow writes the screen, or a notice in its place, for as long as allowed holds once each update is made.
func (r *recorder) follow(ctx context.Context, notice string, allowed func() bool) error {
	viewer, err := r.screen.Join(r.who)
	if err != nil {
		return err
	}
	defer viewer.Leave()
	ctx = viewer.Context(ctx)
	feed := viewer.Feed()
	size, _ := feed.Greet(ctx)
	feed.Configure(picture.Options{Profile: picture.Profile{Quality: quality}, DimStale: true, OnRequest: true, Notice: notice})

	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	for ctx.Err() == nil {
		update, more := feed.Next()
		if !allowed() {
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
	message := patch.Bytes(spelling{})
	if size != r.size {
		r.size = size
		message = append(rfb.AppendDesktopSize(rfb.AppendUpdateHeader(nil, 1), size), message...)
	}
	return r.write(message)
}

func (r *recorder) write(message []byte) error {
	return r.file.WriteBlock(message, time.Since(r.began))
}

type spelling struct{}

func (spelling) Spell(ops []picture.Op) []byte { return picture.SpellRFB(ops, rfb.NativeFormat()) }
