package web_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/transports/internal/web"
)

func get(handler http.Handler, path, etag string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, path, nil)
	request.Header.Set("If-None-Match", etag)
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, request)
	return response
}

func TestPagesLinkToTheirFilesUnderAPrefix(t *testing.T) {
	handler := http.StripPrefix("/prefix", web.Handler())
	for _, page := range []string{"/prefix/", "/prefix/screens/desk/"} {
		links := regexp.MustCompile(`(?:src|href)="([^#"]+)"`).FindAllStringSubmatch(get(handler, page, "").Body.String(), -1)
		if len(links) < 5 {
			t.Fatalf("%s links to %d files", page, len(links))
		}
		for _, link := range links {
			file := (&url.URL{Path: page}).ResolveReference(&url.URL{Path: link[1]}).Path
			response := get(handler, file, "")
			if response.Code != http.StatusOK {
				t.Errorf("%s links to %s: status %d", page, file, response.Code)
			}
			if kind := response.Header().Get("Content-Type"); strings.HasSuffix(file, ".js") && !strings.Contains(kind, "javascript") {
				t.Errorf("%s is served as %q", file, kind)
			}
			if code := get(handler, file, response.Header().Get("ETag")).Code; code != http.StatusNotModified {
				t.Errorf("%s, asked for again: status %d", file, code)
			}
		}
	}
}

func TestNothingElseIsServed(t *testing.T) {
	handler := web.Handler()
	for _, path := range []string{"/static/", "/static/missing.js", "/pages/wall.html", "/screens/desk/more"} {
		if code := get(handler, path, "").Code; code != http.StatusNotFound {
			t.Errorf("%s: status %d", path, code)
		}
	}
}
