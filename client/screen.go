package client

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/screenrelay/screenrelay/relay/activity"
)

// A Screen is the routes below /api/v1/screens/NAME.
type Screen struct {
	client Client
	path   string
}

// State returns the screen's state.
func (s Screen) State(ctx context.Context) (State, error) {
	return call[State](ctx, s.client, http.MethodGet, s.path, nil)
}

// TakeOver locks the bot out, and gives control to the caller.
func (s Screen) TakeOver(ctx context.Context, request Takeover) (Lease, error) {
	return call[Lease](ctx, s.client, http.MethodPost, s.path+"/takeover", request)
}

// HandBack returns control to the bot.
func (s Screen) HandBack(ctx context.Context, request Handback) (Lease, error) {
	return call[Lease](ctx, s.client, http.MethodPost, s.path+"/handback", request)
}

// Act performs the bot's actions. To capture the screen, send the action "screenshot".
func (s Screen) Act(ctx context.Context, batch Batch) (Outcome, error) {
	return call[Outcome](ctx, s.client, http.MethodPost, s.path+"/actions", batch)
}

// Wait returns once the screen has settled or changed, or the time is up.
func (s Screen) Wait(ctx context.Context, wait Wait) (activity.Outcome, error) {
	return call[activity.Outcome](ctx, s.client, http.MethodPost, s.path+"/wait", wait)
}

// Changes returns where the screen differs from the capture with that id or, given "", from the newest.
func (s Screen) Changes(ctx context.Context, since string) (activity.Changes, error) {
	return call[activity.Changes](ctx, s.client, http.MethodGet, s.path+"/changes?since="+url.QueryEscape(since), nil)
}

// Analytics returns what is happening on the screen.
func (s Screen) Analytics(ctx context.Context) (Analytics, error) {
	return call[Analytics](ctx, s.client, http.MethodGet, s.path+"/analytics", nil)
}

// Record returns a recording in the FBS format, which goes on until it is closed or ctx ends.
func (s Screen) Record(ctx context.Context, fps int) (io.ReadCloser, error) {
	return s.client.Open(ctx, http.MethodGet, s.path+"/recording?fps="+strconv.Itoa(fps), nil)
}

// Follow calls heard with the screen's latest state after each event, and so at least twice a second while the link
// works. It returns why the events stopped, which is io.EOF if the relay ended them.
func (s Screen) Follow(ctx context.Context, heard func(State)) error {
	// Over HTTP/2, a caller who gave up on a silent stream would otherwise try again on the same dead connection.
	stream, err := s.client.open(ctx, http.MethodGet, s.path+"/events", nil, http.Header{"Connection": {"close"}})
	if err != nil {
		return err
	}
	defer stream.Close()
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, maxText)
	var latest *State
	for kind := ""; lines.Scan(); {
		switch field, value, _ := strings.Cut(lines.Text(), ": "); {
		case field == "event":
			kind = value
		case field == "data" && kind == "state":
			latest = new(State)
			if err := json.Unmarshal([]byte(value), latest); err != nil {
				return fmt.Errorf("it sent a state that cannot be read: %w", err)
			}
		case field == "" && latest != nil: // a blank line ends an event
			heard(*latest)
		}
	}
	return cmp.Or(lines.Err(), io.EOF)
}
