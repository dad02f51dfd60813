package api

import (
	"net/http"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/app/internal/agent"
)

// browserUpgrader leaves origins to the Guard.
var browserUpgrader = websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}

func (a *api) browse(c *call) error {
	// During a takeover the answer is 423, however the call was made.
	if err := c.screen.Relay.Bot().Fence(func(uint64) error { return requireWebSocket(c) }); err != nil {
		return err
	}
	answered := false
	err := c.screen.Agent.Browse(c.r.Context(), agent.OnDialog(c.r.URL.Query().Get("dialog")), func() (*websocket.Conn, error) {
		answered = true
		return browserUpgrader.Upgrade(c.w, c.r, nil)
	})
	if !answered {
		return err
	}
	c.screen.Log.Debug("browser session ended", "cause", err)
	return nil
}

func (a *api) browserVersion(*call) error { return badRequest("not built yet") }
