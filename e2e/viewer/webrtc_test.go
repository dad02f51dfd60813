package viewer_test

import (
	"fmt"
	"image"
	"net"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

// newDeskWith is newDesk with further flags for the relay.
func newDeskWith(t *testing.T, flags ...string) *desk {
	x := startScreen(t, image.Pt(800, 600))
	return &desk{t, x, rig.StartRelay(t, append(flags, "--screen", "desk="+x.Source())...)}
}

// newDeskBehindRadio returns a desk whose viewers have no way to WebRTC but the radio.
func newDeskBehindRadio(t *testing.T) (*desk, *radio) {
	inner := rig.FreeAddr(t)
	r := newRadio(t, rig.FreeAddr(t), inner)
	return newDeskWith(t, "--webrtc-listen", inner, "--webrtc-public-addresses", r.addr), r
}

func (p *page) waitTransport(transport, why string) *page {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf(`app.dataset.transport === %q && statistics.textContent.includes(%q)`, transport, why))
	return p
}

// watchForBreaks returns a check that the page has since neither dimmed nor reconnected.
func (p *page) watchForBreaks() func() {
	p.run(`window.breaks = [];
		new MutationObserver(() => app.dataset.freshness === "live" || breaks.push(app.dataset.freshness)).observe(app, {attributeFilter: ["data-freshness"]});
		window.WebSocket = class extends WebSocket { constructor(...call) { super(...call); breaks.push("reconnected") } }`)
	return func() {
		p.t.Helper()
		if breaks := browser.Eval[[]string](p.Tab, "breaks"); len(breaks) > 0 {
			p.t.Errorf("the picture had breaks: %v", breaks)
		}
	}
}

func (d *desk) bytesOver(transport string) float64 {
	series := regexp.MustCompile(`transport="` + transport + `".*\} (\S+)`).FindSubmatch(d.relay.Get("/metrics", d.relay.Token("metrics")))
	bytes, err := strconv.ParseFloat(string(series[1]), 64)
	rig.Check(d.t, err)
	return bytes
}

// wantPicturesOver runs the exercise, and checks which way nearly all of its bytes went.
func (d *desk) wantPicturesOver(p *page, transport, other string) {
	d.t.Helper()
	before, otherBefore := d.bytesOver(transport), d.bytesOver(other)
	d.exercise(p)
	if bytes, otherBytes := d.bytesOver(transport)-before, d.bytesOver(other)-otherBefore; bytes < 3*otherBytes {
		d.t.Errorf("%.0f bytes went over %s, and %.0f over %s", bytes, transport, otherBytes, other)
	}
}

func TestWebRTCNeedsNoSettings(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	p := d.open("Ada").waitTransport("webrtc", "over UDP")
	d.exercise(p)
	p.click("#statistics-button")
	p.waitText(`#statistics [data-figure="round-trip"]`, " ms")
	p.waitText(`#statistics [data-figure="delay"]`, "s")
	p.waitText(`#statistics [data-figure="rate"]`, "bit/s")
}

func TestWebRTCCanBeRefusedAtEitherEnd(t *testing.T) {
	t.Parallel()
	newDeskWith(t, "--webrtc=false").open("Ada").waitTransport("websocket", "turned off at the relay")
	d := newDesk(t)
	p := openPage(t, d.relay.URL+"/screens/desk/?transport=websocket#token="+d.relay.Token("watch")).waitFreshness("live")
	d.wantPicturesOver(p.waitTransport("websocket", "address asks"), "websocket", "webrtc")
}

func TestWebRTCIsExactUnderLoss(t *testing.T) {
	t.Parallel()
	d, r := newDeskBehindRadio(t)
	term := d.terminal()
	p := d.open("Ada").waitTransport("webrtc", "over UDP").takeOver()
	r.percent.Store(8)
	const text = "The quick brown fox, 0123456789"
	p.write(text)
	term.want(text)
	d.wantPicturesOver(p, "webrtc", "websocket")
}

func TestKeysAndPicturesNeedNoWebSocketThatFlows(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	term := d.terminal()
	c := d.cable()
	p := openPage(t, d.link(c.url, "control", "Ada")).waitFreshness("live").waitTransport("webrtc", "over UDP").takeOver()
	d.x.HideCursor()
	c.swallow()
	p.write("through")
	term.want("through")
	rig.WaitSamePicture(t, d.x.Screenshot, p.picture)
}

func TestFallingBackAndReturningKeepPictureAndControl(t *testing.T) {
	t.Parallel()
	d, r := newDeskBehindRadio(t)
	term := d.terminal()
	r.percent.Store(100)
	p := d.open("Ada").waitTransport("websocket", "still connecting").takeOver()
	d.x.HideCursor()
	wantNoBreaks := p.watchForBreaks()
	for i, step := range []struct {
		loss           int32
		transport, why string
	}{{0, "webrtc", "over UDP"}, {100, "websocket", "stopped getting through"}, {0, "webrtc", "over UDP"}} {
		r.percent.Store(step.loss)
		p.write("typed")
		d.x.Paint(image.Pt(300, 300), rig.Photo(image.Pt(200, 100), uint64(i)))
		p.waitTransport(step.transport, step.why)
		term.want("typed")
		rig.WaitSamePicture(t, d.x.Screenshot, p.picture)
	}
	wantNoBreaks()
	d.wantLease("human", 1)
}

func TestWebRTCOverTCP(t *testing.T) {
	t.Parallel()
	inner := rig.FreeAddr(t)
	tcpOnly := newCable(t, inner).url[len("http://"+plainHost):]
	d := newDeskWith(t, "--webrtc-listen", inner, "--webrtc-public-addresses", "127.0.0.1"+tcpOnly)
	d.exercise(d.open("Ada").waitTransport("webrtc", "over TCP"))
}

const onlyRelayed = `
	window.RTCPeerConnection = class extends RTCPeerConnection {
		constructor(settings) { super({...settings, iceTransportPolicy: "relay"}) }
	}`

func TestWebRTCThroughTURN(t *testing.T) {
	t.Parallel()
	addr, dir := rig.FreeAddr(t), rig.Dir(t)
	_, port, err := net.SplitHostPort(addr)
	rig.Check(t, err)
	rig.Start(t, exec.Command("turnserver", "-n", "--listening-ip=127.0.0.1", "--relay-ip=127.0.0.1", "--listening-port="+port,
		"--allow-loopback-peers", "--lt-cred-mech", "--realm=test", "--user=ada:secret", "--no-cli", "--no-tls", "--no-dtls",
		"--log-file=stdout", "--pidfile="+filepath.Join(dir, "pid"), "--db="+filepath.Join(dir, "db")))
	rig.WaitListening(t, "tcp", addr)
	d := newDeskWith(t, "--webrtc-servers", "turn:ada:secret@"+addr)
	d.exercise(d.open("Ada", running(onlyRelayed)).waitTransport("webrtc", "over UDP"))
}
