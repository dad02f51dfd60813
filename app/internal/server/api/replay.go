package api

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/screenrelay/screenrelay/app/internal/history/montage"
	"github.com/screenrelay/screenrelay/app/internal/history/replay"
	"github.com/screenrelay/screenrelay/client"
)

const (
	maxSpeed = 16
	// A page plays one replay, and may show two more pictures beside it.
	maxReplays = 16
	maxVideos  = 2
)

func (a *api) replayRoutes() []route {
	replays, videos := montage.NewStudio(maxReplays, "replays"), montage.NewStudio(maxVideos, "videos")
	return []route{
		{"GET " + screenPath + "/replay", historians, a.byHeader, upToDate(a.opening(1, a.inStudio(replays, planReplay)))},
		{"GET " + screenPath + "/video", historians, a.byHeaderOrTicket, a.opening(2, a.inStudio(videos, planVideo))},
	}
}

// A production answers a call from the screen's recordings.
type production func(ctx context.Context, out *answer) error

// inStudio is for a route that makes its answer from recordings. The call counts as a viewer, and ends with its screen.
// If it fails midway, the connection is cut, so that a part never passes for the whole.
func (a *api) inStudio(studio *montage.Studio, plan func(*call) (production, error)) func(*call) error {
	return func(c *call) error {
		produce, err := plan(c)
		if err != nil {
			return err
		}
		leaveViewers, err := a.admit(c)
		if err != nil {
			return err
		}
		defer leaveViewers()
		ctx, cancel := c.screen.While(c.r.Context())
		defer cancel()
		leaveStudio, err := studio.Enter(ctx)
		if err != nil {
			return err
		}
		defer leaveStudio()
		out := &answer{ctx: ctx, conn: c.conn(), w: c.w, header: http.Header{"X-Accel-Buffering": {"no"}}}
		defer context.AfterFunc(ctx, out.interrupt)()
		if err = produce(ctx, out); err != nil && out.begun.Load() {
			a.Log.Debug("answer cut short", "route", c.r.Pattern, "err", err)
			panic(http.ErrAbortHandler)
		}
		return err
	}
}

func planReplay(c *call) (production, error) {
	query := c.r.URL.Query()
	at, atErr := timeIn(query, "at")
	pace, paceErr := paceIn(query)
	hold, holdErr := flagIn(query, "hold")
	rate, rateErr := numberIn(query, "rate")
	if err := cmp.Or(atErr, paceErr, holdErr, rateErr); err != nil {
		return nil, err
	}
	if !query.Has("at") {
		return nil, badRequest("at must say where to begin, such as 2026-12-25T03:12:00Z")
	}
	o := replay.Options{At: at, Hold: hold, Speed: pace.Speed, SkipStill: pace.SkipStill, Rate: *cmp.Or(rate, new(uint64(replay.DefaultRate)))}
	return func(ctx context.Context, out *answer) error {
		cursor, err := c.screen.History.Playback().Seek(ctx, at)
		if err != nil {
			return err
		}
		defer cursor.Close()
		if out.header.Set("Content-Type", "application/octet-stream"); c.r.Method == http.MethodHead {
			_, err := out.Write(nil)
			return err
		}
		return replay.Stream(ctx, out, cursor, o)
	}, nil
}

func paceIn(query url.Values) (pace client.Pace, err error) {
	pace.Speed, err = strconv.ParseFloat(cmp.Or(query.Get("speed"), "1"), 64)
	if inRange := pace.Speed >= 1 && pace.Speed <= maxSpeed; err != nil || !inRange {
		return pace, badRequest("speed must be a number from 1 to %d", maxSpeed)
	}
	pace.SkipStill, err = flagIn(query, "skip_still")
	return pace, err
}
