package browser

import (
	"net/http"
	"path/filepath"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// ViewerSource serves the built-in viewer's single modules under /static/. A relay has only their bundle.
func ViewerSource(tb rig.TB) http.Handler {
	tb.Helper()
	return http.FileServer(http.Dir(filepath.Join(rig.Root(tb), "transports/internal/web")))
}
