package mcpserver

import "net/http"

// userAgent tells the tools' calls of the API from a program's own, for the journal. It grants nothing.
const userAgent = "screenrelay-mcp"

// Marked returns a transport for the tools, whose calls Made recognises.
func Marked(transport http.RoundTripper) http.RoundTripper { return marking{transport} }

// Made reports whether a tool made a request.
func Made(request *http.Request) bool { return request.UserAgent() == userAgent }

type marking struct{ next http.RoundTripper }

func (m marking) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", userAgent)
	return m.next.RoundTrip(request)
}
