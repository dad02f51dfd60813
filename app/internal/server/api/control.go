package api

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports"
)

func takeOver(c *call) error {
	var body client.Takeover
	if err := c.readAs(&body.Viewer, &body); err != nil {
		return err
	}
	who := c.who()
	return c.replyLease(c.screen.Relay.TakeOver(c.r.Context(), relay.Takeover{ViewerID: who.ID, Name: who.Name, Reason: body.Reason, Private: body.Private}))
}

func handBack(c *call) error {
	var body client.Handback
	if err := c.readAs(&body.Viewer, &body); err != nil {
		return err
	}
	who := c.who()
	return c.replyLease(c.screen.Relay.EndTakeover(c.r.Context(), relay.Handback{ViewerID: who.ID, Name: who.Name, Epoch: body.Epoch, Force: body.Force}))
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
	asked, err := strconv.ParseBool(cmp.Or(c.r.URL.Query().Get("takeover"), "0"))
	who := c.who()
	switch {
	case err != nil:
		return false, badRequest("takeover must be 1 or 0")
	case !asked:
		return false, nil
	case c.atEdge():
		return false, errEdge
	case !who.MayControl:
		return false, refuse(http.StatusForbidden, "forbidden", "takeover=1 needs a token of role control, not %s", c.grant.Role)
	}
	_, err = c.screen.Relay.TakeOver(c.r.Context(), relay.Takeover{ViewerID: who.ID, Name: who.Name, Automatic: true})
	if err != nil && !errors.Is(err, relay.ErrDisplaced) {
		return false, leaseProblem(err)
	}
	return err == nil, nil
}
