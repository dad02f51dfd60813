package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports"
)

type transport func(context.Context, http.ResponseWriter, *http.Request, *relay.Screen, relay.ViewerConfig) error

// websockify is the rfb route of the first screen that the token covers.
func (a *api) websockify(c *call) error {
	for _, screen := range a.Screens.All() {
		if c.grant.Covers(screen.Name) {
			c.screen = screen
			return a.rfb(c)
		}
	}
	return refuse(http.StatusNotFound, "no_such_screen", "the relay serves no screen that this token is for")
}

// upToDate turns away a page of another build, such as one that was open during an upgrade. Only pages name a build.
func upToDate(handle func(*call) error) func(*call) error {
	return func(c *call) error {
		if build := c.r.URL.Query().Get("build"); build != "" && build != transports.PagesBuild() {
			return refuse(http.StatusConflict, "page_outdated", "this page is from another version of the relay; reload it")
		}
		return handle(c)
	}
}

// byHeaderUnlessDeleted is for a page that names its screen's creation. Otherwise it could not tell a deletion from
// a voided token or a screen that is missing for a while, and would go on to show a later screen of the name.
func (a *api) byHeaderUnlessDeleted(c *call) error {
	err := a.byHeader(c)
	genuine := err == nil || errors.Is(err, token.ErrRevoked) || errors.Is(err, token.ErrExpired)
	if created := c.r.URL.Query().Get("created"); genuine && created != "" && !a.Service.Keeps(c.r.PathValue("screen"), created) {
		return refuse(http.StatusGone, "screen_deleted", "the screen's time ran out, or its owner deleted it")
	}
	return err
}

func (a *api) view(c *call) error {
	leave, err := a.admitSocket(c)
	if err != nil {
		return err
	}
	defer leave()
	a.connect(c, c.who(), a.WebRTC.ServeBuiltin)
	return nil
}

func (a *api) rfb(c *call) error {
	leave, err := a.admitSocket(c)
	if err != nil {
		return err
	}
	defer leave()
	who := c.who()
	who.Shared = c.viewer == "" // a token alone does not tell two people apart
	who.Chords = !who.Guest     // a guest's every takeover is judged by its help desk
	if who.TookOver, err = takeOverIfAsked(c); err != nil {
		return err
	}
	a.connect(c, who, transports.ServeRFBWebSocket)
	return nil
}

// admitSocket refuses whatever could not become a viewer, while HTTP can still say why.
func (a *api) admitSocket(c *call) (leave func(), err error) {
	if err := requireWebSocket(c); err != nil {
		return nil, err
	}
	return a.admit(c)
}

func requireWebSocket(c *call) error {
	if c.r.Method != http.MethodGet || !websocket.IsWebSocketUpgrade(c.r) || c.r.Header.Get("Sec-WebSocket-Key") == "" {
		c.w.Header().Set("Upgrade", "websocket")
		return refuse(http.StatusUpgradeRequired, "websocket_required", "this route is a WebSocket; a proxy must pass on the Upgrade and Connection headers")
	}
	return nil
}

// connect serves a viewer until it leaves, or its token, its screen or the relay ends.
func (a *api) connect(c *call, who relay.ViewerConfig, serve transport) {
	c.screen.Viewers.Serve(c.r.Context(), who, func(ctx context.Context) error { return serve(ctx, c.w, c.r, c.screen.Relay, who) })
}
