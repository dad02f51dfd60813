package viewer_test

import (
	"image"
	"slices"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

// An outage is one cause of dimming.
type outage struct {
	freshness, words string
	begin            func() (end func())
}

func (d *desk) outages(c *cable) []outage {
	return []outage{
		{"stale", "The screen is not responding", func() func() { d.x.Pause(); return d.x.Resume }},
		{"link", "Can’t reach the relay", c.swallow},
		{"offline", "The screen is offline", func() func() { d.x.Kill(); return d.x.Restart }},
	}
}

// noteVerdicts starts the list that verdicts returns: each change of the page's freshness.
func (p *page) noteVerdicts() {
	p.run(`window.verdicts = []; new MutationObserver(() => verdicts.push(app.dataset.freshness)).observe(app, {attributeFilter: ["data-freshness"]})`)
}

func (p *page) verdicts() []string { return browser.Eval[[]string](p.Tab, "verdicts") }

func TestEachOutageDimsAndClears(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	p, c := d.openOverCable("Ada")
	p.takeOver()
	term := d.terminal()
	for _, o := range d.outages(c) {
		end := o.begin()
		p.waitFreshness(o.freshness).waitText("#veil", o.words)
		p.waitText("#age", "Last image seen")
		p.waitText("#announcer", "not live")
		p.write("blind")
		p.waitText("#toasts", "Not sent")
		end()
		p.waitFreshness("live")
		if o.freshness != "offline" { // which took the terminal with it
			p.write("seen")
			term.want("seen")
		}
	}
	d.x.HideCursor()
	rig.WaitSamePicture(t, d.x.Screenshot, p.picture)
}

func TestWallDimsAndClears(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	c := d.cable()
	wall := openPage(t, c.url+"/#token="+d.relay.Token("watch"))
	live := visible(`li[data-freshness="live"] canvas`)
	for _, o := range d.outages(c) {
		wall.WaitFor(live)
		end := o.begin()
		wall.waitText(".cover", o.words)
		wall.waitText(".cover", "Last image seen")
		end()
	}
	wall.WaitFor(live)
	d.x.Fill(d.x.Bounds(), 0xff0000)
	rig.Eventually(t, "the preview to follow the screen", func() bool { return wall.Canvas("canvas").RGBAAt(50, 50).R > 200 })
}

func TestViewerThatFallsBehind(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.x.HideCursor()
	p, c := d.openOverCable("Ada", running(`
		const inflate = WritableStreamDefaultWriter.prototype.close;
		WritableStreamDefaultWriter.prototype.close = async function () { await window.stall; return inflate.call(this) }`))

	t.Log("a queue that grows on the path: heartbeats keep coming, ever later")
	for _, delay := range []time.Duration{700 * time.Millisecond, 1400 * time.Millisecond, 2 * time.Second} {
		c.down.delay.Store(int64(delay))
		time.Sleep(time.Second)
	}
	p.waitFreshness("behind").waitText("#veil", "fallen behind")
	p.noteVerdicts()
	time.Sleep(time.Second)
	if verdicts := p.verdicts(); slices.Contains(verdicts, "live") {
		t.Errorf("a picture that takes 2 s to come went %v", verdicts)
	}
	c.down.delay.Store(0)
	p.waitFreshness("live")

	t.Log("a browser that cannot keep up")
	p.run(`window.stall = new Promise((resolve) => window.resume = resolve)`)
	d.terminal()
	d.x.Paint(image.Pt(10, 10), rig.Photo(image.Pt(200, 200), 1))
	p.waitFreshness("behind")
	p.run("resume()")
	p.waitFreshness("live")
	rig.WaitSamePicture(t, d.x.Screenshot, p.picture)
}

func TestInputStuckInTheNetworkNeverLands(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	term := d.terminal()
	ada, c := d.openOverCable("Ada")
	ada.takeOver()

	c.up.held.Lock()
	ada.write("late")
	time.Sleep(3 * time.Second)
	c.up.held.Unlock()
	ada.waitText("#toasts", "stuck in the network")
	ada.waitFreshness("live").write("prompt")
	term.want("prompt")

	bob := d.open("Bob")
	c.up.held.Lock()
	ada.write("displaced")
	bob.takeOver()
	c.up.held.Unlock()
	ada.WaitFor(`toasts.textContent.includes("dropped")`)
	bob.write("bob")
	term.want("bob")
}

func TestPoorLinkAndStillScreenStayLive(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	p, c := d.openOverCable("Ada")
	p.noteVerdicts()
	for _, l := range []*lane{&c.up, &c.down} {
		l.delay.Store(int64(75 * time.Millisecond))
		l.lossy.Store(true)
	}
	for seed := range uint64(8) {
		d.x.Paint(image.Pt(0, 0), rig.Photo(image.Pt(400, 300), seed))
		time.Sleep(500 * time.Millisecond)
	}
	time.Sleep(5 * time.Second)
	if dimmed := p.verdicts(); len(dimmed) > 0 {
		t.Errorf("the picture went %v", dimmed)
	}
}

func TestHiddenPageIsSentNoPixels(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.x.HideCursor()
	p, c := d.openOverCable("Ada")
	other := d.open("Bob")
	p.takeOver().down("Shift", "ShiftLeft", shift)
	d.waitHeld(1)
	p.setHidden(true)
	d.waitHeld(0)
	time.Sleep(500 * time.Millisecond) // nothing shows that the relay has heard

	before := c.down.bytes.Load()
	d.x.Paint(image.Pt(0, 0), rig.Photo(image.Pt(800, 600), 1))
	rig.WaitSamePicture(t, d.x.Screenshot, other.picture)
	if sent := c.down.bytes.Load() - before; sent > 10_000 {
		t.Errorf("a hidden page was sent %d bytes", sent)
	}
	p.setHidden(false)
	rig.WaitSamePicture(t, d.x.Screenshot, p.picture)
	p.waitFreshness("live")
}

func TestPictureFromBeforeAnOutageStaysDimmed(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	p, _ := d.openOverCable("Ada", running(`
		window.WebSocket = class extends WebSocket {
			set onmessage(receive) {
				super.onmessage = async (event) => {
					if (new Uint8Array(event.data)[0] === 1) await window.stall; // heartbeats overtake pictures
					receive?.(event);
				};
			}
		}`))
	d.x.Kill()
	p.waitFreshness("offline")
	time.Sleep(2 * time.Second) // more than a live picture may lag
	p.run(`window.stall = new Promise((resolve) => window.resume = resolve)`)
	p.noteVerdicts()
	d.x.Restart()
	p.waitFreshness("behind")
	if verdicts := p.verdicts(); slices.Contains(verdicts, "live") {
		t.Errorf("before the new picture was painted, the old one went %v", verdicts)
	}
	p.run("resume()")
	p.waitFreshness("live")
}
