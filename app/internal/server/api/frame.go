package api

import (
	"io"
	"net/http"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/budget"
	"github.com/screenrelay/screenrelay/app/internal/history/playback"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/codec/png"
	"github.com/screenrelay/screenrelay/rfb"
)

// frame answers with the screen as it was recorded at a time.
func frame(d delivery) error {
	at, err := timeIn(d.r.URL.Query(), "at")
	if err != nil {
		return err
	} else if !d.r.URL.Query().Has("at") {
		return badRequest("at is missing: give a time such as 2026-12-25T03:12:00Z")
	}
	var file []byte
	err = d.screen.History.Playback().Visit(d.ctx, at, func(moment playback.Moment, picture *rfb.Picture) (err error) {
		if picture == nil {
			return notRecorded(d.call, at, moment.Absent)
		}
		d.w.Header().Set(client.ShownSinceHeader, client.TimeOf(moment.At).String())
		file, err = d.account.Hold(d.ctx, func() (budget.Job, error) {
			cost := 4*len(picture.Pix) + 2*png.MaxSize(picture.Size)
			return budget.Job{Key: d.account, Cost: int64(cost), Make: func() []byte { return png.Encode(picture.Image()) }}, nil
		})
		return err
	})
	if err != nil {
		return err
	}
	return d.send("image/png", len(file), func(w io.Writer) { _, _ = w.Write(file) }) // fails only if the client has gone
}

// notRecorded says why a time has no picture.
func notRecorded(c *call, at time.Time, absent playback.Absence) error {
	why := "it lies in a gap of the recordings"
	switch files, _ := c.screen.History.Recordings().List(); {
	case at.After(time.Now()):
		why = "it is in the future"
	case absent == playback.Takeover:
		why = "it lies in a takeover, of which nothing is recorded"
	case absent == playback.Stale:
		why = "the screen was stale, so there was no live picture to record"
	case len(files) == 0 && c.screen.IsEdge:
		why = "an edge has no recordings; ask its origin"
	case len(files) == 0 && !c.screen.Records:
		why = "the screen has no recordings; set `record: true` for it"
	case len(files) == 0:
		why = "the screen has no recordings yet"
	}
	return refuse(http.StatusNotFound, "not_recorded", "there is no picture of %v: %s", client.TimeOf(at), why)
}
