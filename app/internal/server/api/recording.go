package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strconv"

	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/app/internal/history/recording"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

func (a *api) recordingRoutes() []route {
	return []route{
		{"GET " + screenPath + "/recording", people, a.byHeader, a.recording},
		{"GET " + screenPath + "/recordings", historians, a.byHeader, a.opening(1, listRecordings)},
		{"GET " + screenPath + "/recordings/{recording}", historians, a.byHeader, a.opening(1, getRecording)},
		{"GET " + screenPath + "/frame", historians, a.byHeader, a.opening(2, a.delivering(frame))},
		{"GET " + screenPath + "/timeline", historians, a.byHeader, a.opening(2, timeline)},
	}
}

// recording streams the screen as FBS until the caller leaves, or its token, its screen or the relay ends.
func (a *api) recording(c *call) error {
	rate, err := recording.ParseRate(cmp.Or(c.r.URL.Query().Get("fps"), strconv.Itoa(recording.DefaultRate)))
	if err != nil {
		return badRequest("fps: %v", err)
	}
	if c.screen.Relay.State().Width == 0 {
		if err := c.screen.Relay.Confirm(c.r.Context()); err != nil {
			return fmt.Errorf("there is nothing to record yet: %w", err)
		}
	}
	leave, err := a.admit(c)
	if err != nil {
		return err
	}
	defer leave()
	c.w.Header().Set("Content-Type", "application/octet-stream")
	c.w.Header().Set("X-Accel-Buffering", "no")
	if c.r.Method == http.MethodHead {
		return nil
	}
	a.connect(c, c.who(), func(ctx context.Context, w http.ResponseWriter, _ *http.Request, screen *relay.Screen, _ relay.ViewerConfig) error {
		return recording.Record(ctx, screen, flushed{w}, rate)
	})
	return nil
}

func listRecordings(c *call) error {
	all, err := c.screen.History.Playback().Recordings(c.r.Context())
	return c.replyUnless(client.RecordingList{Recordings: all}, err)
}

// getRecording sends as much of a file as there is when the call begins.
func getRecording(c *call) error {
	name := c.r.PathValue("recording")
	file, err := c.screen.History.Recordings().Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return refuse(http.StatusNotFound, folder.CodeNoFile, "the screen has no recording %.64q; its route /recordings lists them", name)
	} else if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	c.w.Header().Set("Content-Type", "application/octet-stream")
	c.w.Header().Set("Content-Length", strconv.FormatInt(info.Size(), 10))
	if c.r.Method != http.MethodHead {
		_, _ = io.CopyN(struct{ io.Writer }{c.w}, file, info.Size()) // the length tells the caller of a failure
	}
	return nil
}

// flushed sends each Write at once.
type flushed struct{ w http.ResponseWriter }

func (f flushed) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	return n, cmp.Or(err, http.NewResponseController(f.w).Flush())
}
