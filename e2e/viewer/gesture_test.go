package viewer_test

import (
	"image"
	"testing"

	"github.com/chromedp/cdproto/input"
)

// clickAt is the given click of a series, as the system counts them.
func (p *page) clickAt(at point, count int64) {
	p.t.Helper()
	call(p, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mousePressed", X: at.X, Y: at.Y, Button: "left", Buttons: 1, ClickCount: count})
	call(p, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mouseReleased", X: at.X, Y: at.Y, Button: "left", ClickCount: count})
}

// enter presses Enter, or repeats it.
func (p *page) enter(repeat bool) {
	p.t.Helper()
	call(p, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "Enter", Code: "Enter", Text: "\r", WindowsVirtualKeyCode: 13, AutoRepeat: &repeat})
}

// stoppedTouchClock stamps touches with window.touchTime, so that a slow machine cannot stretch a double tap.
var stoppedTouchClock = running(`
	window.touchTime = 0;
	Object.defineProperty(PointerEvent.prototype, "timeStamp", {get: () => touchTime})`)

func TestGestureStaysWhereItBegan(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	pressed := d.buttons()
	// Both windows are filled by the picture, so that it lies under the dialogs and toasts.
	laptop, mobile := d.open("Ada", sized(800, 660, 1)), d.open("Bob", phone, sized(760, 660, 1), stoppedTouchClock, tabletPen)
	timed := func(tap func(point)) func(point, int64) {
		return func(at point, count int64) {
			if count == 1 {
				mobile.run("touchTime += 1000")
			}
			tap(at)
		}
	}
	devices := []struct {
		name string
		*page
		poke func(at point, count int64)
	}{
		{"mouse", laptop, laptop.clickAt},
		{"finger", mobile, timed(mobile.tap)},
		{"pen", mobile, timed(func(at point) { mobile.stroke(at, at)() })},
	}
	for _, p := range devices {
		// onlyAMeantClickLands shows up any press that came before its own.
		onlyAMeantClickLands := func(after string) {
			t.Helper()
			t.Log(p.name, "after", after)
			p.poke(p.over(image.Pt(400, 200)), 1)
			pressed.want("1@400,200")
		}
		double := func(selector, thenHolder string) {
			t.Helper()
			at := p.middle(selector)
			p.poke(at, 1)
			p.waitText("#chip", thenHolder)
			p.poke(at, 2)
		}
		p.poke(p.middle("#options-button"), 1)
		double("#options-confirm", "You are")
		onlyAMeantClickLands("a dialog's button")

		p.poke(p.middle("#menu-button"), 1)
		p.poke(p.middle("#people-button"), 1)
		p.WaitFor(visible("#people"))
		p.poke(p.over(image.Pt(380, 100)), 1)
		p.WaitFor("!" + visible("#people"))
		p.poke(p.over(image.Pt(380, 100)), 2)
		onlyAMeantClickLands("closing a panel")

		double("#handback", "Bot is")
		p.poke(p.over(image.Pt(400, 200)), 1)
		p.WaitFor(`toasts.firstChild?.getAnimations().length === 0`)
		double(".toast button", "You are")
		onlyAMeantClickLands("a toast's button")

		at := p.over(image.Pt(400, 200))
		p.poke(at, 1)
		p.poke(at, 2)
		pressed.want("1@400,200 1@400,200")
		p.poke(p.middle("#handback"), 1)
		p.waitText("#chip", "Bot is")
	}
	d.wantLease("agent", 12)

	t.Log("held keys")
	term, p := d.terminal(), laptop
	holdEnter := func(thenHolder string) {
		t.Helper()
		p.enter(false)
		p.waitText("#chip", thenHolder)
		p.enter(true)
		p.enter(true)
		p.up("Enter", "Enter", 0)
	}
	p.takeOver().press("Escape", "Escape", shift)
	holdEnter("Bot is")
	p.WaitFor(`document.activeElement === takeover`)
	holdEnter("You are")
	p.click("#menu-button")
	p.click("#people-button")
	p.press("Escape", "Escape", 0)
	p.WaitFor("!" + visible("#people"))
	p.write(".")
	term.want(".")
	holdEnter("You are")
	term.want("\r\r\r")
	d.wantLease("human", 15)
}
