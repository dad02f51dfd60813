package client

import (
	"context"
	"net/http"
)

// Extend names the viewer that goes on under the client's token.
type Extend struct {
	Viewer string  `json:"viewer"`
	Epoch  *uint64 `json:"epoch,omitempty"` // of a takeover that passes to it; refused once control has changed hands
}

// An Extension says who a viewer now is, and for how long.
type Extension struct {
	Role       string  `json:"role"`
	ViewerHash string  `json:"viewer_hash"`
	ExpiresAt  Time    `json:"expires_at"`
	ExpiresIn  float64 `json:"expires_in"` // seconds
}

// Extend makes a viewer's open connections last as long as the client's token, which is a renewal of theirs.
func (s Screen) Extend(ctx context.Context, request Extend) (Extension, error) {
	return call[Extension](ctx, s.client, http.MethodPost, s.route("/extend"), request)
}
