package viewer_test

import (
	"fmt"
	"image"
	"net/url"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

// A laptop's clipboard is shared by all the windows, so tests that use it are not parallel.
type laptop struct{ *page }

func (d *desk) laptop() laptop {
	useWholeChromium(d.t)
	p := openPage(d.t, d.relay.URL+"/healthz")
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		grant := cdpbrowser.SetPermissionParams{Permission: &cdpbrowser.PermissionDescriptor{Name: name}, Setting: "granted"}
		_, err := chromedp.CallBrowser(p.Context, cdpbrowser.SetPermission, grant)
		rig.Check(d.t, err)
	}
	return laptop{p}
}

func (l laptop) copy(text string) {
	l.t.Helper()
	l.click("body")
	browser.Eval[bool](l.Tab, fmt.Sprintf("navigator.clipboard.writeText(%q).then(() => true)", text))
}

func (l laptop) copyPicture() {
	l.t.Helper()
	l.click("body")
	browser.Eval[bool](l.Tab, `new Promise((done) => Object.assign(document.createElement("canvas"), {width: 9, height: 9}).toBlob(done))
		.then((png) => navigator.clipboard.write([new ClipboardItem({"image/png": png})])).then(() => true)`)
}

func (l laptop) want(text string) {
	l.t.Helper()
	rig.Eventually(l.t, fmt.Sprintf("%q on this device's clipboard", text), func() bool {
		return browser.Eval[string](l.Tab, "navigator.clipboard.readText()") == text
	})
}

// copyPage has a picture, a Copy button and an editor, one below the other, and lists what is pasted into it.
const copyPage = `<style>body {margin:0;background:teal} [id] {display:block;width:100%;height:100px}</style>
<img id=photo><button id=copier>Copy</button><div id=editor contenteditable></div><script>
	photo.src = Object.assign(document.createElement("canvas"), {width: 9, height: 9}).toDataURL();
	window.pastes = [];
	document.onpaste = (event) => {
		const data = event.clipboardData, rich = data.types.includes("text/html") ? "rich " : "";
		pastes.push(data.files.length ? "picture" : rich + data.getData("text/plain"));
		event.preventDefault();
	};
	window.fill = (word) => { editor.innerHTML = "<b>" + word + "</b>"; editor.focus(); getSelection().selectAllChildren(editor) };
	copier.onclick = () => { fill("button"); document.execCommand("copy") };
</script>`

// slowNotices keeps the relay's notices from the page while window.withheld is a list.
var slowNotices = running(`
	window.deliver = () => { const late = withheld; withheld = null; late.forEach((send) => send()) };
	window.WebSocket = class extends WebSocket {
		constructor(...call) {
			super(...call);
			this.addEventListener("message", (event) => {
				if (!window.withheld || new Uint8Array(event.data)[0] !== 0x12) return;
				event.stopImmediatePropagation();
				withheld.push(() => this.dispatchEvent(new MessageEvent("message", {data: event.data})));
			});
		}
	}`)

// A copier is a person at a screen that shows copyPage.
type copier struct {
	*page
	remote *browser.Tab
}

func (c copier) spot(id string) image.Point {
	return browser.Eval[image.Point](c.remote, fmt.Sprintf(`({X: 200, Y: Math.round(screenY + outerHeight - innerHeight + %s.offsetTop + 50)})`, id))
}

func (c copier) paste() { c.t.Helper(); c.press("v", "KeyV", ctrl, "paste") }

func (c copier) wantPasted(what string) {
	c.t.Helper()
	c.remote.WaitFor("pastes.length")
	if got := browser.Eval[string](c.remote, "pastes.splice(0).join()"); got != what {
		c.t.Errorf("pasted %q, want %q", got, what)
	}
}

// leave is a visit to another window.
func (c copier) leave() { c.run(`dispatchEvent(new Event("blur"))`) }

// pasteAndChoose answers the question of which clipboard with its first or last button.
func (c copier) pasteAndChoose(button string) {
	c.t.Helper()
	c.paste()
	c.waitText("#toasts", "which clipboard")
	c.run(`toasts.getAnimations({subtree: true}).forEach((rise) => rise.finish())`)
	look("which-clipboard", nil, c.page)
	if !c.Is(`new Set([...toasts.querySelectorAll("button")].map((button) => button.offsetTop)).size === 1`) {
		c.t.Error("the answers are on different rows")
	}
	c.click(".toast button:" + button + "-of-type")
}

func (c copier) fill(word string) { browser.Eval[bool](c.remote, fmt.Sprintf("fill(%q), true", word)) }

