// Package links makes the addresses that people open.
package links

import (
	"net/netip"
	"net/url"
	"strings"

	"github.com/screenrelay/screenrelay/client"
)

// Page opens a screen, or the wall if screen is empty.
func Page(baseURL, screen string) string {
	if screen != "" {
		baseURL += "/screens/" + screen
	}
	return baseURL + "/"
}

// WithToken is Page with a token. That is in the fragment, which browsers send to no server.
func WithToken(baseURL, screen, token string) string {
	return Page(baseURL, screen) + "#token=" + token
}

// Replay opens the player at a moment, given the screen's Page. It has no token, since whoever runs the bot may be sent it.
func Replay(page string, at client.Time) string {
	return page + "replay/#at=" + at.String()
}

// Local reports whether a link leads to the device that opens it, and so works only on the relay's machine.
func Local(link string) bool {
	parsed, err := url.Parse(link)
	if err != nil {
		return false
	}
	host := strings.ToLower(parsed.Hostname())
	ip, _ := netip.ParseAddr(host) // a name gives the zero address, which is neither
	return ip.IsLoopback() || ip.IsUnspecified() || host == "localhost" || strings.HasSuffix(host, ".localhost")
}
