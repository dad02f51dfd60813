// Package web serves the built-in viewer: the wall of screens and a screen's page.
// The pages hold no secrets, so they need no token, and their links are all
// relative, so they work under a proxy's path prefix.
package web

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"time"

	"github.com/klauspost/compress/gzhttp"
	"github.com/zeebo/xxh3"
)

//go:embed pages static
var files embed.FS

type page struct {
	Root    string   // the way up from the page to the relay's root
	Modules []string // preloaded, which saves a round trip for each level of imports
}

func Handler() http.Handler {
	mux := http.NewServeMux()
	for _, name := range glob("static/*.*", "static/*/*.*") {
		mux.Handle("GET /"+name, serve(name, must(files.ReadFile(name))))
	}
	wall := page{Root: "./", Modules: glob("static/common/*.js", "static/wall/*.js")}
	screen := page{Root: "../../", Modules: glob("static/common/*.js", "static/link/*.js", "static/picture/*.js", "static/input/*.js", "static/ui/*.js")}
	mux.Handle("GET /{$}", render("wall.html", wall))
	mux.Handle("GET /screens/{name}/{$}", render("screen.html", screen))
	return gzhttp.GzipHandler(mux)
}

func render(name string, p page) http.Handler {
	var html bytes.Buffer
	pages := template.Must(template.ParseFS(files, "pages/*.html"))
	if err := pages.ExecuteTemplate(&html, name, p); err != nil {
		panic(err)
	}
	return serve(name, html.Bytes())
}

// serve has browsers revalidate each time, so that an upgraded relay never meets an old viewer.
func serve(name string, content []byte) http.Handler {
	etag := fmt.Sprintf(`"%016x"`, xxh3.Hash(content))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("ETag", etag)
		http.ServeContent(w, r, path.Base(name), time.Time{}, bytes.NewReader(content))
	})
}

func glob(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		names = append(names, must(fs.Glob(files, pattern))...)
	}
	return names
}

// must is for the embedded files, where an error is a fault of the build.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
