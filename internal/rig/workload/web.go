package workload

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// lookout ends every page, and draws nothing. It stands in for a bot's eyes: it reports what the tab in front offers.
const lookout = `<script>
const spot = (element) => {
  const box = element.getClientRects()[0];
  if (!box) return null;
  const x = box.x + box.width / 2, y = box.y + box.height / 2;
  if (y < 0 || y > innerHeight - 30 || !element.contains(document.elementFromPoint(x, y))) return null;
  return [Math.round(x), Math.round(y + outerHeight - innerHeight)];
};
let last;
setInterval(() => {
  const state = [document.hidden, scrollY, document.body.scrollHeight].join();
  if (state === last) return;
  last = state;
  if (document.hidden) return;
  fetch("/sight", { method: "POST", body: JSON.stringify({
    path: location.pathname,
    links: [...document.links].filter((a) => a.origin === origin).map((a) => ({ path: a.pathname, at: spot(a) })).filter((a) => a.at),
    search: [...document.querySelectorAll("input[name=q]")].map(spot).find(Boolean),
    atEnd: scrollY + innerHeight > document.documentElement.scrollHeight - 50,
  }) });
}, 250);
for (const event of ["pageshow", "visibilitychange"]) addEventListener(event, () => { last = ""; });
</script>`

// A sight is a report of the lookout. Its places are the screen's.
type sight struct {
	Path  string
	Links []struct {
		Path string
		At   []float64
	}
	Search []float64
	AtEnd  bool
}

const (
	shopPath     = "/shop/"
	photosOnPage = 24
)

// A web serves Python's manual, and a shop with no last page.
type web struct {
	url    string
	manual []string // the paths of its pages
	photos []string
	seen   atomic.Pointer[sight]
}

func startWeb(tb rig.TB, withShop bool) *web {
	tb.Helper()
	w, files := &web{}, os.DirFS(manual)
	rig.Check(tb, fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		// The indexes and the changelog are lists of megabytes, which nobody reads.
		if path.Ext(name) == ".html" && strings.Contains(name, "/") && !strings.Contains(name, "changelog") {
			w.manual = append(w.manual, "/"+name)
		}
		return err
	}))
	routes := http.NewServeMux()
	routes.HandleFunc("GET /", func(out http.ResponseWriter, r *http.Request) {
		if page, err := fs.ReadFile(files, r.URL.Path[1:]); err == nil && path.Ext(r.URL.Path) == ".html" {
			_, _ = out.Write(append(page, lookout...))
			return
		}
		http.FileServerFS(files).ServeHTTP(out, r)
	})
	routes.HandleFunc("POST /sight", func(_ http.ResponseWriter, r *http.Request) {
		var s sight
		if json.NewDecoder(r.Body).Decode(&s) == nil {
			w.seen.Store(&s)
		}
	})
	if withShop {
		w.photos = shopPhotoPaths(tb)
		routes.HandleFunc("GET "+shopPath+"{page}", w.serveShop)
		for n, photo := range w.photos {
			routes.HandleFunc(fmt.Sprint("GET /photos/", n), func(out http.ResponseWriter, r *http.Request) { http.ServeFile(out, r, photo) })
		}
	}
	w.url = rig.StartSite(tb, routes)
	return w
}

// serveShop crops each photo anew for each page, so that no two pages share pixels, though there are only 60 photos.
func (w *web) serveShop(out http.ResponseWriter, r *http.Request) {
	page, _ := strconv.ParseUint(r.PathValue("page"), 10, 32)
	random := rand.New(rand.NewPCG(page, 0))
	margin := func() float64 { return 12 * random.Float64() }
	fmt.Fprintf(out, shopHead, fmt.Sprint("page ", page))
	for _, photo := range random.Perm(len(w.photos))[:photosOnPage] {
		n := random.IntN(100_000)
		fmt.Fprintf(out, `<div><a href="%d"><img src="/photos/%d" style="object-view-box: inset(%.2f%% %.2f%% %.2f%% %.2f%%)"></a>%s</div>`,
			n, photo, margin(), margin(), margin(), margin(), priceTag(n, w.photos[photo]))
	}
	fmt.Fprint(out, "</main>"+lookout)
}
