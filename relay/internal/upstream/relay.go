package upstream

import (
	"errors"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
)

// Why a connection is ended when the server is not what Config.Relay says.
var (
	ErrRelay = errors.New("the source is another relay, and this address does not tell who holds control there; " +
		"make the source ws://ITS-HOST:PORT/api/v1/screens/NAME/rfb?token= and a watch token of that relay's")
	ErrNotRelay = errors.New("the source has the address of a relay, but does not report its picture's age; upgrade the origin")
)

// reported takes a relay's word for when the pixels before it were the screen's.
func (c *Conn) reported(provedAt time.Duration) error {
	if !c.config.Relay {
		return ErrRelay
	}
	if provedAt != picture.NoProof {
		c.mu.Lock()
		present := c.nowLocked().Sub(c.OpenedAt)
		c.mu.Unlock()
		c.prove(c.OpenedAt.Add(min(provedAt, present)))
		return nil
	}
	c.introduced = true
	c.fenced(false)
	c.Prove()
	return nil
}

// stamp returns the payload for a probe's fence. It asks a relay to prove its own picture, and to report.
func (c *Conn) stamp(p *probe) []byte {
	if !c.config.Relay || !p.proves {
		return nil
	}
	return picture.AppendStamp(nil, p.sentAt.Sub(c.OpenedAt))
}
