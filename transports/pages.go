package transports

import (
	"net/http"

	"github.com/screenrelay/screenrelay/transports/internal/web"
)

// Pages serves the built-in viewer's files: the wall at /, and a screen's page at /screens/NAME/.
// The pages call screenrelay's HTTP API beside them, and reach [WebRTC.ServeBuiltin] through it.
func Pages() http.Handler { return web.Handler() }