// copyImage uses the browser's own menu.
func (c copier) copyImage(x *rig.Xvnc) {
	c.t.Helper()
	at, inMenu := c.over(c.spot("photo")), c.spot("photo").Add(image.Pt(8, 8))
	before := x.Screenshot().RGBAAt(inMenu.X, inMenu.Y)
	call(c.page, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mousePressed", X: at.X, Y: at.Y, Button: "right", Buttons: 2, ClickCount: 1})
	call(c.page, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mouseReleased", X: at.X, Y: at.Y, Button: "right", ClickCount: 1})
	menuShown := func() bool { return x.Screenshot().RGBAAt(inMenu.X, inMenu.Y) != before }
	rig.Eventually(c.t, "the menu", menuShown)
	c.write("y") // the letter of Copy image
	rig.Eventually(c.t, "the menu to close", func() bool { return !menuShown() })
	c.fill("")
}

func TestNewerClipboardWins(t *testing.T) {
	d := newDesk(t)
	remote := browser.HeadedIn(t, rig.NewNetwork(t), d.x.Display)
	remote.Navigate("data:text/html," + url.PathEscape(copyPage))
	here := d.laptop()
	c := copier{d.open("Ada", withoutWebRTC, slowNotices).takeOver(), remote}
	c.clickAt(c.over(c.spot("editor")), 1)
	remote.WaitFor("document.activeElement === editor")
	// pasteUnheard pastes before the page has heard of the copy: once the relay knows of it, and then at once.
	pasteUnheard := func(want string, makeCopy func()) {
		t.Helper()
		for _, relayKnows := range []string{"withheld.length", "true"} {
			here.copy("password")
			c.run("window.withheld = []")
			makeCopy()
			c.WaitFor(relayKnows)
			c.paste()
			c.wantPasted("rich " + want)
			c.run("deliver()")
			here.want(want)
		}
	}

	t.Log("this device's text, twice")
	here.copy("password")
	for range 2 {
		c.paste()
		c.wantPasted("password")
	}

	t.Log("no text here, after text was pasted")
	for _, replace := range []func(){here.copyPicture, func() { here.copy("") }} {
		replace()
		c.paste()
		c.waitText("#toasts", "only text")
	}
	here.copy("next")
	c.paste()
	c.wantPasted("next") // and nothing before it

	t.Log("Copy image")
	c.copyImage(d.x)
	c.paste()
	c.wantPasted("picture")
	c.press("Insert", "Insert", shift, "paste")
	c.wantPasted("picture")
	here.want("next")

	t.Log("another window, where the same text may have been copied again")
	c.leave()
	c.pasteAndChoose("first")
	c.wantPasted("picture")

	t.Log("another window, where other text was copied")
	c.leave()
	here.copy("other")
	c.paste()
	c.wantPasted("other")

	t.Log("cut and pasted within a round trip, with a picture here")
	here.copyPicture()
	c.run("window.withheld = []")
	c.fill("moved")
	c.press("x", "KeyX", ctrl)
	c.paste()
	c.run("deliver()")
	c.wantPasted("rich moved")
	here.want("moved")
	c.WaitFor(`!toasts.textContent.includes("only text")`)

	t.Log("cut and pasted within a round trip")
	pasteUnheard("cut", func() { c.fill("cut"); c.press("x", "KeyX", ctrl) })
	c.paste()
	c.wantPasted("rich cut")
	c.click("#clipboard-button")
	c.click("#clipboard-paste")
	c.wantPasted("rich cut")

	t.Log("a page's Copy button, likewise")
	button := c.over(c.spot("copier"))
	pasteUnheard("button", func() { c.clickAt(button, 1) })

	t.Log("Ctrl+C that copies nothing")
	c.fill("")
	here.copy("password")
	c.press("c", "KeyC", ctrl)
	c.paste()
	c.wantPasted("password")

	t.Log("a browser that refuses to copy, and a visit to another window")
	c.run("document.execCommand = () => false")
	c.fill("refused")
	c.press("c", "KeyC", ctrl)
	c.waitText("#toasts", "Copy here")
	c.paste()
	c.wantPasted("rich refused")
	phone(c.page)
	for _, choice := range []struct{ button, pasted string }{{"first", "rich refused"}, {"last", "password"}} {
		c.leave()
		c.pasteAndChoose(choice.button)
		c.wantPasted(choice.pasted)
	}

	t.Log("a screen that gives out no text, as under Hermes")
	d.x.Run("tigervncconfig", "-set", "SendCutText=0")
	c.run("delete document.execCommand; window.withheld = []")
	c.fill("kept")
	c.press("c", "KeyC", ctrl)
	c.WaitFor("withheld.length")
	c.run("deliver()")
	c.paste()
	c.wantPasted("rich kept")
	here.want("password")
}
