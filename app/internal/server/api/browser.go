package api

import (
	"net/http"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/app/internal/agent"
	"github.com/screenrelay/screenrelay/relay"
)

// browserUpgrader leaves origins to the Guard.
var browserUpgrader = websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}

func (a *api) browse(c *call) error {
	if c.screen.Lease().Human {
		return relay.ErrHumanHasControl // however it was asked
	}
	if err := requireWebSocket(c); err != nil {
		return err
	}
	answered := false
	err := agent.Browse(c.r.Context(), c.screen, func() (*websocket.Conn, error) {
		answered = true
		return browserUpgrader.Upgrade(c.w, c.r, nil)
	})
	if !answered {
		return err
	}
	c.screen.Log.Debug("browser session ended", "cause", err)
	return nil
}
