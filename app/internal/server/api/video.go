package api

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"mime"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/history/video"
	"github.com/screenrelay/screenrelay/internal/wait"
)

// proxyPatience is well within the minute for which proxies wait for a byte.
const proxyPatience = 20 * time.Second

func planVideo(c *call) (production, error) {
	span, err := videoSpanIn(c)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, out *answer) error {
		draft, err := video.NewDraft(filepath.Dir(string(c.screen.History.Recordings())))
		if err != nil {
			return err
		}
		defer draft.Close()
		name := fmt.Sprintf("%s-%s.webm", span.Screen, span.Since.UTC().Format("20060102T150405Z"))
		out.header.Set("Content-Type", "video/webm")
		out.header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
		stop := trickle(out, video.Signature())
		defer stop()
		if err := span.Write(ctx, c.screen.History.Playback(), draft); err != nil {
			return err
		}
		sent := stop()
		info, err := draft.Stat()
		if err != nil {
			return err
		}
		out.header.Set("Content-Length", strconv.FormatInt(info.Size(), 10))
		_, err = io.Copy(out, io.NewSectionReader(draft, sent, info.Size()-sent))
		return err
	}, nil
}

// trickle keeps proxies waiting for a file that takes long to make, with a byte of its known beginning now and then.
func trickle(out io.Writer, beginning []byte) (stop func() (sent int64)) {
	ctx, cancel := context.WithCancel(context.Background())
	total := make(chan int64)
	go func() {
		sent := 0
		for wait.For(ctx, proxyPatience) == nil && sent < len(beginning) {
			n, _ := out.Write(beginning[sent:][:1]) // if the caller has gone, so does the work
			sent += n
		}
		total <- int64(sent)
	}()
	return sync.OnceValue(func() int64 { cancel(); return <-total })
}

func videoSpanIn(c *call) (video.Span, error) {
	query := c.r.URL.Query()
	since, sinceErr := timeIn(query, "since")
	until, untilErr := timeIn(query, "until")
	pace, paceErr := paceIn(query)
	if err := cmp.Or(sinceErr, untilErr, paceErr); err != nil {
		return video.Span{}, err
	}
	switch now := time.Now(); {
	case !query.Has("since"):
		return video.Span{}, badRequest("since must say where the video begins, such as 2026-12-25T03:12:00Z")
	case query.Has("until") && !until.After(since):
		return video.Span{}, badRequest("until must be later than since")
	case !query.Has("until") || until.After(now):
		until = now
	}
	if until.Sub(since).Seconds()/pace.Speed > video.MaxPlaying.Seconds() {
		return video.Span{}, badRequest("the span would play for over the limit of an hour at a speed of %g; shorten it, or raise speed", pace.Speed)
	}
	return video.Span{Screen: c.screen.Name, Since: since, Until: until, Speed: pace.Speed, SkipStill: pace.SkipStill}, nil
}
