package api

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

// extend lets a viewer go on under the token of this call. Its open connections and transfers last as long as that, if
// it is a renewal of theirs. Any other token makes another viewer, to which the takeover at an epoch can pass: a
// controller could take over anyway, but might then displace someone who has come since.
func (a *api) extend(c *call) error {
	var body client.Extend
	if err := c.readAs(&body.Viewer, &body); err != nil {
		return err
	}
	if c.viewer == "" {
		return badRequest("viewer is missing: name the one whose connections are to go on")
	}
	if who := c.who(); body.Epoch != nil && !c.screen.Relay.Lease().HeldBy(who.ID) {
		if !who.MayControl || who.Guest {
			return refuse(http.StatusForbidden, "forbidden", "a takeover can pass only to a token of role control, at the screen's own relay")
		}
		if _, err := c.screen.Relay.PassControl(c.r.Context(), *body.Epoch, who); err != nil {
			return leaseProblem(err)
		}
	}
	a.terms.extend(a.Tokens, c.viewerKey(), c.grant)
	return c.reply(client.Extension{
		Role: string(c.grant.Role), ViewerHash: relay.ViewerHash(c.viewerID()),
		ExpiresAt: client.TimeOf(c.grant.Expires), ExpiresIn: time.Until(c.grant.Expires).Seconds(),
	})
}

// A viewerKey is the same for a viewer's calls under a token and its renewals. A token for resuming has its
// maker's viewer and fewer rights, so the role is part of it.
type viewerKey struct {
	id     string
	role   token.Role
	screen *screens.Screen
}

func (c *call) viewerKey() viewerKey { return viewerKey{c.viewerID(), c.grant.Role, c.screen} }

// terms are the calls under way of viewers that have a name. Someone else with the same token does not know that
// name, so a renewal does nothing for their connections.
type terms struct {
	mu   sync.Mutex
	open map[viewerKey]map[*term]bool
}

// A term ends one call when its latest grant ends.
type term struct {
	end     context.CancelCauseFunc
	expires time.Time
	release func()
}

// while is [token.Authority.While] for a call that extend can prolong.
func (ts *terms) while(parent context.Context, tokens *token.Authority, c *call) (context.Context, context.CancelFunc) {
	if c.viewer == "" {
		return tokens.While(parent, c.grant)
	}
	ctx, end := context.WithCancelCause(parent)
	key, t := c.viewerKey(), &term{end: end}
	t.follow(tokens, c.grant)
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.open[key] == nil {
		ts.open[key] = map[*term]bool{}
	}
	ts.open[key][t] = true
	return ctx, func() {
		ts.mu.Lock()
		defer ts.mu.Unlock()
		if delete(ts.open[key], t); len(ts.open[key]) == 0 {
			delete(ts.open, key)
		}
		t.release()
		end(nil)
	}
}

func (ts *terms) extend(tokens *token.Authority, key viewerKey, g token.Grant) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for t := range ts.open[key] {
		if g.Expires.After(t.expires) {
			t.release()
			t.follow(tokens, g)
		}
	}
}

func (t *term) follow(tokens *token.Authority, g token.Grant) {
	granted, cancel := tokens.While(context.Background(), g)
	stop := context.AfterFunc(granted, func() { t.end(context.Cause(granted)) })
	t.expires, t.release = g.Expires, func() { stop(); cancel() }
}
