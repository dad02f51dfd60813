package story

import (
	"fmt"
	"image"
	"image/color"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/internal/rig/link"
)

// A phone is used by touch alone.
type phone struct {
	*browser.Tab
	tb      rig.TB
	onScene func(scene string, phone *browser.Tab)
}

// keepToasts is for a failure's report, by when the toast that says why input was refused has gone.
const keepToasts = `var told = []; addEventListener("load", () => new MutationObserver(() => told.push(toasts.innerText)).observe(toasts, {childList: true}))`

func newPhone(tb rig.TB, over *link.Link, look func(string, *browser.Tab)) phone {
	p := phone{browser.HeadlessIn(tb, over.Network), tb, look}
	p.BecomePhone()
	p.Focus()
	send(p, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: keepToasts})
	return p
}

func (p phone) look(scene string) {
	if p.onScene != nil {
		p.onScene(scene, p.Tab)
	}
}

func send[Params, Result any](p phone, command cdp.Command[Params, Result], params Params) {
	_, err := chromedp.Call(p.Context, command, params)
	rig.Check(p.tb, err)
}

// await polls within the page, which is prompt enough to be timed.
func (p phone) await(condition string) {
	p.tb.Helper()
	if !p.Is(fmt.Sprintf(`new Promise((resolve) => {
		const end = Date.now() + %d;
		const look = () => (%s) ? resolve(true) : Date.now() > end ? resolve(false) : setTimeout(look, 10);
		look();
	})`, rig.Patience.Milliseconds()*9/10, condition)) {
		p.tb.Fatalf("the phone never had %s; it shows %q, and was told %q", condition,
			browser.Eval[string](p.Tab, "document.body.innerText"), browser.Eval[[]string](p.Tab, "told"))
	}
}

func (p phone) awaitText(selector, text string) {
	p.tb.Helper()
	p.await(fmt.Sprintf(`document.querySelector(%[1]q).checkVisibility() && document.querySelector(%[1]q).innerText.includes(%[2]q)`, selector, text))
}

// awaitColour waits until the live picture has a colour at a pixel of the screen.
func (p phone) awaitColour(at image.Point, c color.RGBA) {
	p.tb.Helper()
	p.await(fmt.Sprintf(`app.dataset.freshness === "live" && canvas.getContext("2d").getImageData(%d, %d, 1, 1).data.join() === "%d,%d,%d,255"`,
		at.X, at.Y, c.R, c.G, c.B))
}

func (p phone) tapOn(selector string) { p.tap(selector, "0.5", "0.5") }

func (p phone) tapScreen(at image.Point) {
	p.tap("#canvas", fmt.Sprint(at.X, " / canvas.width"), fmt.Sprint(at.Y, " / canvas.height"))
}

// tap touches an element at the fractions of its size that two expressions give.
func (p phone) tap(selector, across, down string) {
	at := browser.Eval[[2]float64](p.Tab, fmt.Sprintf(
		`{ const box = document.querySelector(%q).getBoundingClientRect(); [box.x + %s * box.width, box.y + %s * box.height] }`, selector, across, down))
	send(p, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: at[0], Y: at[1]}}})
	send(p, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}})
}

// write types as a soft keyboard does, once the page has called one up.
func (p phone) write(text string) {
	p.await(`document.activeElement.id === "field" && field.inputMode !== "none"`)
	for _, character := range text {
		send(p, input.InsertText, input.InsertTextParams{Text: string(character)})
	}
}

func (p phone) pressEnter() {
	for _, kind := range []input.DispatchKeyEventType{"keyDown", "keyUp"} {
		send(p, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Key: "Enter", Code: "Enter"})
	}
}
