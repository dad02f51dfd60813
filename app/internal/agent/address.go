package agent

import (
	"net/url"
	"regexp"
	"strings"
)

var (
	schemeStart = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*):`)
	hostAndPort = regexp.MustCompile(`^[^:/]+:\d+([/?#]|$)`)
)

// pageAddress completes an address as the address bar does, and refuses one that is not a page's. A bare host gets http,
// which Chromium itself tries as https first. The errors leave out the address, which may hold a secret.
func pageAddress(typed string) (string, error) {
	address := strings.TrimSpace(typed)
	if !schemeStart.MatchString(address) || hostAndPort.MatchString(address) {
		address = "http://" + strings.TrimPrefix(address, "//")
	}
	scheme, rest, _ := strings.Cut(address, ":")
	switch scheme = strings.ToLower(scheme); {
	case scheme == "data", strings.EqualFold(address, "about:blank"):
		return address, nil
	case scheme != "http" && scheme != "https":
		return "", badInput("open_url opens http, https and data addresses and about:blank, not the scheme %.20q", scheme)
	}
	// Only the host is checked, since browsers take paths that Go does not.
	host := strings.TrimPrefix(rest, "//")
	if parsed, err := url.Parse("//" + host[:strings.IndexAny(host+"/", `/\?#`)]); err != nil || parsed.Hostname() == "" {
		return "", badInput("url must be an address, such as https://example.com/ or localhost:3000; to search, open a search engine's")
	}
	return address, nil
}
