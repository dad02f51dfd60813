package api

import (
	"github.com/screenrelay/screenrelay/internal/screens"
	"github.com/screenrelay/screenrelay/internal/token"
	"github.com/screenrelay/screenrelay/relay"
)

// help is the bot's request for a person, as the state tells it.
type help struct {
	Reason  string   `json:"reason"`
	AskedAt nullable `json:"asked_at"`
}

func helpOf(h screens.Help) help { return help{h.Reason, timestamp(h.AskedAt)} }

// run is the bot's latest stretch of work, as the state tells it.
type run struct {
	ID      string   `json:"id"`
	ActedAt nullable `json:"acted_at"`
}

func runOf(r screens.Run) run { return run{r.ID, timestamp(r.ActedAt)} }

func (a *api) askForHelp(c *call) error {
	var body struct{ Reason string }
	if err := c.read(&body); err != nil {
		return err
	}
	if err := c.screen.AskForHelp(body.Reason); err != nil {
		return err
	}
	return a.showScreen(c)
}

func (a *api) dismissHelp(c *call) error {
	if c.grant.Role == token.Agent && c.screen.Lease().Human {
		return relay.ErrHumanHasControl
	}
	c.screen.DismissHelp()
	return a.showScreen(c)
}
