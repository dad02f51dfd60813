package client

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"time"
)

// Identity is what a token says.
type Identity struct {
	ID         string    `json:"id"` // by which the token is voided and renewed
	Instance   string    `json:"instance"`
	Role       string    `json:"role"`
	Name       string    `json:"name"`
	Screen     string    `json:"screen"` // empty if it is for all
	ViewerHash string    `json:"viewer_hash"`
	ExpiresAt  time.Time `json:"expires_at"`
}

// Health is the answer of a relay that works.
type Health struct {
	Status string `json:"status"` // ok
}

// Me returns what the client's token says.
func (c Client) Me(ctx context.Context) (Identity, error) {
	return call[Identity](ctx, c, http.MethodGet, "/api/v1/me", nil)
}

// Health needs no token. A relay that cannot work refuses it.
func (c Client) Health(ctx context.Context) (Health, error) {
	return call[Health](ctx, c, http.MethodGet, "/healthz", nil)
}

// OpenAPI returns the relay's OpenAPI document, as JSON. It needs no token.
func (c Client) OpenAPI(ctx context.Context) ([]byte, error) {
	return whole(c.Open(ctx, http.MethodGet, "/api/v1/openapi.json", nil))
}

// Metrics returns the metrics in Prometheus' text format.
func (c Client) Metrics(ctx context.Context) ([]byte, error) {
	return whole(c.Open(ctx, http.MethodGet, "/metrics", nil))
}

// Pprof returns one of Go's profiles, such as heap, from a relay that runs with --pprof. Given "", it returns a page that lists them.
// Unless 0, seconds is how long to measure.
func (c Client) Pprof(ctx context.Context, profile string, seconds int) (io.ReadCloser, error) {
	return c.Open(ctx, http.MethodGet, withQuery("/debug/pprof/"+url.PathEscape(profile), "seconds", unlessZero(seconds)), nil)
}
