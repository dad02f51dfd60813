package api

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/app/internal/agent"
	"github.com/screenrelay/screenrelay/client"
)

const versionPath = "/json/version"

// browserUpgrader leaves origins to the Guard.
var browserUpgrader = websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}

// byDevToolsURL is byHeaderOrQuery for tools that may add versionPath to the whole of their URL, and so to its query.
func (a *api) byDevToolsURL(c *call) error {
	if query, added := strings.CutSuffix(strings.TrimSuffix(c.r.URL.RawQuery, "/"), versionPath); added {
		c.r = c.r.Clone(c.r.Context())
		c.r.URL.Path, c.r.URL.RawQuery = c.r.URL.Path+versionPath, query
	}
	return a.byHeaderOrQuery(c)
}

func (a *api) browse(c *call) error {
	if strings.HasSuffix(c.r.URL.Path, versionPath) {
		return a.browserVersion(c)
	}
	// During a takeover the answer is 423, however the call was made.
	if err := c.screen.Relay.Bot().Fence(func(uint64) error { return requireWebSocket(c) }); err != nil {
		return err
	}
	answered, query := false, c.r.URL.Query()
	err := c.screen.Agent.Browse(c.r.Context(), agent.Wishes{Dialog: query.Get("dialog"), Stuck: query.Get("stuck")}, func() (*websocket.Conn, error) {
		answered = true
		return browserUpgrader.Upgrade(c.w, c.r, nil)
	})
	if !answered {
		return err
	}
	c.screen.Log.Debug("browser session ended", "cause", err)
	return nil
}

// browserVersion answers as Chromium's own port does.
func (a *api) browserVersion(c *call) error {
	version, err := c.screen.Agent.BrowserVersion(c.r.Context())
	return c.replyUnless(client.BrowserVersion{
		Browser: version.Product, ProtocolVersion: version.ProtocolVersion, UserAgent: version.UserAgent, V8Version: version.JSVersion,
		WebSocketDebuggerURL: sessionURL(c.r, a.PublicURL),
	}, err)
}

// sessionURL is where the caller reaches S/cdp. It keeps the query, and so has the token only if the caller put it in a URL.
// Without a public URL it believes the headers of a proxy, with which a caller can mislead only itself.
func sessionURL(r *http.Request, public string) string {
	forwarded := func(name string) string {
		first, _, _ := strings.Cut(r.Header.Get("X-Forwarded-"+name), ",")
		return strings.TrimSpace(first)
	}
	base, err := url.Parse(public)
	if public == "" || err != nil {
		base = &url.URL{Scheme: forwarded("Proto"), Host: cmp.Or(forwarded("Host"), r.Host), Path: forwarded("Prefix")}
		if base.Scheme == "" && r.TLS != nil {
			base.Scheme = "https"
		}
	}
	session := base.JoinPath("api/v1/screens", r.PathValue("screen"), "cdp")
	session.Scheme, session.RawQuery = "ws", r.URL.RawQuery
	if strings.EqualFold(base.Scheme, "https") {
		session.Scheme = "wss"
	}
	return session.String()
}
