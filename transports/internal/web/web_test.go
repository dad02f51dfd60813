package web_test

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/transports/internal/web"
)

var (
	handler = http.StripPrefix("/prefix", web.Handler())
	pages   = []string{"/prefix/", "/prefix/screens/desk/", "/prefix/screens/desk/replay/"}
)

func get(path string, headers http.Header) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, path, nil)
	request.Header = headers
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, request)
	return response
}

// filesOf returns what a page makes a browser fetch.
func filesOf(page string) (paths []string) {
	for _, link := range regexp.MustCompile(` (?:src|href)="([^#":]+)"`).FindAllStringSubmatch(get(page, nil).Body.String(), -1) {
		paths = append(paths, (&url.URL{Path: page}).ResolveReference(&url.URL{Path: link[1]}).Path)
	}
	return paths
}

func TestOnlyAScreensScriptIsFetchedAndItIsKeptForGood(t *testing.T) {
	wall, screen := filesOf(pages[0]), filesOf(pages[1])
	if len(wall) != 0 || len(screen) != 1 || !strings.Contains(screen[0], web.Build) {
		t.Fatalf("the wall fetches %q, and a screen %q", wall, screen)
	}
	script := get(screen[0], nil)
	if h := script.Header(); script.Code != http.StatusOK || !strings.Contains(h.Get("Content-Type"), "javascript") || !strings.Contains(h.Get("Cache-Control"), "immutable") {
		t.Errorf("%s: status %d, %v", screen[0], script.Code, h)
	}
}

func TestThePlayerHasAScriptOfItsOwn(t *testing.T) {
	player := filesOf(pages[2])
	if len(player) != 1 || slices.Equal(player, filesOf(pages[1])) || get(player[0], nil).Code != http.StatusOK {
		t.Errorf("the player fetches %q", player)
	}
}

func TestAMissingSlashIsAddedUnderAPrefix(t *testing.T) {
	for _, page := range pages[1:] {
		asked := &url.URL{Path: strings.TrimSuffix(page, "/"), RawQuery: "wall"}
		to, err := asked.Parse(get(asked.String(), nil).Header().Get("Location"))
		if err != nil || to.String() != page+"?wall" {
			t.Errorf("%s leads to %s (%v)", asked, to, err)
		}
	}
}

func TestPagesAreRevalidated(t *testing.T) {
	for _, page := range pages {
		h := get(page, nil).Header()
		if again := get(page, http.Header{"If-None-Match": {h.Get("ETag")}}); h.Get("Cache-Control") != "no-cache" || again.Code != http.StatusNotModified {
			t.Errorf("%s has %v, and status %d when asked for again", page, h, again.Code)
		}
	}
}

func TestOnlyAScreenInAWindowOfItsOwnIsKept(t *testing.T) {
	for _, page := range pages {
		for _, place := range []string{"document", "iframe", "embed"} {
			h := get(page, http.Header{"Sec-Fetch-Dest": {place}}).Header()
			kept := h.Get("Cache-Control") != "no-cache"
			if kept != (page == pages[1] && place == "document") || kept && !slices.Contains(h["Vary"], "Sec-Fetch-Dest") {
				t.Errorf("%s as %s has %v", page, place, h)
			}
		}
	}
}

func TestPagesFitTCPsFirstWindow(t *testing.T) {
	const room = 12000 // ten packets of 1,400 bytes, less the headers and one that is partly empty
	for _, page := range pages {
		room := room
		if page == pages[0] {
			room += 400 // the wall has its script inside, and fills a little of that packet
		}
		if size := get(page, http.Header{"Accept-Encoding": {"gzip"}}).Body.Len(); size > room {
			t.Errorf("%s has %d bytes, and more than %d cost every first visit a round trip", page, size, room)
		}
	}
}

func TestOnlyThoseWhoAcceptGzipGetIt(t *testing.T) {
	plain := get(pages[1], nil)
	for accepted, want := range map[string]bool{"gzip, deflate, br": true, "br, GZIP;q=0.5": true, "gzip; q=0.0": false, "gzip;q=0": false, "br": false} {
		response := get(pages[1], http.Header{"Accept-Encoding": {accepted}})
		h, body := response.Header(), io.Reader(response.Body)
		if (h.Get("Content-Encoding") == "gzip") != want || (h.Get("ETag") != plain.Header().Get("ETag")) != want || !slices.Contains(h["Vary"], "Accept-Encoding") {
			t.Fatalf("%q gets %v", accepted, h)
		}
		if want {
			var err error
			body, err = gzip.NewReader(body)
			rig.Check(t, err)
		}
		if content, err := io.ReadAll(body); err != nil || string(content) != plain.Body.String() {
			t.Errorf("%q gets another page (%v)", accepted, err)
		}
	}
}

func TestNothingElseIsServed(t *testing.T) {
	for _, path := range []string{"/static/", "/static/screen.js", "/static/screen-0123456789abcdef.js", "/pages/wall.html", "/screens/desk/more"} {
		if code := get("/prefix"+path, nil).Code; code != http.StatusNotFound {
			t.Errorf("%s: status %d", path, code)
		}
	}
}
