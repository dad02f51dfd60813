package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"syscall"
	"time"

	"github.com/screenrelay/screenrelay/internal/statedir"
	"github.com/screenrelay/screenrelay/internal/token"
	"github.com/screenrelay/screenrelay/internal/unixsock"
)

const clientTimeout = 30 * time.Second

// NoRelayError says that a Client found nobody to call.
type NoRelayError struct{ Dir statedir.Dir }

func (e NoRelayError) Error() string {
	return fmt.Sprintf("no relay is serving from %s; start `screenrelay serve`, or name its --state-dir", e.Dir)
}

// Client calls the relay that is serving from a state directory, through its
// socket there, with tokens that it makes from Grant.
type Client struct {
	Dir     statedir.Dir
	Grant   token.Grant
	Timeout time.Duration // of a Call; 30 s unless set
}

// Call sends body as JSON and decodes the answer. A refusal is a Problem.
func (c Client) Call(ctx context.Context, method, path string, body, answer any) error {
	payload, err := json.Marshal(body)
	if err != nil {
		return err
	}
	response, err := c.Open(ctx, method, path, payload, cmp.Or(c.Timeout, clientTimeout))
	if err != nil {
		return err
	}
	defer response.Close()
	return json.NewDecoder(response).Decode(answer)
}

// Open sends a request and returns the answer's body, which can be read for as long as the timeout. A refusal is a Problem.
func (c Client) Open(ctx context.Context, method, path string, payload []byte, timeout time.Duration) (io.ReadCloser, error) {
	c.Grant.Expires = time.Now().Add(timeout)
	request, err := c.request(ctx, method, path, payload)
	if err != nil {
		return nil, err
	}
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) { return unixsock.Dial(ctx, c.Dir.APISocket()) }
	client := http.Client{Timeout: timeout, Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
	response, err := client.Do(request)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) {
		return nil, NoRelayError{c.Dir}
	}
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	problem := refuse(response.StatusCode, "", "the relay answered %s", response.Status)
	_ = json.NewDecoder(response.Body).Decode(&problem) // else the status must do
	return nil, problem
}

func (c Client) request(ctx context.Context, method, path string, payload []byte) (*http.Request, error) {
	authority, err := token.NewAuthority(c.Dir)
	if err != nil {
		return nil, err
	}
	text, err := authority.Issue(c.Grant)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://localhost"+path, bytes.NewReader(payload))
	if err == nil {
		request.Header.Set("Authorization", "Bearer "+text)
	}
	return request, err
}
