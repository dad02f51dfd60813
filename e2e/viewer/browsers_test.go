package viewer_test

import (
	"bytes"
	"fmt"
	"image"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

// lanHost is an address in a test's own network. A page from it is no secure context.
const lanHost = "10.0.0.1"

// informer reports a page's script errors and breaches of its policy.
const informer = `
	const inform = (fault) => navigator.sendBeacon("/fault", location.href + ": " + fault);
	addEventListener("error", (event) => inform(event.message ?? "cannot load " + event.target.src), true);
	addEventListener("unhandledrejection", (event) => inform(event.reason));
	addEventListener("securitypolicyviolation", (event) => inform(event.violatedDirective + " forbids " + event.blockedURI));`

// informedOn serves the relay's pages with the informer as their first script, and fails the test on its word.
// WebKit's WebDriver has no way to hear of a fault, or to run a script that early.
func informedOn(t *testing.T, network *rig.Network, relay *rig.Relay) (port int) {
	target, err := url.Parse(relay.URL)
	rig.Check(t, err)
	mux := http.NewServeMux()
	mux.HandleFunc("/informer.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprint(w, informer)
	})
	mux.HandleFunc("/fault", func(_ http.ResponseWriter, r *http.Request) {
		fault, _ := io.ReadAll(r.Body)
		t.Errorf("a page reported: %s", fault)
	})
	mux.Handle("/", &httputil.ReverseProxy{
		Transport: &http.Transport{DialContext: network.Dial},
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.SetXForwarded()
			r.Out.Header.Del("Accept-Encoding")
		},
		ModifyResponse: func(response *http.Response) error {
			if response.Header.Get("Content-Type") != "text/html; charset=utf-8" {
				return nil
			}
			defer response.Body.Close()
			html, err := io.ReadAll(response.Body)
			response.Body = io.NopCloser(bytes.NewReader(bytes.Replace(html, []byte("<head>"), []byte(`<head><script src="/informer.js"></script>`), 1)))
			response.Header.Del("Content-Length")
			return err
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	var listener net.Listener
	network.Do(func() { listener, err = net.Listen("tcp", ":0") })
	rig.Check(t, err)
	server := &http.Server{Handler: mux}
	go server.Serve(listener) //nolint:errcheck // it ends with the test
	t.Cleanup(func() { server.Close() })
	return listener.Addr().(*net.TCPAddr).Port
}

// A visitor uses a desk from a browser other than Chromium, in a network that holds only the two.
type visitor struct {
	*browser.Driven
	*desk
	network *rig.Network
	port    int
	name    string
}

func newVisitor(t *testing.T, name string, start func(rig.TB, *rig.Network) *browser.Driven) *visitor {
	v := &visitor{desk: &desk{t: t, x: startScreen(t, image.Pt(800, 600))}, network: rig.NewNetwork(t), name: name}
	// A browser offers WebRTC only from the interface of its default route.
	v.network.IP("link add lan type veth peer name nowhere", "address add "+lanHost+"/24 dev lan", "link set lan up", "link set nowhere up", "route add default dev lan")
	v.network.Do(func() {
		v.relay = rig.StartRelay(t, "--screen", "desk="+v.x.Source(), "--webrtc-listen", lanHost+":6081")
	})
	v.port = informedOn(t, v.network, v.relay)
	v.Driven = start(t, v.network)
	return v
}

func (v *visitor) waitText(selector, text string) {
	v.t.Helper()
	v.WaitFor(fmt.Sprintf(`%s && document.querySelector(%q).innerText.includes(%q)`, visible(selector), selector, text))
}

func (v *visitor) picture() *image.RGBA { return v.Canvas("#canvas") }

func (v *visitor) look(state string) {
	if *shots != "" {
		rig.SavePNG(v.t, filepath.Join(*shots, v.name+"-"+state+".png"), v.Screenshot())
	}
}

// help goes from a link to the wall, through a takeover, to the bot's having control again.
func (v *visitor) help(host string, term *terminal) {
	v.Navigate(fmt.Sprintf("http://%s:%d/#token=%s", host, v.port, v.relay.Token("control")))
	v.WaitFor(fmt.Sprintf(`%s && isSecureContext === %t`, visible(`li[data-freshness="live"] canvas`), host != lanHost))
	v.network.Do(func() { v.ask("Sign in") })
	v.waitText("#call", "Sign in")
	v.look(host + "-wall")
	v.Click("#call")

	v.waitText("#asked", "Sign in")
	v.WaitFor(`document.querySelector("#app").dataset.freshness === "live"`)
	v.x.HideCursor()
	v.x.Paint(image.Pt(411, 333), rig.Photo(image.Pt(301, 203), uint64(len(host))))
	rig.WaitSamePicture(v.t, v.x.Screenshot, v.picture)

	v.Click("#takeover")
	v.waitText("#chip", "You are in control")
	v.Click("#canvas")
	rig.Eventually(v.t, "the pointer in the screen's middle", func() bool {
		at, _ := v.x.Pointer()
		return at.In(image.Rect(396, 296, 404, 304))
	})
	v.Type("Ada@1")
	term.want("Ada@1")
	v.look(host + "-holding")
	v.Click("#handback")
	v.waitText("#chip", "Bot is in control")
}

func TestOtherBrowsers(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(rig.TB, *rig.Network) *browser.Driven{"firefox": browser.Firefox, "webkit": browser.WebKit} {
		t.Run(name, func(t *testing.T) {
			v := newVisitor(t, name, start)
			term := v.terminal()
			v.x.Start("xterm", "-geometry", "60x12+3+5", "-T", "text", "-hold", "-e", "ls", "-l", "/usr/bin")
			v.x.WaitWindow("text")
			v.help("localhost", term)
			v.help(lanHost, term)
		})
	}
}
