package client

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/screenrelay/screenrelay/relay/activity"
)

// A StateEvent comes at once, and at each change.
type StateEvent struct {
	Screen string `json:"screen"`
	State
}

// An ActivityEvent comes when a screen is, or stops being, stuck or blank.
type ActivityEvent struct {
	Instance string `json:"instance"`
	Screen   string `json:"screen"`
	activity.Marks
}

// A GoneEvent comes when a screen is no longer served.
type GoneEvent struct {
	Instance string `json:"instance"`
	Screen   string `json:"screen"`
}

// A HeartbeatEvent comes twice a second.
type HeartbeatEvent struct {
	Instance string `json:"instance"`
	Screen   string `json:"screen"` // empty on the stream of all screens
	Time     Time   `json:"time"`
}

// Follow calls heard with the screen's latest state after each event, and so at least twice a second while the link
// works. It returns why the events stopped, which is io.EOF if the relay ended them.
func (s Screen) Follow(ctx context.Context, heard func(State)) error {
	var latest *State
	return s.client.listen(ctx, s.route("/events"), func(kind string, data []byte) error {
		if kind == "state" {
			latest = new(State)
			if err := json.Unmarshal(data, latest); err != nil {
				return fmt.Errorf("it sent a state that cannot be read: %w", err)
			}
		}
		if latest != nil {
			heard(*latest)
		}
		return nil
	})
}

// Follow is [Screen.Follow] for all the screens that the token is for. It gives their states by name, in a map that heard may keep.
func (c Client) Follow(ctx context.Context, heard func(map[string]State)) error {
	latest, complete := map[string]State{}, false
	return c.listen(ctx, "/api/v1/events", func(kind string, data []byte) error {
		var event StateEvent
		if kind == "state" || kind == "gone" {
			if err := json.Unmarshal(data, &event); err != nil {
				return fmt.Errorf("it sent an event that cannot be read: %w", err)
			}
		}
		switch kind {
		case "state":
			latest[event.Screen] = event.State
		case "gone":
			delete(latest, event.Screen)
		case "heartbeat":
			complete = true // the first follows the first state of every screen
		}
		if complete {
			heard(maps.Clone(latest))
		}
		return nil
	})
}

// listen reads server-sent events until they end or heard fails.
func (c Client) listen(ctx context.Context, path string, heard func(kind string, data []byte) error) error {
	// Over HTTP/2, a caller who gave up on a silent stream would otherwise try again on the same dead connection.
	stream, err := c.open(ctx, http.MethodGet, path, nil, http.Header{"Connection": {"close"}})
	if err != nil {
		return err
	}
	defer stream.Close()
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, maxText)
	for kind, data := "", ""; lines.Scan(); {
		switch field, value, _ := strings.Cut(lines.Text(), ": "); field {
		case "event":
			kind = value
		case "data":
			data = value
		case "": // a blank line ends an event
			if err := heard(kind, []byte(data)); err != nil {
				return err
			}
			kind = ""
		}
	}
	return cmp.Or(lines.Err(), io.EOF)
}
