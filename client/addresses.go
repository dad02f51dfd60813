package client

import (
	"strconv"
	"strings"
)

// WebSockets and MCP have clients of their own, which need only an address. Keep out of logs those that hold the token.

// RFBURL is a WebSocket of standard RFB, as for noVNC. With takeOver, connecting to it takes over.
func (s Screen) RFBURL(takeOver bool) string {
	return s.client.socketURL(s.route("/rfb", "token", s.client.Token, "takeover", unlessZero(takeOver)))
}

// WebsockifyURL is the RFBURL of the first screen that the token is for.
func (c Client) WebsockifyURL(takeOver bool) string {
	return c.socketURL(withQuery("/websockify", "token", c.Token, "takeover", unlessZero(takeOver)))
}

// ViewURL is a WebSocket of the built-in viewer's protocol, which may change in any release.
func (s Screen) ViewURL(ticket Ticket) string {
	return s.client.socketURL(withQuery(s.path+"/view", "ticket", ticket.Ticket))
}

// Obstacles say what a DevTools session does about tabs that cannot answer. By default it is refused.
type Obstacles struct {
	Dialog string // accept, dismiss or keep
	Stuck  string // close or keep
}

// DevToolsURL is a WebSocket to the screen's browser, as for Playwright or chromedp.
func (s Screen) DevToolsURL(o Obstacles) string {
	return s.client.socketURL(withQuery(s.path+"/cdp", "token", s.client.Token, "dialog", o.Dialog, "stuck", o.Stuck))
}

// MCPURL serves MCP over Streamable HTTP, to a host that sends the token as a bearer. Captures fit the box, or if that is nil 1280x800.
func (s Screen) MCPURL(box *Box) string {
	if box == nil {
		return s.client.urlOf(s.path + "/mcp")
	}
	return s.client.urlOf(withQuery(s.path+"/mcp", "width", strconv.Itoa(box.Width), "height", strconv.Itoa(box.Height)))
}

func (c Client) socketURL(path string) string {
	scheme, rest, _ := strings.Cut(c.urlOf(path), ":")
	return strings.Replace(strings.ToLower(scheme), "http", "ws", 1) + ":" + rest
}
