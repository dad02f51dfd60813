package client

import (
	"context"
	"net/http"
	"net/url"
)

// NewScreen asks for a screen. What it leaves out comes from the template.
type NewScreen struct {
	Name     string `json:"name,omitempty"`
	Template string `json:"template,omitempty"`
	Geometry string `json:"geometry,omitempty"` // such as 1280x800
	TTL      string `json:"ttl,omitempty"`      // such as 15m
	Profile  string `json:"profile,omitempty"`  // a saved one, which is made if it is new
	Browser  *bool  `json:"browser,omitempty"`  // the answer waits until the browser is ready
	Record   *bool  `json:"record,omitempty"`

	// IdempotencyKey makes the call safe to repeat: while the screen exists, the same key answers with it again.
	IdempotencyKey string `json:"-"`
}

// Creation is the part of a state that only a created screen has.
type Creation struct {
	Template  string `json:"template,omitempty"`
	Profile   string `json:"profile,omitempty"`
	CreatedAt Time   `json:"created_at,omitzero"`
	ExpiresAt Time   `json:"expires_at,omitzero"` // zero without a ttl
}

// Deletion says whether a screen is deleted even while a human holds control.
type Deletion struct {
	Force bool `json:"force,omitempty"`
}

// A Profile is a saved browser profile.
type Profile struct {
	Name      string `json:"name"`
	Screen    string `json:"screen,omitempty"` // that uses it now
	CreatedAt Time   `json:"created_at"`
	UsedAt    Time   `json:"used_at"` // when a screen was last created with it
}

// Profiles lists the saved profiles, by name.
type Profiles struct {
	Profiles []Profile `json:"profiles"`
}

// CreateScreen returns once the new screen's picture is live.
func (c Client) CreateScreen(ctx context.Context, request NewScreen) (State, error) {
	header := http.Header{}
	if request.IdempotencyKey != "" {
		header.Set("Idempotency-Key", request.IdempotencyKey)
	}
	return decoded[State](c.open(ctx, http.MethodPost, "/api/v1/screens", request, header))
}

// Delete ends a created screen, erases its files and voids its tokens.
func (s Screen) Delete(ctx context.Context, request Deletion) error {
	return discarded(s.client.Open(ctx, http.MethodDelete, s.path, request))
}

// Profiles returns the saved profiles.
func (c Client) Profiles(ctx context.Context) ([]Profile, error) {
	all, err := call[Profiles](ctx, c, http.MethodGet, "/api/v1/profiles", nil)
	return all.Profiles, err
}

// DeleteProfile erases a saved profile that no screen uses.
func (c Client) DeleteProfile(ctx context.Context, name string) error {
	return discarded(c.Open(ctx, http.MethodDelete, "/api/v1/profiles/"+url.PathEscape(name), nil))
}
