package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

// lastWords is how long a call has to say that its token has ended. With the time to notice, it makes under a second.
const lastWords = 600 * time.Millisecond

// authorize fills in the call's grant, viewer and screen, or refuses it.
func (a *api) authorize(c *call, r route) error {
	if err := r.admit(c); err != nil {
		return err
	}
	if !slices.Contains(r.roles, c.grant.Role) {
		return refuse(http.StatusForbidden, "forbidden", "a token of role %s may not do this; it needs one of %v", c.grant.Role, r.roles)
	}
	if name := c.r.PathValue("screen"); name != "" && r.pattern != deleteScreenRoute {
		if err := a.findScreen(c, name); err != nil {
			return err
		}
	}
	if err := a.checkEdge(c, r); err != nil {
		return err
	}
	return a.findDesk(c)
}

// whileGranted handles a call under a context that ends when its token expires, is voided or has done its errand.
func (a *api) whileGranted(c *call, handle func(*call) error) error {
	request := c.r
	ctx, cancel := a.terms.while(request.Context(), a.Tokens, c)
	defer cancel()
	if err := tokenEnd(ctx); err != nil { // since it was verified, and so perhaps before its screen was found
		return err
	}
	defer c.cutOffAfter(ctx)()
	ctx, dismiss := c.whileGuest(ctx)
	defer dismiss()
	c.r = request.WithContext(ctx)
	err := handle(c)
	c.r = request
	if err != nil && ctx.Err() != nil {
		return cmp.Or(a.Tokens.Recheck(c.grant), err)
	}
	return err
}

// tokenEnd returns the cause of a call's context if that is the end of its token, and otherwise nil.
func tokenEnd(ctx context.Context) error {
	if cause := context.Cause(ctx); token.Ended(cause) {
		return cause
	}
	return nil
}

// cutOffAfter closes the connection if the call outlasts its token, as one does whose client has stopped reading.
func (c *call) cutOffAfter(granted context.Context) (returned func()) {
	conn, done := c.conn(), make(chan struct{})
	stop := context.AfterFunc(granted, func() {
		if tokenEnd(granted) == nil {
			return
		}
		select {
		case <-done:
		case <-time.After(lastWords):
			conn.Close()
		}
	})
	return func() { stop(); close(done) }
}

// findScreen checks the token first, so that it cannot learn of other screens.
func (a *api) findScreen(c *call, name string) error {
	if !c.grant.Covers(name) {
		return refuse(http.StatusForbidden, "wrong_screen", "this token is only for the screen %s", c.grant.Screen)
	}
	if c.screen = a.Screens.Get(name); c.screen == nil {
		var names []string
		for _, other := range a.states(c) {
			names = append(names, other.Name)
		}
		return refuse(http.StatusNotFound, "no_such_screen", "there is no screen %.64q; the screens are %q", name, names)
	}
	return nil
}

func (a *api) byHeader(c *call) error {
	return a.verify(c, bearer(c.r), "Authorization: Bearer TOKEN")
}

// byHeaderOrQuery is for stock clients, which cannot set headers.
func (a *api) byHeaderOrQuery(c *call) error {
	return a.verify(c, cmp.Or(bearer(c.r), c.r.URL.Query().Get("token")), "?token=TOKEN")
}

// bySubprotocolOrTicket is for a page's WebSocket, whose subprotocols are the only header that it can set.
func (a *api) bySubprotocolOrTicket(c *call) error {
	for _, offered := range websocket.Subprotocols(c.r) {
		if text, ok := strings.CutPrefix(offered, "bearer."); ok {
			return a.verify(c, text, "the subprotocol bearer.TOKEN")
		}
	}
	return a.byTicket(c)
}

// byHeaderOrTicket is for a download, which a browser streams to disk only from a plain link.
func (a *api) byHeaderOrTicket(c *call) error {
	if c.r.URL.Query().Has("ticket") {
		return a.byTicket(c)
	}
	return a.byHeader(c)
}

func (a *api) byTicket(c *call) error {
	pass, err := a.tickets.Redeem(c.r.URL.Query().Get("ticket"))
	if err != nil {
		return err
	}
	c.grant, c.viewer = pass.Grant, pass.Viewer
	return a.Tokens.Recheck(c.grant)
}

func bearer(r *http.Request) string {
	scheme, text, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return text
}

func (a *api) verify(c *call, text, how string) (err error) {
	if text = strings.TrimSpace(text); text == "" {
		return refuse(http.StatusUnauthorized, "token_missing", "this needs a token: make one with `screenrelay token` and send it as %s", how)
	}
	if c.grant, err = a.Tokens.Verify(text); err != nil {
		return err
	}
	return c.nameViewer(c.r.URL.Query().Get("viewer"))
}

func (a *api) ticket(c *call) error {
	var body client.Caller
	if err := c.readAs(&body.Viewer, &body); err != nil {
		return err
	}
	// A page cannot read why a WebSocket was refused, so it is told here.
	leave, err := a.admit(c)
	if err != nil {
		return err
	}
	leave()
	pass := token.Pass{Grant: c.grant, Viewer: c.viewer}
	pass.Grant.Screen = c.screen.Name
	ticket, err := a.tickets.Issue(pass)
	if err != nil {
		return err
	}
	return c.reply(client.Ticket{Ticket: ticket, ViewerHash: relay.ViewerHash(c.viewerID())})
}

func (a *api) me(c *call) error {
	return c.reply(client.Identity{
		ID: c.grant.ID, Instance: a.Instance, Role: string(c.grant.Role), Name: c.grant.Name, Screen: c.grant.Screen,
		ViewerHash: relay.ViewerHash(c.viewerID()), ExpiresAt: c.grant.Expires.UTC().Truncate(time.Second),
	})
}
