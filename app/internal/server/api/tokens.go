package api

import (
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/links"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
)

func (a *api) tokenRoutes() []route {
	return []route{
		{"POST /api/v1/tokens", admins, a.byHeader, a.createToken},
		{"GET /api/v1/tokens", admins, a.byHeader, a.listTokens},
		{"DELETE /api/v1/tokens/{id}", admins, a.byHeader, a.revokeToken},
		{"POST /api/v1/tokens/{id}/renew", admins, a.byHeader, a.renewToken},
	}
}

// An optional is a string that may be left out, which an empty or null one is not. Those come from a caller's unset
// variable, and must not get a token for all screens, or for 30 days.
type optional struct {
	text  string
	given bool
}

func (o *optional) UnmarshalJSON(value []byte) error {
	o.given = true
	return json.Unmarshal(value, &o.text)
}

func (o optional) ttl(otherwise time.Duration) (time.Duration, error) {
	if !o.given {
		return otherwise, nil
	}
	ttl, err := config.ParseTTL(o.text)
	if err != nil {
		return 0, badRequest("ttl: %v", err)
	}
	return ttl, nil
}

func (o optional) checkScreen() error {
	if err := config.CheckScreenName(o.text); o.given && err != nil {
		return badRequest("screen: %v; for all screens, leave it out", err)
	}
	return nil
}

func (a *api) createToken(c *call) error {
	var body struct {
		Role        token.Role
		Name        string
		Screen, TTL optional
	}
	if err := c.read(&body); err != nil {
		return err
	}
	grant := token.Grant{Role: body.Role, Screen: body.Screen.text, Name: body.Name}
	if err := grant.Check(); err != nil {
		return badRequest("%v", err)
	}
	ttl, err := body.TTL.ttl(token.DefaultTTL)
	if err != nil {
		return err
	}
	if err := body.Screen.checkScreen(); err != nil {
		return err
	}
	if body.Screen.given {
		// A token that came after the screen's deletion would open the next of its name. So that has to wait.
		if err := a.findScreen(c, grant.Screen); err != nil {
			return err
		}
		leave, err := c.screen.Enter()
		if err != nil {
			return err
		}
		defer leave()
	}
	issued, err := a.Tokens.IssueListed(c.r.Context(), grant, ttl)
	if err != nil {
		return err
	}
	a.Log.Info("made a token", "id", issued.ID, "role", issued.Role, "screen", issued.Screen, "by", c.grant.ID)
	writeJSON(c.w, http.StatusCreated, a.describeIssued(issued))
	return nil
}

func (a *api) renewToken(c *call) error {
	var body struct{ TTL optional }
	if err := c.read(&body); err != nil {
		return err
	}
	ttl, err := body.TTL.ttl(0)
	if err != nil {
		return err
	}
	renewed, err := a.Tokens.Renew(c.r.Context(), c.r.PathValue("id"), ttl)
	return c.replyUnless(a.describeIssued(renewed), err)
}

func (a *api) describeIssued(t token.Credential) client.IssuedToken {
	told := client.IssuedToken{ID: t.ID, Token: t.Text, ExpiresAt: client.TimeOf(t.Expires)}
	if t.Role.OpensViewer() {
		told.URL = links.WithToken(a.Screens.BaseURL, t.Screen, t.Text)
	}
	return told
}

func (a *api) listTokens(c *call) error {
	// A filter that was overlooked could have a script void everybody's tokens.
	query, err := url.ParseQuery(c.r.URL.RawQuery)
	screen := optional{query.Get("screen"), query.Has("screen")}
	if query.Del("screen"); err != nil || len(query) > 0 {
		return badRequest("the only parameter of this route is screen=NAME")
	}
	if err := screen.checkScreen(); err != nil {
		return err
	}
	all, err := a.Tokens.List(screen.text)
	told := client.Tokens{Tokens: []client.Token{}}
	for _, t := range all {
		told.Tokens = append(told.Tokens, client.Token{
			ID: t.ID, Role: string(t.Role), Screen: t.Screen, Name: t.Name, VNC: t.VNC, CreatedAt: client.TimeOf(t.Created), ExpiresAt: client.TimeOf(t.Expires),
		})
	}
	return c.replyUnless(told, err)
}

func (a *api) revokeToken(c *call) error {
	id, err := a.Tokens.Revoke(c.r.Context(), c.r.PathValue("id"))
	if err == nil {
		a.Log.Info("voided a token", "id", id, "by", c.grant.ID)
	}
	return c.replyNothing(err)
}
