// Package client declares the JSON of screenrelay's HTTP API, and calls it. docs/api.md describes the routes.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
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
}

func (e Error) Error() string { return e.Message }

// Open sends a request, with body as JSON unless that is nil, and returns the body of the answer. A refusal is an [Error].
func (c Client) Open(ctx context.Context, method, path string, body any) (io.ReadCloser, error) {
	return c.open(ctx, method, path, body, nil)
}

func (c Client) open(ctx context.Context, method, path string, body any, header http.Header) (io.ReadCloser, error) {
	var payload bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&payload).Encode(body); err != nil {
			return nil, err
		}
	}
	return c.send(ctx, method, path, &payload, header)
}

func (c Client) send(ctx context.Context, method, path string, body io.Reader, header http.Header) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+path, body)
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
		return response.Body, nil
	}
	defer response.Body.Close()
	refusal := Error{Status: response.StatusCode, Message: "the relay answered " + response.Status}
	_ = json.NewDecoder(io.LimitReader(response.Body, maxText)).Decode(&refusal) // a proxy's error page is not JSON
	return nil, refusal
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
	return Screen{c, "/api/v1/screens/" + url.PathEscape(name)}
}
