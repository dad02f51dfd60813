package api

import (
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

func (a *api) askForHelp(c *call) error {
	var body client.HelpRequest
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
