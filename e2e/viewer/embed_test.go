package viewer_test

import (
	"context"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

// hostAddress is another site than the relay's 127.0.0.1.
const hostAddress = "127.0.0.2"

// hostScript notes what each frame says, and lets a test speak for the host. The backend ignores screens in `neglected`.
const hostScript = `if (window === top) {
	const realFetch = fetch;
	Object.assign(window, {heard: [], neglected: []});
	window.fetch = (path, options) => (neglected.includes(path.split("/").pop()) ? new Promise(() => {}) : realFetch(path, options));
	addEventListener("message", ({source, data}) => heard.push({...data, from: [...document.querySelectorAll("iframe")].find((f) => f.contentWindow === source).title}));
	window.last = (from, type) => heard.findLast((m) => m.from === from && m.type === type) ?? {};
	window.command = (screen, message) => new Promise((answer) => {
		const id = Math.random();
		addEventListener("message", ({data}) => data.id === id && answer(data.ok ? "ok" : data.code));
		document.querySelector("#" + screen + " iframe").contentWindow.postMessage({screenrelay: 1, id, ...message}, "*");
	}) }`

// deniedStorage is how a browser that blocks third parties treats a frame.
var deniedStorage = running(`window.denied = ["localStorage", "sessionStorage", "BroadcastChannel"].map((name) =>
	Object.defineProperty(window, name, {get() { throw new DOMException("denied", "SecurityError") }}))`)

// A product is examples/embed.js, showing the created screens desk and other.
type product struct {
	*page
	*desk
	other *rig.Xvnc
	admin client.Client
}

// newCustomers has the screens, and no page yet.
func newCustomers(t *testing.T) product {
	ours, theirs := startScreen(t, image.Pt(640, 400)), startScreen(t, image.Pt(480, 300))
	ours.Fill(ours.Bounds(), 0x336699)
	theirs.Fill(theirs.Bounds(), 0x996633)
	settings := filepath.Join(rig.Dir(t), "config.yaml")
	rig.Check(t, os.WriteFile(settings, fmt.Appendf(nil, `{embed_origins: ["http://%s:*"], templates: {
		desk: {source: %q, isolate: false}, other: {source: %q, isolate: false}}}`, hostAddress, ours.Source(), theirs.Source()), 0o600))
	d := &desk{t, ours, rig.StartRelay(t, "--config", settings)}
	p := product{desk: d, other: theirs, admin: d.relay.Client(d.relay.Token("admin"))}
	p.create("desk")
	p.create("other")
	return p
}

func newProduct(t *testing.T, setup ...func(*page)) product {
	p := newCustomers(t)
	node := exec.Command("node", "../../examples/embed.js", "desk", "other")
	node.Env = append(os.Environ(), "RELAY="+p.relay.URL, "ADMIN_TOKEN="+p.admin.Token, "HOST="+hostAddress, "PORT=0", "TTL=8s")
	site, address := rig.Start(t, node), regexp.MustCompile(`http://\S+/`)
	rig.Eventually(t, "the example to listen", func() bool { return address.MatchString(site.Output()) })
	p.page = p.laptop().page
	running(hostScript)(p.page)
	for _, step := range setup {
		step(p.page)
	}
	p.Navigate(address.FindString(site.Output()))
	return p
}

func (p product) create(screen string) {
	_, err := p.admin.CreateScreen(p.desk.t.Context(), client.NewScreen{Name: screen, Template: screen})
	rig.Check(p.desk.t, err)
}

// frame waits until the host has heard that a screen is live, and returns the page in its frame.
func (p product) frame(screen string) *page {
	p.hear(screen, "state", `m.freshness === "live" && m.width`)
	return p.inFrame(screen)
}

func (p product) inFrame(screen string) *page {
	targets, err := chromedp.Targets(p.Context)
	rig.Check(p.desk.t, err)
	viewer := browser.Eval[string](p.Tab, "sessionStorage.viewer")
	i := slices.IndexFunc(targets, func(found *target.Info) bool {
		return found.Type == "iframe" && strings.Contains(found.URL, "/screens/"+screen) && strings.Contains(found.URL, viewer)
	})
	tab := *p.Tab
	var detach context.CancelFunc
	tab.Context, detach = chromedp.NewContext(p.Context, chromedp.WithTargetID(targets[i].TargetID), chromedp.WithDetachOnCancel())
	p.desk.t.Cleanup(detach)
	rig.Check(p.desk.t, chromedp.Do(tab.Context))
	return &page{Tab: &tab, t: p.desk.t}
}

// hear waits until a frame's last message m of a type meets a condition.
func (p product) hear(screen, kind, condition string) {
	p.desk.t.Helper()
	p.WaitFor(fmt.Sprintf(`((m) => %s)(last(%q, %q))`, condition, screen, kind))
}

func (p product) command(message, want string) {
	p.desk.t.Helper()
	if got := browser.Eval[string](p.Tab, `command("desk", `+message+`)`); got != want {
		p.desk.t.Fatalf("%.60s is answered %s, want %s", message, got, want)
	}
}

// issue makes a token, and the command that brings it to a frame.
func (p product) issue(request client.NewToken) (id, message string) {
	p.desk.t.Helper()
	issued, err := p.admin.CreateToken(p.desk.t.Context(), request)
	rig.Check(p.desk.t, err)
	return issued.ID, fmt.Sprintf(`{type: "token", token: %q}`, issued.Token)
}

// give makes a token, and sends it to the frame of desk.
func (p product) give(request client.NewToken, want string) (id string) {
	p.desk.t.Helper()
	id, message := p.issue(request)
	p.command(message, want)
	return id
}

// inDesk converts a point of desk's frame to one of the host's page.
func (p product) inDesk(at point) point {
	corner := browser.Eval[point](p.Tab, `{ const {x, y} = document.querySelector("#desk iframe").getBoundingClientRect(); ({X: x + 1, Y: y + 1}) }`)
	return point{corner.X + at.X, corner.Y + at.Y}
}

func (p product) shoot(state string) {
	if *shots != "" {
		p.save("embedded-" + state)
	}
}

func TestAnotherSiteEmbedsTwoScreens(t *testing.T) {
	t.Parallel()
	p := newProduct(t)
	ours, theirs := p.frame("desk"), p.frame("other")
	rig.WaitSamePicture(t, p.other.Screenshot, theirs.picture)
	if theirs.Is(`JSON.stringify([location, localStorage, sessionStorage]).includes("eyJ") || document.querySelector("a[href]") || ` + visible("#takeover") + "||" + visible("#replay")) {
		t.Error("the frame keeps a token, has a link, or shows a button that its host has hidden")
	}
	deniedStorage(ours)
	ours.run("location.reload()")
	ours.WaitFor(`window.denied && document.querySelector("#app")?.dataset.freshness === "live"`)
	p.hear("desk", "state", `m.width === 640 && m.holder === "bot" && m.may_control`)
	theirs.run(`parent[0].postMessage({screenrelay: 1, type: "takeover"}, "*")`)
	p.command(`{type: "takeover", privat: true}`, "bad_request")
	p.command(`{type: "constructor"}`, "unknown_command")
	p.command(`{type: "hello", screenrelay: 2}`, "unsupported_version")
	p.command(`{type: "handback"}`, "not_holder")
	p.give(client.NewToken{Role: "control", Screen: "other"}, "wrong_screen")
	p.give(client.NewToken{Role: "admin"}, "forbidden")
	p.ask("Approve the payment.")
	p.hear("desk", "state", `m.help === "Approve the payment."`)
	p.command(`{type: "handback", outcome: "declined", note: "too dear"}`, "ok")
	p.wantAnswer(client.Declined, "too dear")
	p.wantLease("agent", 0)

	// The host's button gives the frame the keyboard, and the clipboard goes both ways.
	term := p.terminal()
	p.ask("Sign in, please.")
	p.Focus()
	p.click("#desk [name=takeover]")
	ours.WaitFor(`document.hasFocus() && document.activeElement === field`)
	p.write("a")
	term.want("a")
	p.x.SetSelection("CLIPBOARD", "copied")
	laptop{p.page}.want("copied")
	p.WaitFor(`navigator.clipboard.writeText("pasted").then(() => true)`)
	p.press("v", "KeyV", ctrl, "paste")
	term.want("\x16")
	if pasted := p.x.Selection("CLIPBOARD"); pasted != "pasted" || !ours.Is(visible("#menu-button")+" && document.fullscreenEnabled") {
		t.Errorf("the screen's clipboard has %q, or the frame cannot fill the display", pasted)
	}
	p.shoot("laptop")
	p.press("Escape", "Escape", shift)
	p.WaitFor(`document.activeElement.name === "handback"`)
	p.run(`document.querySelector("#desk iframe").focus()`)
	p.command(`{type: "focus"}`, "ok")

	// A third token is due only once the first has expired.
	ours.run(`window.calls = 0; window.WebSocket = class extends WebSocket { constructor(...call) { super(...call); calls++ } }`)
	p.run(`heard = heard.filter((m) => m.type === "state")`)
	p.WaitFor(`heard.filter((m) => m.from === "desk" && m.command === "token" && m.ok).length >= 3 && neglected.push("desk")`)
	p.write("b")
	term.want("b")
	if p.wantLease("human", 1); ours.Is("calls") {
		t.Error("a renewal made a new connection")
	}

	// Another token takes the takeover on, with what is typed meanwhile.
	p.give(client.NewToken{Role: "watch", Screen: "desk"}, "forbidden")
	ours.run(`const realFetch = fetch; window.fetch = (url, options) => {
		if (options.body?.includes("epoch")) field.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", code: "Enter"}));
		window.fetch = options.body?.includes("epoch") ? realFetch : fetch;
		return realFetch(url, options) }`)
	id := p.give(client.NewToken{Role: "control", Screen: "desk"}, "ok")
	term.want("\r")
	if p.wantLease("human", 2); !p.state().Lease.Private || p.Is(`heard.some((m) => m.holder === "other")`) {
		t.Error("the takeover became public, or looked like another's")
	}

	rig.Check(t, p.admin.RevokeToken(t.Context(), id))
	p.hear("desk", "ended", `m.code === "token_revoked"`)
	ours.waitFreshness("ended").waitText("#veil", "does not hand back")
	p.command(`{type: "handback"}`, "not_connected")
	rig.Check(t, p.admin.Screen("other").Delete(t.Context(), client.Deletion{}))
	p.hear("other", "ended", `m.code === "screen_deleted"`)
	theirs.waitFreshness("ended").waitText("#veil", "This screen was deleted")
	theirs.run(`window.calls = 0; window.fetch = () => calls++; document.dispatchEvent(new Event("visibilitychange"))`)
	p.shoot("ended")
	p.give(client.NewToken{Role: "control", Screen: "desk", TTL: "4s"}, "ok")
	p.hear("desk", "ended", `m.code === "token_expired"`)
	p.wantLease("human", 3)
	p.run(`heard = heard.filter((m) => m.type !== "token_expiring")`)
	ours.run(`const realNow = Date.now; Date.now = () => realNow() + 15000`)
	p.hear("desk", "token_expiring", `m.expires_in === 0`) // for a host whose backend has failed once
	if theirs.Is("calls") {
		t.Error("the frame of a deleted screen goes on calling")
	}

	// A host that is asked twice sends two tokens at once, and the takeover follows both.
	_, first := p.issue(client.NewToken{Role: "control", Screen: "desk"})
	_, second := p.issue(client.NewToken{Role: "control", Screen: "desk"})
	p.command(`(command("desk", `+first+`), `+second+`)`, "ok")
	p.wantLease("human", 5)
	p.hear("desk", "state", `m.freshness === "live" && m.holder === "you"`)
	rig.WaitSamePicture(t, p.x.Screenshot, ours.picture)
	p.command(`{type: "handback", outcome: "done", note: "signed in"}`, "ok")
	p.wantAnswer(client.Done, "signed in")
	if ours.Is(`toasts.textContent.includes("lost control")`) {
		t.Error("the host's hand-back is told as a loss")
	}

	// On a phone, a finger scrolls the host's page until the person takes over.
	phone(p.page)
	call(ours, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true, MaxTouchPoints: 5})
	ours.WaitFor("innerWidth < 390")
	at := p.inDesk(ours.middle("#canvas"))
	p.touch("touchStart", at)
	for range 3 {
		at.Y -= 30
		p.touch("touchMove", at)
	}
	p.touch("touchCancel")
	p.WaitFor("scrollY > 0")
	p.command(`{type: "takeover"}`, "ok")
	rig.Eventually(t, "a tap to reach the screen", func() bool {
		p.tap(p.inDesk(ours.over(image.Pt(600, 200))))
		pointer, _ := p.x.Pointer()
		return pointer.In(image.Rect(595, 195, 605, 205))
	})
	p.shoot("phone")
}

