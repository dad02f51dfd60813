package viewer_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestAnEdgeShowsHolderAndFreshnessAndOffersNoControl(t *testing.T) {
	t.Parallel()
	const title = `<img src=x onerror="throw 1">`
	x := rig.StartXvnc(t, rig.XvncOptions{Args: []string{"-desktop", title}})
	x.HideCursor()
	x.Fill(x.Bounds(), 0x336699)
	origin := &desk{t, x, rig.StartRelay(t, "--screen", "desk="+x.Source())}
	edge := &desk{t, x, rig.StartRelay(t, "--screen", "desk="+origin.relay.RFBURL("desk", origin.relay.Token("watch")))}
	p := edge.open("Eve")
	rig.WaitSamePicture(t, x.Screenshot, p.picture)
	p.waitText("#title", title)
	if p.Is(visible("#takeover")) {
		t.Error("an edge offers to take over")
	}
	p.click("#activity-button")
	p.waitText("#activity", "Not analysed here")
	rig.Output(t, origin.relay.Command("takeover", "--reason", "2FA"))
	p.waitText("#chip", "Local viewer is in control")
	p.waitText("#reason", "2FA")
	x.Pause()
	p.waitFreshness("stale")
	x.Resume()
	p.waitFreshness("live")
	origin.relay.Kill()
	p.waitFreshness("offline").waitText("#chip", "Local viewer is in control")
}

func TestOnlyListedSitesMayEmbedTheViewer(t *testing.T) {
	t.Parallel()
	var link string
	frame := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><iframe src=%q width=900 height=700 onload="window.loaded = true"></iframe>`, link)
	})
	listed, other := httptest.NewUnstartedServer(frame), httptest.NewUnstartedServer(frame)
	d := newDeskWith(t, "--embed-origins", "http://"+listed.Listener.Addr().String())
	link = d.link(d.relay.URL, "watch", "Wes")
	for _, site := range []*httptest.Server{listed, other} {
		site.Start()
		t.Cleanup(site.Close)
	}
	refused := newWindow(t)
	refused.Navigate(other.URL)
	refused.WaitFor("window.loaded")
	openPage(t, listed.URL)
	rig.Eventually(t, "the listed site's frame to connect", func() bool { return d.state().Viewers > 0 })
	rig.Eventually(t, "its picture", func() bool { return d.bytesOver("websocket") > 0 })
	if viewers := d.state().Viewers; viewers != 1 {
		t.Errorf("%d frames have connected", viewers)
	}
}

func TestVoidingEndsWebRTCAndKeepsTheLease(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	link := d.link(plain(d.relay.URL), "control", "Ada")
	p := openPage(t, link).waitFreshness("live").waitTransport("webrtc", "").takeOver()
	rig.Output(t, d.relay.Command("token", "--revoke", link))
	p.waitText("#access", "was voided")
	rig.Eventually(t, "the viewer to be gone", func() bool { return d.state().Viewers == 0 })
	d.wantLease("human", 1)
}
