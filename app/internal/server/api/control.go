package api

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports"
)

func takeOver(c *call) error {
	guest := c.grant.Role == token.Guest
	body := client.Takeover{Private: guest}
	if err := c.readAs(&body.Viewer, &body); err != nil {
		return err
	}
	if c.forVNCClients() {
		return c.replyLease(c.screen.Viewers.TakeOverForVNC(c.r.Context(), body.Reason, body.Private))
	}
	return c.replyLease(c.screen.Relay.TakeOver(c.r.Context(), relay.Takeover{
		ViewerID: c.viewerID(), Name: c.grant.Name, Reason: body.Reason, Private: body.Private, Guest: guest,
	}))
}

// forVNCClients reports whether the caller is `screenrelay takeover` or `handback`, which speak for VNC clients.
func (c *call) forVNCClients() bool {
	return c.grant.Role == token.Control && c.viewerID() == screens.SocketGrant.ViewerID("")
}

// speaksFor returns the viewer in whose name the caller hands back.
func (a *api) speaksFor(c *call) (id, name string) {
	if c.forVNCClients() {
		lease := c.screen.Relay.Lease()
		// If the passwords cannot be read, the hand-back is refused as another's, and can still be forced.
		holder, err := a.Tokens.FindPassword(func(p token.Credential) bool { return lease.HeldBy(p.ViewerID("")) })
		if err == nil {
			return holder.ViewerID(""), holder.Name
		}
	}
	return c.viewerID(), c.grant.Name
}

func (a *api) handBack(c *call) error {
	var body client.Handback
	if err := c.readAs(&body.Viewer, &body); err != nil {
		return err
	}
	if body.Force && c.grant.Role == token.Guest {
		return refuse(http.StatusForbidden, "forbidden", "a help link cannot force a hand-back")
	}
	asked, err := requestNamed(c, body.HelpID) // first, since the bot may ask anew the moment that it has control
	if err != nil {
		return err
	}
	id, name := c.viewerID(), c.grant.Name
	if !body.Force {
		id, name = a.speaksFor(c)
	}
	lease, err := c.screen.Relay.EndTakeover(c.r.Context(), relay.Handback{
		ViewerID: id, Name: name, Epoch: body.Epoch, Force: body.Force,
		Answer: relay.Answer{Outcome: relay.Outcome(body.Outcome), Note: body.Note},
	})
	if err == nil && (body.Epoch == nil || *body.Epoch == lease.Epoch) {
		err = answerWithoutTakeover(c, asked, body.Answer)
	}
	return c.replyLease(lease, err)
}

func (c *call) replyLease(lease relay.Lease, err error) error {
	if err != nil {
		return leaseProblem(err)
	}
	return c.reply(transports.DescribeLease(lease))
}

// leaseProblem takes an error without a code of its own for one of storage.
func leaseProblem(err error) client.Error {
	p := problemFor(err)
	if p.Status == http.StatusInternalServerError {
		p.Code = "lease_not_stored"
	}
	return p
}

// takeOverIfAsked acts on ?takeover=1. A viewer that has lost control to
// someone else may be reconnecting by itself, so it only watches.
func takeOverIfAsked(c *call) (tookOver bool, err error) {
	asked, err := flagIn(c.r.URL.Query(), "takeover")
	who := c.who()
	switch {
	case err != nil:
		return false, err
	case !asked:
		return false, nil
	case c.atEdge():
		return false, errEdge
	case who.Guest && !who.MayControl:
		return false, badRequest("with a help link, takeover=1 needs &viewer= and a name that nobody can guess")
	case !who.MayControl:
		return false, refuse(http.StatusForbidden, "forbidden", "takeover=1 needs a token of role control, not %s", c.grant.Role)
	}
	_, err = c.screen.Relay.TakeOver(c.r.Context(), relay.Takeover{ViewerID: who.ID, Name: who.Name, Automatic: true, Private: who.Guest, Guest: who.Guest})
	if err != nil && !errors.Is(err, relay.ErrDisplaced) {
		return false, leaseProblem(err)
	}
	return err == nil, nil
}

// flagIn returns false if the query has no such parameter.
func flagIn(query url.Values, name string) (bool, error) {
	set, err := strconv.ParseBool(cmp.Or(query.Get(name), "0"))
	if err != nil {
		return false, badRequest("%s must be 1 or 0", name)
	}
	return set, nil
}
