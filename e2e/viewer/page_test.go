package viewer_test

import (
	"fmt"
	"image"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	cdplog "github.com/chromedp/cdproto/log"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

// A page is a window that a person uses. A script error or a breach of the page's policy fails the test.
type page struct {
	*browser.Tab
	t       testing.TB
	prompts atomic.Int32 // times asked before leaving; the answer is always yes
}

func openPage(t testing.TB, address string, setup ...func(*page)) *page {
	t.Helper()
	var faults atomic.Pointer[string]
	t.Cleanup(func() {
		if fault := faults.Load(); fault != nil {
			t.Errorf("the page reported: %s", *fault)
		}
	})
	p := &page{Tab: newWindow(t), t: t}
	rig.Check(t, chromedp.Listen(p.Context, func(event any) {
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			faults.Store(new(e.ExceptionDetails.Text + " " + e.ExceptionDetails.Exception.Description))
		case *cdplog.EventEntryAdded:
			if e.Entry.Source == "security" {
				faults.Store(&e.Entry.Text)
			}
		case *cdppage.EventJavascriptDialogOpening:
			p.prompts.Add(1)
			go chromedp.Call(p.Context, cdppage.HandleJavaScriptDialog, cdppage.HandleJavaScriptDialogParams{Accept: true}) //nolint:errcheck // a prompt left open fails the test
		}
	}))
	sized(1000, 760, 1)(p)
	for _, apply := range setup {
		apply(p)
	}
	p.Navigate(address)
	return p
}

func call[P, R any](p *page, command cdp.Command[P, R], params P) R {
	p.t.Helper()
	result, err := chromedp.Call(p.Context, command, params)
	rig.Check(p.t, err)
	return result
}

func sized(width, height int64, density float64) func(*page) {
	return func(p *page) {
		call(p, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: width, Height: height, DeviceScaleFactor: density})
	}
}

func phone(p *page) {
	call(p, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 390, Height: 760, DeviceScaleFactor: 2, Mobile: true})
	call(p, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true, MaxTouchPoints: 5})
}

// running has the page run a script before its own.
func running(script string) func(*page) {
	return func(p *page) {
		call(p, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	}
}

func (p *page) run(script string) { p.t.Helper(); browser.Eval[bool](p.Tab, script+"; true") }

func visible(selector string) string {
	return fmt.Sprintf(`document.querySelector(%q)?.checkVisibility()`, selector)
}

// waitText waits until a visible element holds the text.
func (p *page) waitText(selector, text string) {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf(`%s && document.querySelector(%q).textContent.includes(%q)`, visible(selector), selector, text))
}

func (p *page) waitFreshness(freshness string) *page {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf(`document.querySelector("#app")?.dataset.freshness === %q`, freshness))
	return p
}

type point struct{ X, Y float64 }

// middle waits for an element to be visible, and returns its middle.
func (p *page) middle(selector string) point {
	p.t.Helper()
	p.WaitFor(visible(selector))
	return browser.Eval[point](p.Tab, fmt.Sprintf(`{
		const target = document.querySelector(%q);
		target.scrollIntoView({block: "nearest", inline: "nearest"});
		const box = target.getBoundingClientRect();
		({X: box.x + box.width / 2, Y: box.y + box.height / 2}) }`, selector))
}

// over returns where the page shows a pixel of the screen.
func (p *page) over(pixel image.Point) point {
	p.t.Helper()
	return browser.Eval[point](p.Tab, fmt.Sprintf(`{
		const box = canvas.getBoundingClientRect();
		({X: box.x + %d.5 * box.width / canvas.width, Y: box.y + %d.5 * box.height / canvas.height}) }`, pixel.X, pixel.Y))
}

func (p *page) click(selector string) {
	p.t.Helper()
	at := p.middle(selector)
	p.Do(chromedp.MouseClickXY(at.X, at.Y))
}

func (p *page) mouse(kind input.DispatchMouseEventType, pixel image.Point, buttons int64) {
	p.t.Helper()
	at := p.over(pixel)
	params := input.DispatchMouseEventParams{Type: kind, X: at.X, Y: at.Y, Buttons: buttons, Button: "left", ClickCount: 1}
	if kind == "mouseMoved" && buttons == 0 {
		params.Button = "none"
	}
	call(p, input.DispatchMouseEvent, params)
}

func (p *page) takeOver() *page {
	p.t.Helper()
	p.click("#takeover")
	p.waitText("#chip", "You are in control")
	return p
}

func (p *page) takeOverWith(reason string, private bool) {
	p.t.Helper()
	p.click("#options-button")
	p.insert(reason)
	if private {
		p.click("#options-private")
	}
	p.click("#options-confirm")
	p.waitText("#chip", "You are in control")
}

func (p *page) handBack() {
	p.t.Helper()
	p.click("#handback")
	p.waitText("#chip", "Bot is in control")
}

// The modifiers of the DevTools protocol.
const (
	alt = 1 << iota
	ctrl
	meta
	shift
)

// down presses a key, which the layout calls key and a US keyboard calls code.
func (p *page) down(key, code string, modifiers int64, commands ...string) {
	p.t.Helper()
	params := input.DispatchKeyEventParams{Type: "keyDown", Key: key, Code: code, Modifiers: modifiers, Commands: commands}
	if len([]rune(key)) == 1 && modifiers&(ctrl|meta) == 0 {
		params.Text = key
	}
	call(p, input.DispatchKeyEvent, params)
}

func (p *page) up(key, code string, modifiers int64) {
	p.t.Helper()
	call(p, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyUp", Key: key, Code: code, Modifiers: modifiers})
}

func (p *page) press(key, code string, modifiers int64, commands ...string) {
	p.t.Helper()
	p.down(key, code, modifiers, commands...)
	p.up(key, code, modifiers)
}

func (p *page) write(text string) {
	p.t.Helper()
	for _, character := range text {
		p.press(string(character), "", 0)
	}
}

// compose shows an input method's draft, and insert commits text.
func (p *page) compose(draft string) {
	p.t.Helper()
	end := int64(len([]rune(draft)))
	call(p, input.ImeSetComposition, input.ImeSetCompositionParams{Text: draft, SelectionStart: end, SelectionEnd: end})
}

func (p *page) insert(text string) {
	p.t.Helper()
	call(p, input.InsertText, input.InsertTextParams{Text: text})
}

func (p *page) picture() *image.RGBA { p.t.Helper(); return p.Canvas("#canvas") }
