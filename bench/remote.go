package main

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"image"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/internal/rig/link"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

//go:embed probe.js
var probeScript string

// A remote is a client in a Chromium of its own, in control of a screen from across a link.
type remote struct {
	*rig.Scope
	tab  *browser.Tab
	link *link.Link
	xvnc *rig.Xvnc
}

// newRemote returns once the client shows the screen, and the link has come to rest.
func (b *bench) newRemote(xvnc *rig.Xvnc, c client, profile link.Profile, seed uint64) *remote {
	r := &remote{Scope: rig.NewScope(b), xvnc: xvnc}
	if c == floorClient {
		profile = profile.Floor()
	}
	hub := link.NewHub(r)
	r.link = hub.Attach(r, profile, seed)
	r.tab = browser.HeadlessIn(r, r.link.Network, "--window-size=1500,1150") // room for the whole screen, unscaled
	if c.transport == "" {
		r.openNoVNC(hub, c.way)
	} else {
		r.openBuiltin(hub, c.transport)
	}
	r.watch(xvnc.Bounds())
	r.learnTruth()
	r.readableSince(xvnc.Bounds(), readableShare)
	r.rest()
	r.link.Down.Take()
	return r
}

func startRelayIn(tb rig.TB, hub *link.Hub, xvnc *rig.Xvnc, flags ...string) (r *relay) {
	hub.Do(func() { r = startRelay(tb, xvnc, "", append(flags, "--listen", link.HubIP+":0")...) })
	return r
}

func (r *remote) openNoVNC(hub *link.Hub, way route) {
	var site browser.NoVNCSite
	var server string
	r.link.Do(func() { site = browser.ServeNoVNC(r) })
	if way == viaRelay {
		relay := startRelayIn(r, hub, r.xvnc, "--allowed-origins", site.Origin)
		server = relay.RFBURL(screenName, relay.Token("control")) + "&takeover=1"
	} else {
		hub.Do(func() { server = rig.StartWebsockifyAt(r, r.xvnc.Socket, link.HubIP+":6080").URL })
	}
	site.Connect(r.tab, server)
	r.attachProbe("#screen canvas", "#screen canvas")
}

func (r *remote) openBuiltin(hub *link.Hub, transport string) {
	relay := startRelayIn(r, hub, r.xvnc)
	r.tab.Navigate(fmt.Sprintf("%s/screens/%s/?transport=%s#token=%s", relay.URL, screenName, transport, relay.Token("control")))
	r.tab.WaitFor(fmt.Sprintf(`app.dataset.freshness === "live" && app.dataset.transport === %q`, transport))
	r.run(`takeover.click()`)
	r.tab.WaitFor(`chip.textContent.includes("You are in control")`)
	r.attachProbe("#canvas", "#field")
}

func (r *remote) attachProbe(canvas, keyboard string) {
	r.run(probeScript + fmt.Sprintf(`window.probe = new Probe(document.querySelector(%q), document.querySelector(%q))`, canvas, keyboard))
}

func (r *remote) run(script string) { browser.Eval[bool](r.tab, script+"; true") }

// rest waits until the link carries no more than heartbeats.
func (r *remote) rest() {
	rig.Eventually(r, "the link to rest", func() bool {
		r.link.Down.Take()
		time.Sleep(700 * time.Millisecond)
		return r.link.Down.Take().Bytes < 3*kB
	})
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
func (r *remote) readableSince(area image.Rectangle, share float64) (since float64) {
	rig.Retry(r, "a readable picture", func() error {
		if since = browser.Eval[float64](r.tab, fmt.Sprintf("probe.readableSince(%s, %v)", jsRect(area), share)); since == 0 {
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
