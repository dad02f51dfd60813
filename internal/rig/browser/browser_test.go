package browser_test

import (
	"image"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

// Every comparison with the relay rests on this: a true picture reads back as true.
func TestNoVNCReadsBackXvncExactly(t *testing.T) {
	x := rig.StartXvnc(t, rig.XvncOptions{})
	page := browser.HeadedIn(t, rig.NewNetwork(t), x.Display)
	page.Navigate("data:text/html,<body style='background:rgb(1,2,3)'>")
	rig.Eventually(t, "the page to be drawn", func() bool { return x.Screenshot().RGBAAt(799, 599).B == 3 })
	x.HideCursor()

	viewer := browser.ServeNoVNC(t).Connect(browser.Shell(t).NewWindow(t), rig.StartWebsockify(t, x.Socket).URL)
	// Xvnc sends an area of few colours losslessly, so hide the rest.
	x.Show(image.Point{}, image.NewRGBA(x.Bounds()))
	x.Fill(image.Rect(10, 20, 300, 400), 0x123456)
	rig.WaitSamePicture(t, x.Screenshot, viewer.Picture)
}

func TestAPromiseIsAsTruthyAsItsValue(t *testing.T) {
	tab := browser.Shell(t).NewWindow(t)
	for expression, want := range map[string]bool{`"text"`: true, `""`: false, `Promise.resolve("text")`: true, `Promise.resolve("")`: false} {
		if got := tab.Is(expression); got != want {
			t.Errorf("%s is %v", expression, got)
		}
	}
}
