package api

import (
	"context"
	"net/http"

	"github.com/screenrelay/screenrelay/app/internal/help"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

// findDesk finds who judges a guest's token: it is good only while its errand lasts.
func (a *api) findDesk(c *call) error {
	if c.grant.Role != token.Guest {
		return nil
	}
	screen := a.Screens.Get(c.grant.Screen)
	if screen == nil || screen.IsEdge {
		return help.Refusal{Message: "the screen that this link was for is not served here"}
	}
	if c.desk = screen.Help; c.r.Method == http.MethodPost {
		return nil // the body may name the viewer, and each such route of a guest's reads it with readAs
	}
	return c.admitGuest()
}

func (c *call) admitGuest() error {
	if c.desk == nil {
		return nil
	}
	return c.desk.Admit(c.grant, c.viewerID())
}

// whileGuest returns a context that also ends with the errand of a guest who is watching.
func (c *call) whileGuest(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.desk == nil || c.r.Method == http.MethodPost {
		return ctx, func() {}
	}
	return c.desk.While(ctx, c.grant, c.viewerID())
}

// guestID is whose takeover a guest may see and use. The bot has the token too, so only a viewer's name, which
// the bot does not know, can make a guest the holder.
func (c *call) guestID() string {
	if c.viewer == "" {
		return ""
	}
	return c.viewerID()
}

// resume gives the holder a token that is good for this takeover alone, and so can be kept on a device.
func (a *api) resume(c *call) error {
	var body client.Caller
	if err := c.readAs(&body.Viewer, &body); err != nil {
		return err
	}
	lease := c.screen.Relay.Lease()
	if !lease.HeldBy(c.viewerID()) {
		return relay.ErrNotHolder
	}
	grant := c.grant
	grant.Role, grant.Screen, grant.Takeover = token.Guest, c.screen.Name, lease.Since.UnixMilli()
	text, err := a.Tokens.Issue(grant)
	return c.replyUnless(client.ResumeToken{Token: text}, err)
}
