package api

import (
	"github.com/screenrelay/screenrelay/client"
)

func (a *api) askForHelp(c *call) error {
	var body client.HelpRequest
	if err := c.read(&body); err != nil {
		return err
	}
	if err := c.screen.Agent.Help.Ask(body.Reason); err != nil {
		return err
	}
	return a.showScreen(c)
}

func (a *api) dismissHelp(c *call) error {
	if err := c.fenceBot(func() { c.screen.Agent.Help.Set(client.Help{}, 0) }); err != nil {
		return err
	}
	return a.showScreen(c)
}
