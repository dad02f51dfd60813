package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/screenrelay/screenrelay/client"
)

// Remote is the Endpoint of a relay.
type Remote struct {
	Relay string // its address, for messages
	Token string
	// URL is asked at each call, since the relay may start at any time.
	URL func(context.Context) (string, error)
}

var errCutOff = errors.New("the answer broke off")

// A link carries a bridge's requests under its token and its session.
type link struct {
	Remote
	session atomic.Pointer[string] // the first id that the relay gave, which outlasts its restarts
}

// RoundTrip turns a refusal into an error, since the SDK would drop its body. So no redirect is followed either.
func (l *link) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+l.Token)
	request.Header.Set("Mcp-Protocol-Version", lastWithSessions)
	if id := l.session.Load(); id != nil {
		request.Header.Set(sessionHeader, *id)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		defer response.Body.Close()
		refusal := client.Error{Status: response.StatusCode, Message: "the answer was " + response.Status}
		_ = json.NewDecoder(io.LimitReader(response.Body, 64<<10)).Decode(&refusal) // a proxy's error page is not JSON
		return nil, refusal
	}
	if id := response.Header.Get(sessionHeader); id != "" {
		l.session.CompareAndSwap(nil, &id)
		response.Header.Del(sessionHeader) // or the SDK would end the session with its connection
	}
	return response, nil
}

// explain words a failure for the model, which can only call again or tell the user.
func (l *link) explain(err error) error {
	refusal, _ := errors.AsType[client.Error](err)
	switch {
	case err == nil:
		return nil
	case refusal.Code != "" && (refusal.Status == http.StatusUnauthorized || refusal.Code == "forbidden"):
		return refuse(refusal.Code, "%v. Have the user make one with `screenrelay token --role agent` on the relay's machine, "+
			"put it in SCREENRELAY_TOKEN, and restart this server", refusal)
	case refusal.Code != "":
		return refusal
	case refusal.Status == http.StatusRequestEntityTooLarge:
		return refuse("too_large", "a proxy before the relay refused the call for its size; have the user raise its limit to %s", sizeText(MaxMessage))
	case errors.Is(err, errCutOff):
		return refuse("no_relay", "the link to the relay at %s broke in mid-call, so an action may be partly done; capture the screen", l.Relay)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return refuse("no_relay", "no relay answered at %s: %v. Call again, or have the user check that it runs and that --url is right; "+
		"an action may be partly done, so capture first", l.Relay, err)
}
