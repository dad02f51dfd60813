package viewer_test

import (
	"flag"
	"image"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/emulation"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

var shots = flag.String("shots", "", "save a screenshot of each state, light and dark, in this `directory`")

// misfits lists the visible controls that stick out of the window, overlap another, or have no name.
const misfits = `{
	const controls = [...document.querySelectorAll("header a, header p, #actions button, #fill :is(input, button), #reason, dialog, [popover], .card, .panel, .toast")]
		.filter((e) => e.checkVisibility() && getComputedStyle(e.closest("header") ?? e).clipPath === "none");
	const floats = (e) => e.matches("dialog, [popover], [aria-expanded=true] + #menu *");
	const overlap = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
	controls.filter((e) => {
		const box = e.getBoundingClientRect();
		const nameless = e.matches("a, button") && !(e.ariaLabel || e.textContent.trim());
		return nameless || box.left < 0 || box.right > innerWidth ||
			controls.some((other) => other !== e && !floats(e) && !floats(other) && overlap(box, other.getBoundingClientRect()));
	}).map((e) => e.id || e.className) }`

// look checks that the page is in order on each device.
func look(state string, desktop, phone *page) {
	for device, p := range map[string]*page{"desktop": desktop, "phone": phone} {
		if p == nil {
			continue
		}
		if found := browser.Eval[[]string](p.Tab, misfits); len(found) > 0 {
			p.t.Errorf("%s on a %s: out of place or nameless: %v", state, device, found)
		}
		if *shots != "" {
			p.save(device + "-" + state)
		}
	}
}

// prefer sets the colour scheme, without a transition to it.
func (p *page) prefer(scheme string) {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"}}
	call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
}

func (p *page) save(name string) {
	for _, scheme := range []string{"dark", "light"} {
		p.prefer(scheme)
		rig.SavePNG(p.t, filepath.Join(*shots, name+"-"+scheme+".png"), p.Screenshot())
	}
}

func TestLooks(t *testing.T) {
	t.Parallel()
	x, build := startScreen(t, image.Pt(1280, 720)), startScreen(t, image.Pt(1024, 640))
	build.Start("xterm", "-fa", "DejaVu Sans Mono", "-geometry", "120x34+0+0", "-rv", "-hold", "-e", "ls", "-l", "--color", "/usr/bin")
	if *shots != "" {
		site := httptest.NewServer(http.FileServer(http.Dir("testdata")))
		t.Cleanup(site.Close)
		x.StartChromium("--host-resolver-rules=MAP portal.localhost "+site.Listener.Addr().String()+", MAP * ~NOTFOUND", "http://portal.localhost/login.html")
		rig.Eventually(t, "the form", func() bool {
			return x.Screenshot().RGBAAt(640, 400).R == 0xff && x.Screenshot().RGBAAt(9, 700).R < 0xf0
		})
	}
	d := &desk{t, x, rig.StartRelay(t, "--screen", "desk="+x.Source(), "--screen", "build="+build.Source(), "--screen", "spare=unix:"+rig.Dir(t)+"/none")}
	base, wide := plain(d.relay.URL), sized(1288, 823, 1)
	ada, bob := d.open("Ada", wide), d.open("Bob Featherstonehaugh-Cholmondeley", phone)
	both := func(state string, ready func(*page)) {
		ready(ada)
		ready(bob)
		look(state, ada, bob)
	}

	both("watching", func(p *page) { p.WaitFor(`document.querySelector("#people-count").textContent === "2"`) })
	bob.click("#menu-button")
	look("menu", nil, bob)
	both("people", func(p *page) { p.click("#people-button") })
	both("options", func(p *page) { p.click("#options-button") })
	both("refused", func(p *page) { p.click("#options-cancel"); p.click("#canvas") })

	ada.takeOverWith("Sign in to the supplier portal", false)
	ada.mouse("mousePressed", image.Pt(720, 452), 1)
	ada.mouse("mouseReleased", image.Pt(720, 452), 0)
	ada.insert("correct horse")
	both("ada-holds", func(p *page) { p.waitText("#reason", "Sign in"); p.run("toasts.replaceChildren()") })
	ada.click("#keys-button")
	ada.click("#clipboard-button")
	look("clipboard", ada, nil)
	ada.click("#clipboard-cancel")

	bob.takeOverWith("", true)
	both("bob-holds", func(p *page) { p.WaitFor(visible("#curtain") + "||" + visible("#private")) })
	bob.handBack()
	bob.takeOver()

	x.Pause()
	both("stale", func(p *page) { p.waitFreshness("stale") })
	x.Resume()
	both("wall", func(p *page) {
		p.Navigate(base + "/")
		p.WaitFor(visible(`li[data-freshness="live"] canvas`) + "&&" + visible(`li[data-freshness="withheld"]`))
	})
	d.relay.Kill()
	both("wall-lost", func(p *page) { p.waitText("#summary", "reach") })
	d.relay.Restart()
	both("offline", func(p *page) { p.Navigate(base + "/screens/spare/"); p.waitFreshness("offline") })
	both("gate", func(p *page) { p.Navigate(base + "/#token=nonsense"); p.waitText("#access", "link") })
	empty := rig.StartRelay(t, "--hermes", t.TempDir())
	both("empty", func(p *page) {
		p.Navigate(empty.URL + "/#token=" + empty.Token("watch"))
		p.waitText("#empty", "No screens")
	})
}
