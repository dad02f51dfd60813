package api

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"

	"github.com/screenrelay/screenrelay/relay"
)

// Lease is who holds a screen, as the API tells it.
type Lease struct {
	Holder     string   `json:"holder"`
	Since      float64  `json:"since"`
	Reason     string   `json:"reason"`
	Epoch      uint64   `json:"epoch"`
	ViewerHash nullable `json:"viewer_hash"`
	Name       string   `json:"name,omitempty"`
	Private    bool     `json:"private,omitempty"`
	Damage     string   `json:"damage,omitempty"`
	Settling   bool     `json:"settling"`
}

func leaseOf(l relay.Lease) Lease {
	told := Lease{
		Holder: "agent", Since: float64(max(0, l.Since.UnixMilli())) / 1e3, Reason: l.Reason, Epoch: l.Epoch,
		ViewerHash: nullable(l.ViewerHash), Name: l.Name, Private: l.Private, Damage: l.Damage, Settling: l.Settling,
	}
	if l.Human {
		told.Holder = "human"
	}
	return told
}

func takeOver(c *call) error {
	var body struct {
		Viewer, Reason string
		Private        bool
	}
	if err := c.readAs(&body.Viewer, &body); err != nil {
		return err
	}
	who := c.who()
	return c.replyLease(c.screen.TakeOver(c.r.Context(), relay.Takeover{ViewerID: who.ID, Name: who.Name, Reason: body.Reason, Private: body.Private}))
}

func handBack(c *call) error {
	var body struct {
		Viewer string
		Epoch  *uint64
		Force  bool
	}
	if err := c.readAs(&body.Viewer, &body); err != nil {
		return err
	}
	who := c.who()
	return c.replyLease(c.screen.EndTakeover(c.r.Context(), relay.Handback{ViewerID: who.ID, Name: who.Name, Epoch: body.Epoch, Force: body.Force}))
}

func (c *call) replyLease(lease relay.Lease, err error) error {
	if err != nil {
		return leaseProblem(err)
	}
	return c.reply(leaseOf(lease))
}

// leaseProblem takes an error without a code of its own for one of storage.
func leaseProblem(err error) Problem {
	p := problemFor(err)
	if p.status == http.StatusInternalServerError {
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
	_, err = c.screen.TakeOver(c.r.Context(), relay.Takeover{ViewerID: who.ID, Name: who.Name, Automatic: true})
	if err != nil && !errors.Is(err, relay.ErrDisplaced) {
		return false, leaseProblem(err)
	}
	return err == nil, nil
}
