package client

import (
	"context"
	"net/http"
	"net/url"
)

// NewToken asks for a token.
type NewToken struct {
	Role   string `json:"role"`
	Screen string `json:"screen,omitempty"` // which must exist; if empty, the token is for all screens
	Name   string `json:"name,omitempty"`
	TTL    string `json:"ttl,omitempty"` // such as 15m; 30d if empty
}

// Renewal asks for another token with the ID of an earlier one.
type Renewal struct {
	TTL string `json:"ttl,omitempty"` // from now; if empty, the one that the token was made with
}

// An IssuedToken is a new token, which the relay never shows again.
type IssuedToken struct {
	ID        string `json:"id"`
	Token     string `json:"token"`
	URL       string `json:"url"` // of the viewer, with the token; empty unless the role is watch or control
	ExpiresAt Time   `json:"expires_at"`
}

// A Token describes a token or a VNC password, without its secret.
type Token struct {
	ID        string `json:"id"`
	Role      string `json:"role"`
	Screen    string `json:"screen"` // empty for all screens
	Name      string `json:"name"`
	VNC       bool   `json:"vnc"`
	CreatedAt Time   `json:"created_at"`
	ExpiresAt Time   `json:"expires_at"` // of the renewal that lasts longest
}

// Tokens lists those in force, oldest first.
type Tokens struct {
	Tokens []Token `json:"tokens"`
}

const tokensPath = "/api/v1/tokens"

// CreateToken makes a token.
func (c Client) CreateToken(ctx context.Context, request NewToken) (IssuedToken, error) {
	return call[IssuedToken](ctx, c, http.MethodPost, tokensPath, request)
}

// Tokens returns the tokens and VNC passwords that are limited to a screen or, if screen is empty, all of them.
func (c Client) Tokens(ctx context.Context, screen string) ([]Token, error) {
	all, err := call[Tokens](ctx, c, http.MethodGet, withQuery(tokensPath, "screen", screen), nil)
	return all.Tokens, err
}

// RenewToken returns another token with the same ID, whose viewers are the same viewers. The earlier one stays good until it expires.
func (c Client) RenewToken(ctx context.Context, id string, request Renewal) (IssuedToken, error) {
	return call[IssuedToken](ctx, c, http.MethodPost, tokensPath+"/"+url.PathEscape(id)+"/renew", request)
}

// RevokeToken voids a token and its renewals, and ends their connections. It hands nothing back.
func (c Client) RevokeToken(ctx context.Context, id string) error {
	return discarded(c.Open(ctx, http.MethodDelete, tokensPath+"/"+url.PathEscape(id), nil))
}