func TestALowFrameOnASiteThatFalters(t *testing.T) {
	t.Parallel()
	p := newProduct(t, running(`if (window === top) neglected.push("desk")`))
	p.hear("desk", "ready", "m.screen")
	p.run(`const frame = document.querySelector("#desk iframe");
		Object.assign(frame.style, {width: "400px", height: "225px"});
		heard = [];
		frame.src = frame.src.replace("/?hide=header,buttons,stop", "?hide=stop")`)
	p.hear("desk", "ready", "m.screen")
	ours := p.inFrame("desk")
	if !ours.Is(`document.documentElement.dataset.hide === "stop"`) {
		t.Fatal("an address without its last slash loses its parameters")
	}
	p.run("neglected = []")
	ours.run(`const realNow = Date.now; Date.now = () => realNow() + 15000`)
	ours.waitFreshness("live")
	p.ask("Sign in, please. The bank wants the code that it has sent.")
	ours.waitText("#asked", "Sign in")
	p.shoot("low")
	if height := browser.Eval[int](ours.Tab, "scroller.clientHeight"); height < 60 {
		t.Errorf("the bars leave the picture %d px", height)
	}

	p.command(`{type: "takeover"}`, "ok")
	ours.run(`XMLHttpRequest.prototype.send = () => (window.sending = true);
		const chosen = new DataTransfer(), input = document.querySelector("input[type=file]");
		chosen.items.add(new File(["slow"], "slow.txt"));
		input.files = chosen.files;
		input.dispatchEvent(new Event("change"))`)
	ours.WaitFor("window.sending")
	p.give(client.NewToken{Role: "control", Screen: "desk"}, "uploading")
	p.command(`{type: "handback"}`, "uploading")

	rig.Check(t, p.admin.Screen("desk").Delete(t.Context(), client.Deletion{Force: true}))
	if !ours.waitFreshness("ended").Is("outlook.getBoundingClientRect().bottom < veil.getBoundingClientRect().bottom") {
		t.Error("the words of the end are cut off")
	}
}

