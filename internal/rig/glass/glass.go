// Package glass judges a viewer by what a person would see, however the viewer draws. The viewer runs in a
// headed Chromium on an X server of its own, the glass, whose pixels are read through shared memory.
package glass

import (
	"fmt"
	"image"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

// Size has room for a screen of 1440x900 and a viewer's toolbar. The built-in viewer fits that screen at exactly 1:1.
var Size = image.Pt(1480, 1040)

// A Glass is a display that one page fills. Its coordinates are the page's.
type Glass struct {
	*Framebuffer
	Tab *browser.Tab
}

// Open starts a Chromium inside the network, with any further flags, on a blank page.
func Open(tb rig.TB, network *rig.Network, flags ...string) *Glass {
	tb.Helper()
	g := &Glass{Framebuffer: StartFramebuffer(tb, Size)}
	g.display.HideCursor() // or it would point at the remote screen
	g.Tab = browser.HeadedIn(tb, network, g.display, append([]string{"--kiosk"}, flags...)...)
	g.Tab.Focus() // no window manager does it
	g.Tab.WaitFor(fmt.Sprintf("innerWidth >= %d && innerHeight >= %d", Size.X, Size.Y))
	return g
}

// Locate waits until the element that a CSS selector finds shows a screen of that size unscaled, and returns where.
func (g *Glass) Locate(selector string, size image.Point) (place image.Rectangle) {
	g.tb.Helper()
	rig.Retry(g.tb, selector+" to lie on the glass at 1:1", func() error {
		box := browser.Eval[struct{ X, Y, Width, Height float64 }](g.Tab,
			fmt.Sprintf("document.querySelector(%q)?.getBoundingClientRect().toJSON() ?? {}", selector))
		// Chromium paints an element on the nearest whole pixel.
		place = image.Rectangle{Max: size}.Add(image.Pt(int(box.X+0.5), int(box.Y+0.5)))
		if box.Width != float64(size.X) || box.Height != float64(size.Y) || !place.In(g.bounds) {
			return fmt.Errorf("it is at %+v", box)
		}
		return nil
	})
	return place
}
