package api

import (
	"net/http"

	"github.com/screenrelay/screenrelay/app/internal/desktop"
	"github.com/screenrelay/screenrelay/client"
)

// managing is for a route that changes a screen's own desktop, and answers the state.
func managing[Body any](a *api, change func(*call, *desktop.Supervisor, Body) error) func(*call) error {
	return func(c *call) error {
		var body Body
		if err := c.read(&body); err != nil {
			return err
		}
		if c.screen.Supervisor == nil {
			return desktop.ErrUnmanaged
		}
		if err := change(c, c.screen.Supervisor, body); err != nil {
			return err
		}
		return a.showScreen(c)
	}
}

func start(c *call, s *desktop.Supervisor, _ struct{}) error { return s.Start(c.r.Context()) }

func stop(c *call, s *desktop.Supervisor, override client.Override) error {
	return s.Stop(desktop.Stopper{ViewerID: c.who().ID, Name: c.who().Name, Override: override})
}

func install(c *call, s *desktop.Supervisor, _ struct{}) error {
	if c.grant.Screen != "" && c.screen.Creation != (client.Creation{}) {
		return refuse(http.StatusForbidden, "forbidden", "a token for one created screen cannot install packages on a host that others share; run `screenrelay screen install` there")
	}
	return s.Desktop.Installer.Begin()
}

func installLog(c *call) error {
	if c.screen.Supervisor == nil {
		return desktop.ErrUnmanaged
	}
	return c.reply(client.InstallLog{Log: string(c.screen.Supervisor.Desktop.Installer.Log())})
}