func TestPagesFollowAScreensDeletionAndCreation(t *testing.T) {
	t.Parallel()
	p := newCustomers(t)
	wall := openPage(t, p.relay.URL+"/#token="+p.admin.Token)
	wall.waitText(`[data-screen="desk"] .cover`, "admin token")
	viewer := p.open("Ada")
	viewer.WaitFor(`performance.getEntriesByType("resource").some(({name}) => name.endsWith("screens/desk"))`)
	if viewer.Is(`performance.getEntriesByType("resource").some(({name}) => name.includes("embed"))`) {
		t.Error("a page in a window of its own loads the code for embedding")
	}
	// Even a page that was away meanwhile does not show the next screen of that name.
	viewer.run(`const realFetch = fetch; window.fetch = () => Promise.reject(); window.comeBack = () => (window.fetch = realFetch)`)
	rig.Check(t, p.admin.Screen("desk").Delete(t.Context(), client.Deletion{}))
	wall.WaitFor(`!document.querySelector('[data-screen="desk"]')`)
	p.create("desk")
	wall.WaitFor(visible(`[data-screen="desk"]`))
	viewer.run("comeBack()")
	viewer.waitFreshness("ended").waitText("#access", "This screen was deleted")
	look("deleted", viewer, nil)
	look("admin", wall, nil)
}
