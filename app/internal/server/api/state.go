package api

import (
	"bytes"
	"net/http"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports"
)

func (a *api) stateOf(screen *screens.Screen, c *call) client.State {
	var s relay.State
	switch c.grant.Role {
	case token.Agent:
		s = screen.Relay.Bot().State()
	case token.Guest:
		s = screen.Relay.GuestState(c.guestID())
	default:
		s = screen.Relay.State()
	}
	told := client.State{
		Name: screen.Name, Instance: a.Instance, Title: s.Title, Curtain: s.Curtain, Edge: screen.IsEdge,
		Width: s.Width, Height: s.Height, Viewers: s.Viewers,
		Freshness: client.Freshness{State: string(s.Freshness), ConfirmedAt: client.TimeOf(s.ConfirmedAt), ChangedAt: client.TimeOf(s.ChangedAt)},
		Lease:     transports.DescribeLease(s.Lease),
		Help:      screen.Help.Request(), Run: screen.Agent.Runs.Latest(), Activity: screen.Relay.Analytics().Marks(), Creation: screen.Creation,
	}
	if screen.Supervisor != nil {
		told.Desktop = screen.Supervisor.Desktop.Monitor.Status()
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
func (a *api) states(c *call) []client.State {
	all := []client.State{}
	for _, screen := range a.Screens.All() {
		if c.sees(screen) && (c.screen == nil || c.screen == screen) {
			all = append(all, a.stateOf(screen, c))
		}
	}
	return all
}

// listScreens also tells the relay's time, from which a client with another clock gets the age of confirmed_at.
func (a *api) listScreens(c *call) error {
	states := a.states(c)
	c.w.Header().Set("Screenrelay-Time", client.TimeOf(time.Now()).String())
	return c.reply(states)
}

func (a *api) showScreen(c *call) error { return c.reply(a.stateOf(c.screen, c)) }

func thumbnail(c *call) error {
	thumbnail, err := c.screen.Thumbnails.Current(c.r.Context())
	if err != nil {
		return err
	}
	c.w.Header().Set("ETag", `"`+thumbnail.Tag+`"`)
	http.ServeContent(c.w, c.r, "thumbnail.jpg", time.Time{}, bytes.NewReader(thumbnail.JPEG))
	return nil
}
