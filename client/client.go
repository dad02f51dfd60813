// Package client declares the JSON of screenrelay's HTTP API, and calls it. docs/api.md describes the routes.
// The OpenAPI document describes the same types in app/internal/server/api/openapi/schemas.yaml, and a test holds the two equal.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Client calls one relay with one token.
type Client struct {
	URL   string // such as http://127.0.0.1:6080
	Token string
	HTTP  *http.Client // http.DefaultClient if nil
}

// An Error is the relay's refusal of a call.
type Error struct {
	Status  int    `json:"-"`
	Code    string `json:"code"`
	Message string `json:"message"` // names the cause and the remedy

	RetryAfter time.Duration `json:"-"` // when to try again, if the relay says
}

func (e Error) Error() string { return e.Message }

// Open sends a request, with body as JSON unless that is nil, and returns the body of the answer. A refusal is an [Error].
func (c Client) Open(ctx context.Context, method, path string, body any) (io.ReadCloser, error) {
	return c.open(ctx, method, path, body, nil)
}

func (c Client) open(ctx context.Context, method, path string, body any, header http.Header) (io.ReadCloser, error) {
	var payload bytes.Buffer
	all := http.Header{}
	if maps.Copy(all, header); body != nil {
		if err := json.NewEncoder(&payload).Encode(body); err != nil {
			return nil, err
		}
		all.Set("Content-Type", "application/json")
	}
	return bodyOf(c.send(ctx, method, path, &payload, all))
}

func (c Client) send(ctx context.Context, method, path string, body io.Reader, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.urlOf(path), body)
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, header)
	request.Header.Set("Authorization", "Bearer "+c.Token)
	response, err := cmp.Or(c.HTTP, http.DefaultClient).Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // the caller knows the URL, and may show the error to people who should not
	}
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 == 2 {
		return response, nil
	}
	defer response.Body.Close()
	refusal := Error{Status: response.StatusCode, Message: "the relay answered " + response.Status}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		refusal.RetryAfter = time.Duration(seconds) * time.Second
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, maxText)).Decode(&refusal) // a proxy's error page is not JSON
	return nil, refusal
}

func (c Client) urlOf(path string) string { return strings.TrimSuffix(c.URL, "/") + path }

// withQuery takes names and values in turn, and leaves out the empty values.
func withQuery(path string, parameters ...string) string {
	query := url.Values{}
	for pair := range slices.Chunk(parameters, 2) {
		if pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// unlessZero writes a value for withQuery.
func unlessZero[T bool | int | uint64 | float64](value T) string {
	if value == *new(T) {
		return ""
	}
	return fmt.Sprint(value)
}

func bodyOf(response *http.Response, refusal error) (io.ReadCloser, error) {
	if refusal != nil {
		return nil, refusal
	}
	return response.Body, nil
}

// whole is for a route that answers bytes.
func whole(stream io.ReadCloser, refusal error) ([]byte, error) {
	if refusal != nil {
		return nil, refusal
	}
	defer stream.Close()
	return io.ReadAll(stream)
}

// maxText bounds what is read of a refusal or of one event.
const maxText = 1 << 20

// call is Open for a route that answers JSON.
func call[T any](ctx context.Context, c Client, method, path string, body any) (T, error) {
	return decoded[T](c.Open(ctx, method, path, body))
}

func decoded[T any](stream io.ReadCloser, refusal error) (answer T, err error) {
	if refusal != nil {
		return answer, refusal
	}
	defer stream.Close()
	err = json.NewDecoder(stream).Decode(&answer)
	return answer, err
}

// discarded is for a route that answers nothing.
func discarded(stream io.ReadCloser, refusal error) error {
	if refusal != nil {
		return refusal
	}
	return stream.Close()
}

// Screens returns the state of each screen that the token is for.
func (c Client) Screens(ctx context.Context) ([]State, error) {
	return call[[]State](ctx, c, http.MethodGet, "/api/v1/screens", nil)
}

// Screen returns the routes of one screen. It makes no request.
func (c Client) Screen(name string) Screen {
	return Screen{client: c, path: "/api/v1/screens/" + url.PathEscape(name)}
}
