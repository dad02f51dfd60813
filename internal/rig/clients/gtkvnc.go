package clients

import (
	_ "embed"
	"image"

	"github.com/screenrelay/screenrelay/internal/rig"
)

//go:embed testdata/gtkvnc.py
var gtkVNCSource string

// GtkVNC is gtk-vnc's widget in a window. Its own viewer, gvncviewer, leaves the clipboard and the bell unconnected.
type GtkVNC struct {
	*puppet
	*window
}

// StartGtkVNC connects one. It allows JPEG, as gvncviewer does.
func StartGtkVNC(tb rig.TB, server Server) *GtkVNC {
	tb.Helper()
	display := rig.StartXvfb(tb, image.Pt(1600, 1000))
	host, port := server.hostAndPort(tb)
	// Only Debian's own Python finds Debian's modules.
	cmd := display.Command("/usr/bin/python3", "-c", gtkVNCSource, host, port, server.Password)
	cmd.Env = append(cmd.Env, "NO_AT_BRIDGE=1", "GDK_GL=disable")
	p := startPuppet(tb, cmd)
	return &GtkVNC{p, focusedWindow(display, display.WaitWindow("^gtk-vnc$"))}
}
