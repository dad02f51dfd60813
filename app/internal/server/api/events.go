package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/client"
)

const (
	heartbeatEvery = 500 * time.Millisecond
	// eventGap bounds the work when many viewers come or go at once.
	eventGap = 25 * time.Millisecond
	// spareStreams are for pages and programs that follow events without viewing.
	spareStreams = 1000
)

// An eventStream sends one client the states that differ from those last sent, so
// a slow client skips to the present.
type eventStream struct {
	instance string
	told     map[string]client.State
	pending  bytes.Buffer
}

func (a *api) events(c *call) error {
	defer a.streams.Add(-1)
	if limit := a.Screens.MaxViewers + spareStreams; a.streams.Add(1) > int64(limit) {
		return refuse(http.StatusServiceUnavailable, "too_many_viewers", "the relay has its limit of %d event streams; try again later, or raise --max-viewers", limit)
	}
	c.w.Header().Set("Content-Type", "text/event-stream")
	c.w.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
	stream := eventStream{instance: a.Instance, told: map[string]client.State{}}
	heartbeat := time.Tick(heartbeatEvery)
	var own *screens.Screen // the one that the token is limited to
	for beat := true; c.r.Method != http.MethodHead; time.Sleep(eventGap) {
		changed := a.Screens.Changed()
		states := a.states(c)
		if now := a.Screens.Get(c.grant.Screen); now != nil && now != own {
			if own = now; !a.stillOpens(c, own) {
				break
			}
		}
		stream.addDifferences(states)
		if beat {
			stream.add("heartbeat", client.HeartbeatEvent{Instance: a.Instance, Screen: c.r.PathValue("screen"), Time: client.TimeOf(time.Now())})
		}
		if stream.flush(c.w) != nil || (c.screen != nil && len(states) == 0) {
			break
		}
		select {
		case <-c.r.Context().Done():
			return nil
		case <-changed:
			beat = false
		case <-heartbeat:
			beat = true
		}
	}
	return nil
}

// stillOpens reports whether a token is good for a screen that may have taken its name since the call began.
func (a *api) stillOpens(c *call, screen *screens.Screen) bool {
	return a.Tokens.Recheck(c.grant) == nil && (c.desk == nil || c.desk == screen.Help)
}

func (s *eventStream) addDifferences(states []client.State) {
	for _, now := range states {
		// Each answered probe moves confirmed_at; a heartbeat says as much.
		last := s.told[now.Name]
		if last.Freshness.ConfirmedAt = now.Freshness.ConfirmedAt; last != now {
			s.told[now.Name] = now
			s.add("state", client.StateEvent{Screen: now.Name, State: now})
		}
		if last.Activity != now.Activity {
			s.add("activity", client.ActivityEvent{Instance: s.instance, Screen: now.Name, Marks: now.Activity})
		}
	}
	if len(s.told) == len(states) {
		return
	}
	for name := range s.told {
		if !slices.ContainsFunc(states, func(now client.State) bool { return now.Name == name }) {
			delete(s.told, name)
			s.add("gone", client.GoneEvent{Instance: s.instance, Screen: name})
		}
	}
}

func (s *eventStream) add(kind string, data any) {
	line, _ := json.Marshal(data) // strings and numbers always encode
	fmt.Fprintf(&s.pending, "event: %s\ndata: %s\n\n", kind, line)
}

func (s *eventStream) flush(w http.ResponseWriter) error {
	if _, err := s.pending.WriteTo(w); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}
