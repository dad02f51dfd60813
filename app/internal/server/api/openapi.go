package api

import (
	"net/http"
	"net/url"
	"sync"

	"github.com/screenrelay/screenrelay/app/internal/server/api/openapi"
)

// document is put together when it is first asked for, so that the relay starts no later.
var document = sync.OnceValues(func() ([]byte, error) {
	routeOf := routeFinder(new(api).routes())
	return openapi.Document(func(method, path string) (roles []string) {
		for _, role := range routeOf(method, path).roles {
			roles = append(roles, string(role))
		}
		return roles
	})
})

// routeFinder returns a function that gives the route which serves a path, or else the zero route.
func routeFinder(routes []route) func(method, path string) route {
	mux, byPattern := http.NewServeMux(), map[string]route{}
	for _, r := range routes {
		mux.Handle(r.pattern, http.NotFoundHandler())
		byPattern[r.pattern] = r
	}
	return func(method, path string) route {
		_, pattern := mux.Handler(&http.Request{Method: method, URL: &url.URL{Path: path}})
		return byPattern[pattern]
	}
}

func serveDocument(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		wrongMethod(http.MethodGet)(w, r)
		return
	}
	text, err := document()
	if err != nil {
		writeRefusal(w, problemFor(err))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(text) // fails only if the client has gone
}
