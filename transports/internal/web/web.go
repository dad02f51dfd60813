// Package web serves the built-in viewer: the wall of screens, a screen's page and its player.
// The pages hold no secrets, so they need no token, and their links are all
// relative, so they work under a proxy's path prefix.
//
// Each request costs a round trip, so a page holds its style, its icon and the script that first calls
// the relay, and fits TCP's first window. The rest of a screen's script arrives while its WebSocket opens.
package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
)

//go:generate go run ./bundler

//go:embed pages bundle static/logo.svg
var files embed.FS

// Build tells this version of the viewer from every other.
var Build = fingerprint(read("*/*"))

type page struct {
	Root   string // the way up from the page to the relay's root
	Style  template.CSS
	Script template.JS
}

var (
	wall   = page{"./", template.CSS(read("bundle/wall.css")), template.JS(read("bundle/wall.js"))}
	screen = page{"../../", template.CSS(read("bundle/screen.css")), template.JS(read("bundle/early.js"))}
	replay = page{Root: "../../../", Style: template.CSS(read("bundle/replay.css"))}
)

func (page) Build() string { return Build }

func (page) Logo() template.URL {
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(read("static/logo.svg")))
}

func Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", newFile(wall.render("wall.html"), "text/html", revalidated))
	mux.Handle("GET /screens/{name}/{$}", keptUnlessFramed(newFile(screen.render("screen.html"), "text/html", revalidated)))
	mux.Handle("GET /screens/{name}/replay/{$}", newFile(replay.render("replay.html"), "text/html", revalidated))
	for _, page := range []string{"/screens/{name}", "/screens/{name}/replay"} {
		mux.HandleFunc("GET "+page, addSlash)
	}
	for _, script := range []string{"screen", "embed", "replay"} {
		mux.Handle("GET /static/"+script+"-"+Build+".js", newFile(read("bundle/"+script+".js"), "text/javascript", immutable))
	}
	for _, worker := range []string{"notifier.js", "ticker.js"} { // a browser knows a service worker by its address, so that must last
		mux.Handle("GET /static/"+worker, newFile(read("bundle/"+worker), "text/javascript", revalidated))
	}
	return mux
}

// addSlash redirects by a relative path, which holds under a proxy's prefix.
func addSlash(w http.ResponseWriter, r *http.Request) {
	query := url.URL{RawQuery: r.URL.RawQuery}
	w.Header().Set("Location", "./"+path.Base(r.URL.EscapedPath())+"/"+query.String())
	w.WriteHeader(http.StatusFound)
}

// keptUnlessFramed spares a later visit the page's two or three round trips. That is safe for a screen's page, which reloads
// if its first call fails, as that of another build does. A frame must get the current list of sites that may frame it, and
// so must whatever may be one: without TLS, browsers do not say.
func keptUnlessFramed(page file) http.HandlerFunc {
	keptPage := page
	keptPage.caching = kept
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Add("Vary", "Sec-Fetch-Dest")
		if r.Header.Get("Sec-Fetch-Dest") == "document" {
			keptPage.ServeHTTP(w, r)
		} else {
			page.ServeHTTP(w, r)
		}
	}
}

// Policy is a content security policy that allows what the pages need. Of inline code, it allows only theirs.
func Policy() string {
	return fmt.Sprintf("default-src 'none'; script-src 'self' %s; style-src %s; img-src 'self' blob: data:; connect-src 'self'; "+
		"worker-src 'self'; frame-src 'self'; font-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'",
		hashSources(wall.Script, screen.Script), hashSources(wall.Style, screen.Style, replay.Style))
}

func hashSources[T ~string](inline ...T) string {
	var sources []string
	for _, text := range inline {
		sum := sha256.Sum256([]byte(text))
		sources = append(sources, "'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"'")
	}
	return strings.Join(sources, " ")
}

func (p page) render(name string) []byte {
	var html bytes.Buffer
	pages := template.Must(template.ParseFS(files, "pages/*.html"))
	if err := pages.ExecuteTemplate(&html, name, p); err != nil {
		panic(err)
	}
	return html.Bytes()
}

// read joins the embedded files that match. It panics, since a missing one is a fault of the build.
func read(pattern string) (content []byte) {
	names, _ := fs.Glob(files, pattern)
	if names == nil {
		panic("the viewer has no " + pattern)
	}
	for _, name := range names {
		more, _ := files.ReadFile(name) // it was just listed
		content = append(content, more...)
	}
	return content
}
