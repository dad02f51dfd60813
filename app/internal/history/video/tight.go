package video

import (
	"cmp"
	"context"
	"image"
	"os"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/history/montage"
	"github.com/screenrelay/screenrelay/internal/codec/fbs"
	"github.com/screenrelay/screenrelay/internal/picture"
	_ "github.com/screenrelay/screenrelay/relay" // for picture.NewTranscoder
	"github.com/screenrelay/screenrelay/rfb"
)

// tight writes a recording that any FBS player reads: exact pixels, in Tight and CopyRect.
type tight struct {
	file       *os.File
	blocks     *fbs.Writer
	transcoder picture.Transcoder
	size       image.Point
	first      time.Duration // when the first picture comes
	written    time.Duration
}

func openTight(path string, source *files, o Options) (sink, time.Duration, error) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, 0, err
	}
	t := &tight{
		file: file, blocks: fbs.NewWriter(file), transcoder: picture.NewTranscoder(picture.Profile{}),
		size: source.Picture().Size, first: source.Now().At.Sub(source.now.start),
	}
	title := source.now.title
	if source.count > 1 || o.SkipStill {
		title, _, _ = strings.Cut(title, " ") // its start no longer tells the time of day
	}
	if err := t.blocks.WriteBlock(fbs.Greeting(t.size, title), 0); err != nil {
		file.Close()
		return nil, 0, err
	}
	return t, time.Millisecond, nil
}

func (t *tight) show(_ context.Context, shot montage.Shot) error {
	var message []byte
	var ops []picture.Op
	for _, update := range t.transcoder.Show(shot.Picture, shot.Changed, 0) {
		ops = append(ops, update.Ops()...) // without a budget there is one patch at most
	}
	if size := shot.Picture.Size; size != t.size {
		t.size, message = size, rfb.AppendDesktopSize(rfb.AppendUpdateHeader(nil, 1), size)
	}
	if err := t.blocks.WriteBlock(append(message, picture.MarshalRFB(ops, rfb.NativeFormat())...), t.first+shot.Start); err != nil {
		return err
	}
	t.written = t.first + shot.Start + shot.Length
	return nil
}

func (t *tight) close() (time.Duration, error) {
	return t.written, cmp.Or(t.file.Sync(), t.file.Close())
}
