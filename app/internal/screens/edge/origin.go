// Package edge follows a screen of another relay, its origin. The picture and its age come over RFB;
// who holds control, and why the picture is not live, come from the origin's events.
package edge

import (
	"crypto/rand"
	"errors"
	"net/url"
	"regexp"
	"strings"

	"github.com/screenrelay/screenrelay/client"
)

var rfbRoute = regexp.MustCompile(`^(.*)/api/v1/screens/([^/]+)/rfb$`)

// Origin is one screen of another relay.
type Origin struct {
	// Source is where to dial its picture.
	Source string

	screen client.Screen
}

// Find returns the origin that a source names, or nil if the source is not a relay's RFB route.
// Its errors never repeat the source, which holds a token.
func Find(source string) (*Origin, error) {
	address, err := url.Parse(source)
	var route []string                                                     // the whole path, a proxy's prefix, and the screen
	if err == nil && (address.Scheme == "ws" || address.Scheme == "wss") { // an exec: source need not be a URL
		route = rfbRoute.FindStringSubmatch(address.Path)
	}
	if route == nil {
		return nil, nil
	}
	query := address.Query()
	token := strings.TrimSpace(query.Get("token"))
	switch {
	case token == "":
		return nil, errors.New("the source is another relay, so it must end in ?token= and a watch token of that relay's")
	case query.Has("takeover"):
		return nil, errors.New("the source is another relay, whose screen can only be watched from here; remove takeover from its URL")
	case address.User != nil:
		return nil, errors.New("the source is another relay, whose token needs the Authorization header; remove user:password@ from its URL")
	}
	// Sharing an identity with a person who bears the same token would show their private takeover to everyone here.
	query.Set("viewer", rand.Text())
	address.RawQuery = query.Encode()
	base := url.URL{Scheme: strings.Replace(address.Scheme, "ws", "http", 1), Host: address.Host, Path: route[1]}
	return &Origin{Source: address.String(), screen: client.Client{URL: base.String(), Token: token}.Screen(route[2])}, nil
}
