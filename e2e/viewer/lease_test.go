package viewer_test

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

func TestTwoViewersContend(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	term := d.terminal()
	const markup = `<img src=x onerror="throw 1">`
	ada, bob := d.open("Ada"), d.open(markup)
	ada.waitText("#chip", "Bot is in control")
	ada.click("#people-button")
	ada.waitText("#people", markup)
	ada.click("#people-button")

	ada.takeOverWith("Signing in "+markup, false)
	bob.waitText("#chip", "Ada is in control")
	bob.waitText("#reason", "Signing in "+markup)
	bob.click("#canvas")
	bob.waitText("#toasts", "You are watching")
	ada.write("ada")
	term.want("ada")

	bob.takeOver()
	ada.waitText("#toasts", "You lost control. "+markup+" took over.")
	ada.waitText("#chip", markup+" is in control")
	bob.waitText("#reason", "Signing in")
	ada.write("lost ")
	bob.write("bob")
	term.want("bob")

	ada.click("#force")
	bob.waitText("#chip", "Bot is in control")
	bob.waitText("#toasts", "Ada handed back by force")
	d.wantLease("agent", 3)
	if bob.Is(visible("#reason")) {
		t.Error("the reason outlives the takeover")
	}

	ada.takeOver().click("#close")
	ada.waitText("#summary", "1 screen")
	d.wantLease("agent", 5)
	if ada.prompts.Load() != 0 {
		t.Error("closing the pane asked before leaving, though it had handed back")
	}
}

func TestOnlyAMessageHandsBack(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	term := d.terminal()
	p, c := d.openOverCable("Ada", running(`
		window.sockets = 0;
		window.WebSocket = class extends WebSocket { constructor(...call) { super(...call); window.socket = this; sockets++ } }`))
	p.takeOver()
	reconnecting := func(lose func()) func() {
		return func() {
			before := browser.Eval[int](p.Tab, "sockets")
			lose()
			p.WaitFor(fmt.Sprintf("sockets > %d && socket.readyState === WebSocket.OPEN", before))
		}
	}
	losses := []struct {
		name string
		lose func()
	}{
		{"cut", reconnecting(c.cut)},
		{"closed with 1000", reconnecting(func() { p.run("socket.close(1000)") })},
		{"swallowed", reconnecting(func() { defer c.swallow()(); p.waitFreshness("link"); d.waitHeld(0) })},
		{"relay stopped", reconnecting(func() { d.relay.Stop(); p.waitFreshness("link"); d.relay.Restart() })},
		{"relay killed", reconnecting(d.relay.Restart)},
		{"hidden", func() { p.setHidden(true); d.waitHeld(0); p.setHidden(false) }},
		{"frozen", func() {
			p.setHidden(true)
			call(p, cdppage.SetWebLifecycleState, cdppage.SetWebLifecycleStateParams{State: "frozen"})
			time.Sleep(3 * time.Second) // longer than the relay waits for a sign of life
			call(p, cdppage.SetWebLifecycleState, cdppage.SetWebLifecycleStateParams{State: "active"})
			p.setHidden(false)
		}},
		{"reloaded", func() { p.Do(chromedp.Reload()) }},
	}
	for _, loss := range losses {
		t.Log(loss.name)
		p.down("Shift", "ShiftLeft", shift)
		d.waitHeld(1)
		loss.lose()
		d.waitHeld(0)
		p.waitFreshness("live").waitText("#chip", "You are in control")
		d.wantLease("human", 1)
		p.write("ok")
		term.want("ok")
	}
	if prompts := p.prompts.Load(); prompts != 1 {
		t.Errorf("asked %d times before the reload, want once", prompts)
	}

	p.Navigate("about:blank")
	rig.Eventually(t, "the viewer to leave", func() bool { return d.state().Viewers <= 1 }) // the swallowed connection lingers
	d.wantLease("human", 1)
}

func (p *page) setHidden(hidden bool) {
	p.t.Helper()
	window := call(p, cdpbrowser.GetWindowForTarget, cdpbrowser.GetWindowForTargetParams{}).WindowID
	state := map[bool]cdpbrowser.WindowState{true: "minimized", false: "normal"}[hidden]
	call(p, cdpbrowser.SetWindowBounds, cdpbrowser.SetWindowBoundsParams{WindowID: window, Bounds: &cdpbrowser.Bounds{WindowState: state}})
	p.WaitFor(fmt.Sprintf("document.hidden === %t", hidden))
}

