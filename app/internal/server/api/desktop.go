package api

import (
	"github.com/screenrelay/screenrelay/app/internal/desktop"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

func (a *api) start(c *call) error {
	if err := c.read(new(struct{})); err != nil {
		return err
	}
	if err := c.screen.Start(c.r.Context()); err != nil {
		return err
	}
	return a.showScreen(c)
}

func (a *api) stop(c *call) error {
	var body client.Override
	if err := c.read(&body); err != nil {
		return err
	}
	who := c.who()
	if err := c.screen.Stop(relay.Handback{ViewerID: who.ID, Name: who.Name, Force: body.Force, Epoch: body.Epoch}); err != nil {
		return err
	}
	return a.showScreen(c)
}

func (a *api) install(c *call) error {
	if err := c.read(new(struct{})); err != nil {
		return err
	}
	if c.screen.Desktop == nil {
		return desktop.ErrUnmanaged
	}
	if err := c.screen.Desktop.BeginInstall(); err != nil {
		return err
	}
	return a.showScreen(c)
}

func installLog(c *call) error {
	if c.screen.Desktop == nil {
		return desktop.ErrUnmanaged
	}
	return c.reply(map[string]string{"log": string(c.screen.Desktop.InstallLog())})
}
