package api

import (
	"bytes"
	"encoding/json"
	"net/http"
	"time"

	"github.com/screenrelay/screenrelay/internal/activity"
	"github.com/screenrelay/screenrelay/internal/desktop"
	"github.com/screenrelay/screenrelay/internal/screens"
	"github.com/screenrelay/screenrelay/internal/token"
	"github.com/screenrelay/screenrelay/relay"
)

// state is a screen as the API tells it. Equal states compare equal.
type state struct {
	Name      string    `json:"name"`
	Instance  string    `json:"instance"`
	Title     string    `json:"title"`
	Curtain   bool      `json:"curtain,omitempty"`
	Width     int       `json:"width"`
	Height    int       `json:"height"`
	Viewers   int       `json:"viewers"`
	Freshness freshness `json:"freshness"`
	Lease     Lease     `json:"lease"`

	Desktop desktop.Status `json:"desktop,omitzero"`
	Help    help           `json:"help,omitzero"`
	Run     run            `json:"run,omitzero"`

	Activity activity.Marks `json:"activity"`
}

type freshness struct {
	State       relay.Freshness `json:"state"`
	ConfirmedAt nullable        `json:"confirmed_at"`
	ChangedAt   nullable        `json:"changed_at"`
	Error       string          `json:"error,omitempty"`
}

// nullable is text that is null in JSON when it is empty.
type nullable string

func (n nullable) MarshalJSON() ([]byte, error) {
	if n == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(n))
}

func timestamp(t time.Time) nullable {
	if t.IsZero() {
		return ""
	}
	return nullable(t.UTC().Format("2006-01-02T15:04:05.000Z07:00"))
}

func (a *api) stateOf(screen *screens.Screen, g token.Grant) state {
	s := screen.State()
	if g.Role == token.Agent {
		s = screen.BotState()
	}
	told := state{
		Name: screen.Name(), Instance: a.Instance, Title: s.Title, Curtain: s.Curtain, Width: s.Width, Height: s.Height, Viewers: s.Viewers,
		Freshness: freshness{State: s.Freshness, ConfirmedAt: timestamp(s.ConfirmedAt), ChangedAt: timestamp(s.ChangedAt)},
		Lease:     leaseOf(s.Lease),
		Help:      helpOf(screen.Help()), Run: runOf(screen.Run()),
	}
	told.Activity = marksOf(screen, s.Lease)
	if screen.Desktop != nil {
		told.Desktop, _ = screen.Desktop.Status()
	}
	if !s.Lease.Human && told.Help.Reason != "" {
		told.Lease.Reason = told.Help.Reason // where Hermes' bot puts its own
	}
	if s.Err != nil {
		told.Freshness.Error = s.Err.Error()
	}
	return told
}

// states returns the call's screen or, if it names none, all that its token covers.
func (a *api) states(c *call) []state {
	all := []state{}
	for _, screen := range a.Screens.All() {
		if c.sees(screen) && (c.screen == nil || c.screen == screen) {
			all = append(all, a.stateOf(screen, c.grant))
		}
	}
	return all
}

// listScreens also tells the relay's time, from which a client with another clock gets the age of confirmed_at.
func (a *api) listScreens(c *call) error {
	states := a.states(c)
	c.w.Header().Set("Screenrelay-Time", string(timestamp(time.Now())))
	return c.reply(states)
}

func (a *api) showScreen(c *call) error { return c.reply(a.stateOf(c.screen, c.grant)) }

func thumbnail(c *call) error {
	thumbnail, err := c.screen.Thumbnail(c.r.Context())
	if err != nil {
		return err
	}
	c.w.Header().Set("ETag", `"`+thumbnail.Tag+`"`)
	http.ServeContent(c.w, c.r, "thumbnail.jpg", time.Time{}, bytes.NewReader(thumbnail.JPEG))
	return nil
}
