package main

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"image"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/internal/rig/glass"
	"github.com/screenrelay/screenrelay/internal/rig/link"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

//go:embed probe.js
var probeScript string

// A setting is how a client is served and judged.
type setting int

const (
	plain   setting = iota // over HTTP, by the probe
	overTLS                // as remote users are served, which gives the built-in viewer WebCodecs; by the probe
	onGlass                // over TLS, and by what the glass shows
)

// A remote is a client in a Chromium of its own, in control of a screen from across a link.
type remote struct {
	*rig.Scope
	tab    *browser.Tab
	link   *link.Link
	xvnc   *rig.Xvnc
	bridge *rig.Process // websockify or the relay
	relay  *relay       // nil for websockify

	glass *glass.Glass    // nil unless the setting is onGlass
	place image.Rectangle // of the screen on it
}

// newRemote returns once the client shows the screen, and the link has come to rest.
func (b *bench) newRemote(xvnc *rig.Xvnc, c client, profile link.Profile, seed uint64) *remote {
	return b.newRemoteWith(xvnc, c, profile, seed, plain)
}

func (b *bench) newRemoteWith(xvnc *rig.Xvnc, c client, profile link.Profile, seed uint64, s setting) *remote {
	r := &remote{Scope: rig.NewScope(b), xvnc: xvnc}
	if c == floorClient {
		profile = profile.Floor()
	}
	hub := link.NewHub(r)
	r.link = hub.Attach(r, profile, seed)
	var certificate rig.Certificate
	var flags []string
	if s != plain && c.transport != "" && c != stillsClient {
		certificate = rig.NewCertificate(r, link.HubIP)
		flags = []string{certificate.ChromiumFlag}
	}
	if s == onGlass {
		r.glass = glass.Open(r, r.link.Network, flags...)
		r.tab = r.glass.Tab
	} else {
		r.tab = browser.HeadlessIn(r, r.link.Network, append(flags, "--window-size=1500,1150")...) // room for the whole screen, unscaled
	}
	if c == phoneClient {
		r.tab.BecomePhone()
	}

	canvas, keyboard := "#canvas", "#field"
	if c.transport == "" {
		canvas, keyboard = "#screen canvas", "#screen canvas"
		r.openNoVNC(hub, c.way)
	} else {
		r.openBuiltin(hub, c.transport, certificate)
	}
	if r.relay != nil {
		r.bridge, r.relay.profile = r.relay.Process, b.profile
	}
	r.attachProbe(canvas, keyboard)
	switch {
	case s == onGlass:
		r.place = r.glass.Locate(canvas, xvnc.Bounds().Size())
		r.waitReadable(xvnc.Screenshot())
		r.untilExact(time.Now())
	case c != phoneClient: // which need not get every pixel
		r.watch(xvnc.Bounds())
		r.learnTruth()
		r.readableSince(xvnc.Bounds())
	}
	r.rest()
	return r
}

func startRelayIn(tb rig.TB, hub *link.Hub, xvnc *rig.Xvnc, flags ...string) (r *relay) {
	hub.Do(func() { r = startRelay(tb, xvnc, "", append(flags, "--listen", link.HubIP+":0")...) })
	r.network = hub.Network
	return r
}

func startWebsockifyIn(tb rig.TB, hub *link.Hub, xvnc *rig.Xvnc) (process *rig.Process, url string) {
	hub.Do(func() {
		websockify := rig.StartWebsockifyAt(tb, xvnc.Socket, link.HubIP+":6080")
		process, url = websockify.Process, websockify.URL
	})
	return process, url
}

func (r *remote) openNoVNC(hub *link.Hub, way route) {
	var site browser.NoVNCSite
	var server string
	r.link.Do(func() { site = browser.ServeNoVNC(r) })
	if way == viaRelay {
		r.relay = startRelayIn(r, hub, r.xvnc, "--allowed-origins", site.Origin)
		server = r.relay.RFBURL(screenName, r.relay.Token("control")) + "&takeover=1"
	} else {
		r.bridge, server = startWebsockifyIn(r, hub, r.xvnc)
	}
	site.Connect(r.tab, server)
}