func TestDuplicatedTabIsAnotherViewer(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	original := d.open("Ada").takeOver()
	storage := browser.Eval[string](original.Tab, "JSON.stringify(sessionStorage)")
	duplicate := openPage(t, plain(d.relay.URL)+"/screens/desk/", running("Object.assign(sessionStorage, "+storage+")"))
	duplicate.waitText("#chip", "Ada is in control")
}

func TestPrivateTakeover(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.x.HideCursor()
	ada := d.open("Ada")
	watcher := openPage(t, d.link(plain(d.relay.URL), "watch", "Wes")).waitFreshness("live")
	wall := openPage(t, plain(d.relay.URL)+"/#token="+d.relay.Token("watch"))
	wall.WaitFor(visible(`[data-freshness="live"] canvas`))
	if watcher.Is(visible("#takeover")) {
		t.Error("a watch link offers to take over")
	}

	ada.takeOverWith("Password", true)
	watcher.waitText("#curtain", "Ada has hidden the screen")
	wall.waitText(".cover", "Preview hidden")
	wall.waitText(".chip", "Ada is in control")
	secret := image.Rect(100, 100, 300, 300)
	d.x.Fill(secret, 0xff00ff)
	rig.WaitSamePicture(t, d.x.Screenshot, ada.picture)
	if pixel := watcher.picture().RGBAAt(200, 200); pixel.R == 0xff || wall.Is(visible("canvas")) {
		t.Errorf("the private screen is shown to others: the watcher has %v", pixel)
	}

	t.Log("whoever displaces a private takeover is shown that theirs is private")
	bob := d.open("Bob", phone)
	bob.click("#options-button")
	bob.waitText("#options", "yours will be too")
	if !bob.Is(visible("#options-inherited") + `&& document.querySelector("#options-private").matches(":checked:disabled")`) {
		t.Error("the dialog offers a public takeover")
	}
	look("inherited", ada, bob)
	bob.click("#options-cancel")
	bob.takeOver().waitText("#private", "Hidden from other viewers")
	ada.waitText("#curtain", "Bob has hidden the screen")

	t.Log("the curtain outlasts the takeover while the screen is away")
	d.x.Kill()
	bob.waitFreshness("offline").handBack()
	watcher.waitText("#chip", "Bot is in control")
	watcher.waitText("#veil", "The last picture is from a private takeover")
	look("lingering", ada, bob)
	d.x.Restart()
	d.x.HideCursor()
	rig.WaitSamePicture(t, d.x.Screenshot, watcher.picture)
	watcher.WaitFor("!" + visible("#curtain"))
	wall.WaitFor(visible(`[data-freshness="live"] canvas`))
}

func TestDamagedLeaseIsShownAndRepaired(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	p := d.open("Ada").takeOver()
	rig.Check(t, os.WriteFile(filepath.Join(d.relay.StateDir, "screens", "desk", "lease.json"), []byte(`{"hol`), 0o600))
	p.waitText("#reason", "The bot is locked out")
	p.waitText("#toasts", "was damaged")
	p.click("#force")
	p.waitText("#chip", "Bot is in control")
}

func TestBadLinks(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	base := plain(d.relay.URL)
	openPage(t, strings.Replace(d.link(base, "watch", "Wes"), "/desk/", "/nowhere/", 1)).waitText("#access", "No such screen")
	openPage(t, base+"/#token=nonsense").waitText("#access-why", "token")

	p := openPage(t, base+"/screens/desk/")
	p.click("#access input")
	p.insert(d.link(base, "control", "Ada"))
	p.click("#access button")
	p.waitFreshness("live")
	rig.Output(t, d.relay.Command("token", "--rotate"))
	p.waitText("#access", "Access was withdrawn")
}

func TestSettlingIsShownUnlessBrief(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ada := d.open("Ada", phone, running(`
		window.waits = [];
		const realTimeout = setTimeout;
		window.setTimeout = (run, wait, ...rest) => (String(rest[0]).includes("What you type is held") && waits.push(wait), realTimeout(run, wait, ...rest))`))
	d.botActs("", client.Action{Action: "type", Text: "bot"})
	d.x.Pause()
	ada.takeOver().waitText("#toasts", "What you type is held")
	look("settling", nil, ada)
	if !ada.Is("waits[0] >= 300") {
		t.Error("the notice would flash at a takeover that settles at once")
	}
	d.x.Resume()
	ada.WaitFor("!" + visible(".toast"))
}
