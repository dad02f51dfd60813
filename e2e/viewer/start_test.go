package viewer_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func proxyTo(t testing.TB, relay *rig.Relay) http.Handler {
	address, err := url.Parse(relay.URL)
	rig.Check(t, err)
	return httputil.NewSingleHostReverseProxy(address)
}

// behind puts a proxy before the relay, which passes on each request unless intercept answers it.
func (d *desk) behind(intercept func(w http.ResponseWriter, r *http.Request) (answered bool)) (base string) {
	relay := proxyTo(d.t, d.relay)
	return rig.StartSite(d.t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !intercept(w, r) {
			relay.ServeHTTP(w, r)
		}
	}))
}

func isScript(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/static/") }

// unheard keeps the page's messages from the relay, and notes when a heartbeat has followed the first pixels.
var unheard = running(`
	window.WebSocket = class extends WebSocket {
		constructor(...call) {
			super(...call);
			this.addEventListener("message", ({data}) => window.whole ||= new Uint8Array(data)[0] === 0x10 && new DataView(data).getInt32(18) >= 0);
		}
		send() {}
	}`)

// openWithLateScript returns a page that has been sent its picture, and gets its script only when told.
func (d *desk) openWithLateScript() (p *page, deliver func()) {
	due := make(chan struct{})
	base := d.behind(func(w http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/ticket") || strings.Contains(r.RequestURI, "eyJ") {
			select {
			case <-due:
			default:
				d.t.Errorf("the page asks for a ticket, or has its token in a URL: %s", r.URL.Path)
			}
		}
		if !isScript(r) {
			return false
		}
		script := httptest.NewRecorder()
		r.Header.Del("Accept-Encoding")
		proxyTo(d.t, d.relay).ServeHTTP(script, r)
		select {
		case <-due:
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = script.Body.WriteTo(w)
		case <-r.Context().Done():
		}
		return true
	})
	p = openPage(d.t, "about:blank", unheard, withoutWebRTC)
	p.run(`location.href = "` + d.link(base, "watch", "Wes") + `"`) // Navigate would wait for the script
	p.WaitFor("window.whole")
	return p, func() { close(due) }
}

func TestThePictureOvertakesTheScriptAndIsDatedWithoutAPulse(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.x.HideCursor()
	p, deliver := d.openWithLateScript()
	deliver()
	rig.WaitSamePicture(t, d.x.Screenshot, p.picture)
	// Without a pulse, the call's own length counts as age, which on a busy machine may be too much to be live.
	p.WaitFor(`app.dataset.freshness === "live" || age.textContent.includes("ago")`)
}

func TestAPictureThatWaitedForTheScriptIsNotLive(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.x.HideCursor()
	p, deliver := d.openWithLateScript()
	d.relay.Pause()
	defer d.relay.Resume()
	time.Sleep(2 * time.Second) // more than a live picture may lag
	p.noteVerdicts()
	deliver()
	rig.WaitSamePicture(t, d.x.Screenshot, p.picture)
	p.waitFreshness("link")
	if verdicts := p.verdicts(); slices.Contains(verdicts, "live") {
		t.Errorf("the old picture went %v", verdicts)
	}
}

func TestAScreensPageSaysWhyItsTokenIsRefused(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	expiring := d.relay.Token("watch", "--ttl", "1s")
	p := openPage(t, "about:blank")
	for _, c := range [][2]string{{"nonsense", "token"}, {"(no+subprotocol)", "token"}, {d.relay.Token("agent"), "role agent"}, {expiring, "expired"}} {
		p.Navigate("about:blank")
		p.Navigate(plain(d.relay.URL) + "/screens/desk/#token=" + c[0])
		p.waitText("#access-why", c[1])
	}
}

func TestAnOutdatedPageReloadsWithoutLoopingAndKeepsControl(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	var outdatedUntil, loads atomic.Int32 // the relay is of another build until the page has been loaded so often
	base := d.behind(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/screens/desk/" {
			loads.Add(1)
		} else if loads.Load() < outdatedUntil.Load() {
			r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "build=", "build=old", 1)
		}
		return false
	})
	p := openPage(t, d.link(base, "control", "Ada")).waitFreshness("live").takeOver()
	loads.Store(1) // the browser may have kept a page from an earlier test on the same port
	outdatedUntil.Store(2)
	d.relay.Restart()
	rig.Eventually(t, "a reload", func() bool { return loads.Load() == 2 })
	p.waitFreshness("live").waitText("#chip", "You are in control")
	outdatedUntil.Store(100)
	d.relay.Restart()
	p.waitText("#toasts", "another version of the relay")
	if loads.Load() != 3 || p.prompts.Load() != 0 {
		t.Errorf("the page was loaded %d times, and asked %d times before leaving", loads.Load(), p.prompts.Load())
	}
}

func TestASecondVisitAsksForNoPageUnlessItsCallFails(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	var loads atomic.Int32
	var loggedOut atomic.Bool
	base := d.behind(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasPrefix(r.URL.Path, "/api/") {
			loads.Add(1)
		}
		if !loggedOut.Load() {
			return false
		}
		_, _ = w.Write([]byte("<h1>The proxy asks you to log in</h1>"))
		return true
	})
	link := d.link(base, "watch", "Wes")
	openPage(t, link).waitFreshness("live")
	first := loads.Load()
	p := openPage(t, link).waitFreshness("live")
	if more := loads.Load() - first; more != 0 {
		t.Errorf("the second visit fetched %d files", more)
	}
	loggedOut.Store(true)
	p.Navigate("about:blank")
	p.run(`location.href = "` + link + `"`)
	p.waitText("h1", "log in")
}

func TestAPageWhoseScriptIsGoneReloads(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	var scripts atomic.Int32
	base := d.behind(func(_ http.ResponseWriter, r *http.Request) bool {
		if isScript(r) && scripts.Add(1) == 1 {
			r.URL.Path = "/static/screen-old.js"
		}
		return false
	})
	p := openPage(t, "about:blank")
	p.run(`location.href = "` + d.link(base, "watch", "Wes") + `"`)
	p.waitFreshness("live")
}
