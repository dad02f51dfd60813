package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"

	"github.com/screenrelay/screenrelay/app/internal/history/recording"
	"github.com/screenrelay/screenrelay/relay"
)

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

// flushed sends each Write at once.
type flushed struct{ w http.ResponseWriter }

func (f flushed) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	return n, cmp.Or(err, http.NewResponseController(f.w).Flush())
}
