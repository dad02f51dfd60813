package main

import (
	"fmt"
	"image"
	"os/exec"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/glass"
	"github.com/screenrelay/screenrelay/internal/rig/link"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

const (
	siteAddress = link.HubIP + ":6080"
	// noVNCBar is how much of the screen's left noVNC's toolbar covers for its first seconds. No viewer is judged there.
	noVNCBar = 48
)

// A site is a viewer's page with its server, which listens at siteAddress.
type site struct {
	name, canvas string
	start        func(rig.TB, *rig.Xvnc) (url string)
	flags        []string // for Chromium
}

var noVNCApp = site{name: "baseline", canvas: "#noVNC_container canvas", start: func(tb rig.TB, xvnc *rig.Xvnc) string {
	rig.Start(tb, exec.Command("websockify", "--web", rig.Footage(tb, "novnc", "usr/share/novnc"), "--unix-target", xvnc.Socket, siteAddress))
	rig.WaitListening(tb, "tcp", siteAddress)
	return "http://" + siteAddress + "/vnc.html?autoconnect=true"
}}

func builtinPage(name string, relayFlags []string, chromiumFlags ...string) site {
	return site{name, "#canvas", func(tb rig.TB, xvnc *rig.Xvnc) string {
		relay := startRelay(tb, xvnc, "", append(relayFlags, "--listen", siteAddress)...)
		return fmt.Sprintf("%s/screens/%s/#token=%s", relay.URL, screenName, relay.Token("control"))
	}, chromiumFlags}
}

// visits have, for each pass, the time from following a link to a readable picture, and the bytes of IP sent until then.
type visits struct {
	waits []time.Duration
	bytes []int64
}

func firstPicture(b *bench) []row {
	xvnc, _ := startDesktop(b, workload.Browsing)
	xvnc.HideCursor()
	xvnc.WaitStill()
	var baseline [2]visits
	if slices.Contains(b.clients, baselineClient) {
		baseline = b.visitTwice(xvnc, noVNCApp)
	}
	got := b.visitTwice(xvnc, builtinPage("built-in", nil))
	certificate := rig.NewCertificate(b, link.HubIP)
	secure := b.visitTwice(xvnc, builtinPage("built-in, TLS", certificate.RelayFlags, certificate.ChromiumFlag))
	first, second := visitRows("empty cache", baseline[0], got[0], secure[0]), visitRows("second visit", baseline[1], got[1], secure[1])
	if baseline[0].waits != nil {
		first[0] = first[0].aim("6.5x less", 6.5*percentile(got[0].waits, 50).Seconds() <= percentile(baseline[0].waits, 50).Seconds())
	}
	second[0] = second[0].aim("1 s", percentile(got[1].waits, 50) <= time.Second)
	return append(first, second...)
}

func visitRows(which string, baseline, got, secure visits) []row {
	if baseline.waits == nil {
		baseline = visits{[]time.Duration{0}, []int64{0}}
	}
	return []row{
		compare("Following a link to a readable picture, poor link, "+which+", median", percentile(baseline.waits, 50), percentile(got.waits, 50), seconds),
		compare("… the slowest", slices.Max(baseline.waits), slices.Max(got.waits), seconds),
		compare("… bytes of IP until then, median", percentile(baseline.bytes, 50), percentile(got.bytes, 50), size),
		{measure: "… over TLS, median", relay: seconds(percentile(secure.waits, 50))},
	}
}

// visitTwice gives each pass a new Chromium. Each visit has a new server, so that only the browser's cache carries over.
func (b *bench) visitTwice(xvnc *rig.Xvnc, s site) (all [2]visits) {
	for pass := range b.passes {
		browsing := rig.NewScope(b)
		hub := link.NewHub(browsing)
		poor := hub.Attach(browsing, link.Poor, b.seed+uint64(pass))
		g := glass.Open(browsing, poor.Network, s.flags...)
		for i := range all {
			serving := rig.NewScope(browsing)
			var url string
			hub.Do(func() { url = s.start(serving, xvnc) })
			time.Sleep(calm) // for programs to finish starting, and old connections to close
			wait, bytes := visit(serving, g, poor.Down, url, s.canvas, xvnc.Screenshot())
			b.logf("%s, pass %d: visit %d took %v and %d bytes", s.name, pass+1, i+1, wait.Round(time.Millisecond), bytes)
			all[i] = visits{append(all[i].waits, wait), append(all[i].bytes, bytes)}
			g.Tab.Is("sessionStorage.clear()") // as in a new tab
			g.Tab.Navigate("about:blank")
			serving.Close()
		}
		browsing.Close()
	}
	return all
}

func visit(tb rig.TB, g *glass.Glass, down *link.Path, url, canvas string, screen *image.RGBA) (wait time.Duration, bytes int64) {
	recording, sentUntil := g.Record(image.Rectangle{Max: glass.Size}), tally(down)
	began := time.Now()
	g.Tab.Is(fmt.Sprintf("location.href = %q", url))
	time.Sleep(calm) // judging takes time from the viewer
	g.Tab.WaitFor(fmt.Sprintf("document.querySelector(%q)?.width === %d", canvas, screen.Rect.Dx()))
	place := g.Locate(canvas, screen.Rect.Size())
	place.Min.X += noVNCBar
	truth := screen.SubImage(image.Rectangle{image.Pt(noVNCBar, 0), screen.Rect.Max}).(*image.RGBA)
	var since time.Time
	rig.Eventually(tb, "a readable picture", func() (readable bool) {
		since, readable = glass.Since(recording.Shots(), func(shot glass.Shot) bool { return shot.Readable(place, truth) })
		return readable
	})
	recording.Stop()
	return since.Sub(began), sentUntil(since)
}

// tally follows what a path is given, until it is asked how much that was by some moment.
func tally(path *link.Path) (until func(time.Time) int64) {
	type sample struct {
		at    time.Time
		bytes int64
	}
	var samples []sample
	path.Take()
	ticker, stop := time.NewTicker(10*time.Millisecond), make(chan struct{})
	go func() {
		for {
			select {
			case at := <-ticker.C:
				samples = append(samples, sample{at, int64(path.Take().Bytes)})
			case <-stop:
				return
			}
		}
	}()
	return func(moment time.Time) (bytes int64) {
		stop <- struct{}{}
		for _, s := range samples {
			if s.at.Before(moment) {
				bytes += s.bytes
			}
		}
		return bytes
	}
}
