package browser

import (
	_ "embed"
	"image"
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	"github.com/screenrelay/screenrelay/internal/rig"
)

//go:embed novnc.html
var noVNCPage []byte

// NoVNCSite serves a page that runs stock noVNC.
type NoVNCSite struct {
	// Origin is what a relay must allow for the page to connect.
	Origin string
}

// ServeNoVNC serves noVNC from node_modules, on loopback.
func ServeNoVNC(tb rig.TB) NoVNCSite {
	tb.Helper()
	library := filepath.Join(rig.Root(tb), "node_modules", "@novnc", "novnc")
	if _, err := os.Stat(library); err != nil {
		tb.Fatalf("%v (`make deps` installs noVNC)", err)
	}
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(library)))
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(noVNCPage) })
	return NoVNCSite{Origin: rig.StartSite(tb, mux)}
}

// NoVNC is a tab that runs noVNC. Scripts find its RFB object as `rfb`.
type NoVNC struct{ *Tab }

// Connect loads noVNC in the tab, and waits until it has shaken hands with the server at a ws:// URL.
func (s NoVNCSite) Connect(tab *Tab, server string) NoVNC {
	tab.tb.Helper()
	tab.Navigate(s.Origin + "/?server=" + url.QueryEscape(server))
	tab.WaitFor("window.connected !== undefined")
	viewer := NoVNC{tab}
	if !viewer.Connected() {
		tab.tb.Fatalf("noVNC could not connect to %s", server)
	}
	return viewer
}

// Connected reports whether noVNC still has its connection. It never makes a second one.
func (v NoVNC) Connected() bool {
	v.tb.Helper()
	return Eval[bool](v.Tab, "connected")
}

// Picture returns what noVNC shows.
func (v NoVNC) Picture() *image.RGBA {
	v.tb.Helper()
	return v.Canvas("#screen canvas")
}
