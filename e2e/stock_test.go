package e2e

import (
	"image"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

// stockViewers relays the Xvnc to noVNC over WebSocket, and to TigerVNC's viewer over viewer.sock.
func stockViewers(t *testing.T, x *rig.Xvnc) []viewer {
	t.Helper()
	site := browser.ServeNoVNC(t)
	relay, url := serve(t, x.Source(), "--allowed-origins", site.Origin)
	return []viewer{site.Connect(browser.Shell(t), url), rig.StartTigerViewer(t, relay.ViewerSocket("desk"))}
}

func TestStockViewersSettleOnExactPixels(t *testing.T) {
	t.Parallel()
	x := rig.StartXvnc(t, rig.XvncOptions{Size: workload.Size})
	browsing := workload.Prepare(t, workload.Browsing, x.Display)
	viewers := stockViewers(t, x)
	after := func(what string, change func()) {
		t.Log("after", what)
		before := x.Screenshot()
		change()
		rig.Eventually(t, what+" to show", func() bool { return rig.Compare(before, x.Screenshot()) != nil })
		x.HideCursor()
		x.WaitStill()
		waitExact(t, x.Display, viewers...)
	}

	after("scrolling", func() {
		for _, action := range browsing[:3] {
			action.Do()
		}
	})
	after("a window drag", func() {
		x.Start("xterm", "-T", "dragged", "-e", "sh", "-c", "ls -l /usr/bin | head -n 20; cat")
		window := x.WaitWindow("dragged")
		for range 12 {
			x.Run("xdotool", "windowmove", "--relative", window, "37", "19")
		}
	})
	after("a photo", func() { x.Show(image.Pt(101, 53), rig.Photo(image.Pt(803, 601), 1)) })
	after("shrinking", func() { x.Resize(image.Pt(1021, 701)) })
	after("growing", func() {
		x.Resize(image.Pt(1500, 950))
		x.Show(image.Pt(1200, 750), rig.Photo(image.Pt(300, 200), 2))
	})
}

func TestStockViewersOutliveTheUpstream(t *testing.T) {
	t.Parallel()
	x := rig.StartXvnc(t, rig.XvncOptions{})
	x.Resize(image.Pt(640, 480)) // so that the next Xvnc comes back at another size
	viewers := stockViewers(t, x)
	followsChanges(t, x.Display, viewers...)
	x.Restart()
	followsChanges(t, x.Display, viewers...)
}

func TestTigerVNCWithOtherSettings(t *testing.T) {
	t.Parallel()
	x := rig.StartXvnc(t, rig.XvncOptions{})
	relay, _ := serve(t, x.Source())
	socket := relay.ViewerSocket("desk")
	followsChanges(t, x.Display,
		rig.StartTigerViewer(t, socket, "-AutoSelect=0", "-PreferredEncoding=Raw"), // which gets its second choice
		rig.StartTigerViewer(t, socket, "-AutoSelect=0", "-NoJPEG"),
		rig.StartTigerViewer(t, socket, "-AutoSelect=0", "-QualityLevel=0"),
	)
}
