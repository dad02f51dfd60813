package rig

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
)

// StartSite serves pages on loopback until the test ends, and returns their URL.
//
// A handler may wait for its request's context, which ends with the test. Dropping the connections would not do:
// a browser asks again on a new one, and the server would wait for that request for ever.
func StartSite(tb TB, pages http.Handler) string {
	ctx, cancel := context.WithCancel(context.Background())
	site := httptest.NewUnstartedServer(pages)
	site.Config.BaseContext = func(net.Listener) context.Context { return ctx }
	site.Start()
	tb.Cleanup(func() { cancel(); site.Close() })
	return site.URL
}
