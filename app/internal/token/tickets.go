package token

import (
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	ticketLife         = 30 * time.Second
	maxTicketsPerToken = 4096
)

// Why a ticket is refused, or not given.
var (
	ErrTicket         = errors.New("the ticket is unknown, used, or over 30 seconds old; ask for a new one")
	ErrTooManyTickets = fmt.Errorf("this token has %d unused tickets; use them, or wait 30 seconds", maxTicketsPerToken)
)

// Pass is what a ticket stands for: one connection by one of a token's viewers.
type Pass struct {
	Grant  Grant
	Viewer string
}

// Tickets keeps the tickets not yet used. The zero value is ready.
type Tickets struct {
	mu      sync.Mutex
	unused  map[string]unusedTicket
	byToken map[string]int
}

type unusedTicket struct {
	pass   Pass
	expiry *time.Timer
}

// Issue returns a ticket that can be redeemed once, within 30 seconds.
func (t *Tickets) Issue(pass Pass) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.unused == nil {
		t.unused, t.byToken = map[string]unusedTicket{}, map[string]int{}
	}
	if t.byToken[pass.Grant.ID] >= maxTicketsPerToken {
		return "", ErrTooManyTickets
	}
	ticket := rand.Text()
	t.byToken[pass.Grant.ID]++
	t.unused[ticket] = unusedTicket{pass, time.AfterFunc(ticketLife, func() { _, _ = t.Redeem(ticket) })}
	return ticket, nil
}

// Redeem uses a ticket up and returns what it stood for.
func (t *Tickets) Redeem(ticket string) (Pass, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	found, ok := t.unused[ticket]
	if !ok {
		return Pass{}, ErrTicket
	}
	found.expiry.Stop()
	delete(t.unused, ticket)
	id := found.pass.Grant.ID
	if t.byToken[id]--; t.byToken[id] == 0 {
		delete(t.byToken, id)
	}
	return found.pass, nil
}
