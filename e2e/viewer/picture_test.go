package viewer_test

import (
	"image"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

// exercise sends the page text, a photo, scrolls both ways and a resize, and wants exact pixels after each.
func (d *desk) exercise(p *page) {
	d.x.Start("xterm", "-geometry", "60x40+3+5", "-T", "text", "-hold", "-e", "ls", "-l", "/usr/bin")
	d.x.Start("xterm", "-fa", "DejaVu Sans Mono", "-geometry", "40x12+401+7", "-hold", "-e", "ls", "-l", "/usr/bin")
	d.x.WaitWindow("text")
	d.x.HideCursor()
	for _, change := range []func(){
		func() { d.x.Paint(image.Pt(411, 333), rig.Photo(image.Pt(301, 203), 1)) },
		func() { d.x.Copy(image.Pt(0, 37), image.Rect(0, 0, 800, 500)) },
		func() { d.x.Copy(image.Pt(9, 0), image.Rect(0, 53, 700, 600)) },
		func() { d.x.Fill(image.Rect(5, 5, 7, 6), 0x123456) },
		func() { d.x.Resize(image.Pt(1024, 768)) },
	} {
		change()
		rig.WaitSamePicture(d.t, d.x.Screenshot, p.picture)
	}
}

func TestPictureIsExact(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.exercise(d.open("Ada"))
}

// unruly delays each message in either direction at random, and delivers it twice.
const unruly = `
	let seed = 1;
	const twice = (deliver) => [1, 2].forEach(() => setTimeout(deliver, (seed = seed * 48271 % 2147483647) % 120));
	window.WebSocket = class extends WebSocket {
		send(message) { twice(() => super.send(message)) }
		set onmessage(receive) { super.onmessage = receive && ((event) => twice(() => receive(event))) }
	}`

func TestMessagesMayBeReorderedAndRepeated(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	term := d.terminal()
	p := d.open("Ada", running(unruly), withoutWebRTC).takeOver()
	const text = "The quick brown fox, 0123456789"
	p.write(text)
	p.press("a", "KeyA", ctrl)
	p.handBack()
	term.want(text + "\x01")
	d.wantLease("agent", 2)
	d.exercise(p)
}

func TestActualSizeIsSharpOnDenseDisplays(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.x.HideCursor()
	d.x.Paint(image.Pt(0, 0), rig.Photo(image.Pt(800, 600), 1))
	truth := d.x.Screenshot()
	for density, magnified := range map[string]int{"1.25": 1, "2": 2} {
		t.Run(density, func(t *testing.T) {
			// An emulated density only scales the finished page, so each needs a browser of its own.
			p := &page{Tab: browser.Shell(t, "--force-device-scale-factor="+density, "--window-size=1001,901"), t: t}
			p.Navigate(d.link(d.relay.URL, "watch", "Wes"))
			p.waitFreshness("live").click("#zoom")
			rig.WaitSamePicture(t, func() *image.RGBA { return truth }, func() *image.RGBA { return p.sample(truth.Rect, magnified) })
		})
	}
}

// sample takes the last of the display's pixels that should show each pixel of the screen.
func (p *page) sample(screen image.Rectangle, magnified int) *image.RGBA {
	corner := browser.Eval[image.Point](p.Tab, `{
		const {x, y} = canvas.getBoundingClientRect();
		({X: Math.round(x * devicePixelRatio), Y: Math.round(y * devicePixelRatio)}) }`)
	shown, sampled := p.Screenshot(), image.NewRGBA(screen)
	for y := range screen.Dy() {
		for x := range screen.Dx() {
			sampled.SetRGBA(x, y, shown.RGBAAt(corner.X+(x+1)*magnified-1, corner.Y+(y+1)*magnified-1))
		}
	}
	return sampled
}
