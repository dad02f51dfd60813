package transports

import (
	"net/http"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports/internal/builtin"
	"github.com/screenrelay/screenrelay/transports/internal/web"
)

// Pages serves the built-in viewer's files: the wall at /, and a screen's page at /screens/NAME/.
// The pages call screenrelay's HTTP API beside them, and reach [WebRTC.ServeBuiltin] through it.
func Pages() http.Handler { return web.Handler() }

// PagesPolicy returns a content security policy under which [Pages] work. It leaves frame-ancestors to the caller.
func PagesPolicy() string { return web.Policy() }

// PagesBuild returns what a screen's page from [Pages] sends as its query's build. One that sends another must be reloaded.
func PagesBuild() string { return web.Build }

// DescribeLease returns a lease in the JSON that the built-in viewer and the HTTP API share.
func DescribeLease(lease relay.Lease) client.Lease { return builtin.DescribeLease(lease) }