// openBuiltin uses plain HTTP if the certificate is zero.
func (r *remote) openBuiltin(hub *link.Hub, transport string, certificate rig.Certificate) {
	r.relay = startRelayIn(r, hub, r.xvnc, certificate.RelayFlags...)
	r.relay.Roots = certificate.Roots
	r.tab.Navigate(fmt.Sprintf("%s/screens/%s/?transport=%s#token=%s", r.relay.URL, screenName, transport, r.relay.Token("control")))
	if secure := r.tab.Is(`"VideoDecoder" in window`); secure != (certificate.Roots != nil) {
		r.Fatalf("at %s, having WebCodecs is %v", r.relay.URL, secure)
	}
	r.tab.WaitFor(fmt.Sprintf(`app.dataset.freshness === "live" && app.dataset.transport === %q`, transport))
	r.run(`takeover.click()`)
	r.tab.WaitFor(`chip.textContent.includes("You are in control")`)
}

// startProfile records the relay's CPU for a while, if there is a relay and a profile was asked for.
func (r *remote) startProfile(while time.Duration) (wait func()) {
	if r.relay == nil {
		return func() {}
	}
	return r.relay.startProfile(while)
}

func (r *remote) attachProbe(canvas, keyboard string) {
	r.run(probeScript + fmt.Sprintf(`window.probe = new Probe(document.querySelector(%q), document.querySelector(%q))`, canvas, keyboard))
}

func (r *remote) run(script string) { browser.Eval[bool](r.tab, script+"; true") }

// rest waits until the link carries no more than heartbeats, and returns what it carried since that was last taken.
func (r *remote) rest() link.Counts {
	sent := r.link.Down.Take()
	rig.Eventually(r, "the link to rest", func() bool {
		time.Sleep(700 * time.Millisecond)
		lately := r.link.Down.Take()
		sent = sent.Plus(lately)
		return lately.Bytes < 3*kB
	})
	return sent
}

func (r *remote) watch(area image.Rectangle) { r.run("probe.watch(" + jsRect(area) + ")") }

func (r *remote) learnTruth() {
	screen := r.xvnc.Screenshot()
	green := make([]byte, len(screen.Pix)/4)
	for i := range green {
		green[i] = screen.Pix[4*i+1]
	}
	r.run(`probe.learn("` + base64.StdEncoding.EncodeToString(green) + `")`)
}

// readableSince waits until the area is readable, and returns since when on the page's clock.
func (r *remote) readableSince(area image.Rectangle) (since float64) {
	rig.Retry(r, "a readable picture", func() error {
		if since = browser.Eval[float64](r.tab, fmt.Sprintf("probe.readableSince(%s, %v)", jsRect(area), glass.ReadableShare)); since == 0 {
			time.Sleep(500 * time.Millisecond) // judging takes time from the viewer
			return fmt.Errorf("%v is not", area)
		}
		return nil
	})
	return since
}

func (r *remote) dimmed() int { return browser.Eval[int](r.tab, "probe.dimmed") }

func jsRect(r image.Rectangle) string {
	return fmt.Sprintf("{x: %d, y: %d, width: %d, height: %d}", r.Min.X, r.Min.Y, r.Dx(), r.Dy())
}

func pageTime(milliseconds float64) time.Duration {
	return time.Duration(milliseconds * float64(time.Millisecond))
}

func startDesktop(tb rig.TB, workloadName string) (*rig.Xvnc, workload.Script) {
	xvnc := rig.StartXvnc(tb, rig.XvncOptions{Size: workload.Size})
	return xvnc, workload.Prepare(tb, workloadName, xvnc.Display)
}
