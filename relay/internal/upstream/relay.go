package upstream

import (
	"errors"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
)

type Expectation uint8

const (
	MayBeRelay Expectation = iota
	MustBeRelay
	MustNotBeRelay
)

var (
	ErrRelay = errors.New("the source is another relay, and this address does not tell who holds control there; " +
		"make the source ws://ITS-HOST:PORT/api/v1/screens/NAME/rfb?token= and a watch token of that relay's")
	ErrNotRelay = errors.New("the source has the address of a relay, but does not report its picture's age; upgrade the origin")
)

// reported handles an origin's report of when the pixels before it matched the screen.
func (c *Conn) reported(provedAt time.Duration) error {
	if c.config.Relay == MustNotBeRelay {
		return ErrRelay
	}
	if provedAt != picture.NoProof {
		c.mu.Lock()
		present := c.nowLocked().Sub(c.OpenedAt)
		c.mu.Unlock()
		c.prove(c.OpenedAt.Add(min(provedAt, present)))
		return nil
	}
	c.mu.Lock()
	c.isRelay = true
	c.mu.Unlock()
	c.fenced(false)
	c.Prove()
	return nil
}

// stampLocked returns the payload for a probe's fence. It asks a relay to prove its own picture, and to report.
func (c *Conn) stampLocked(p *probe) []byte {
	if !c.isRelay || !p.proves {
		return nil
	}
	return picture.AppendStamp(nil, p.sentAt.Sub(c.OpenedAt))
}
