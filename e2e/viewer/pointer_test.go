package viewer_test

import (
	"fmt"
	"image"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

// buttons follows the presses that reach the screen, each written as "button@x,y".
type buttons struct {
	t    *testing.T
	xev  *rig.Process
	seen int
}

var buttonPress = regexp.MustCompile(`(?s)ButtonPress.*?root:\((\d+,\d+)\).*?button (\d+)`)

func (d *desk) buttons() *buttons {
	b := &buttons{t: d.t, xev: d.x.Start("xev", "-geometry", "800x600+0+0", "-event", "button")}
	d.x.WaitWindow("Event Tester")
	return b
}

// want waits until the presses since the last call match the pattern.
func (b *buttons) want(pattern string) {
	b.t.Helper()
	rig.Retry(b.t, "buttons", func() error {
		var presses []string
		for _, press := range buttonPress.FindAllStringSubmatch(b.xev.Output(), -1)[b.seen:] {
			presses = append(presses, press[2]+"@"+press[1])
		}
		if !regexp.MustCompile("^" + pattern + "$").MatchString(strings.Join(presses, " ")) {
			return fmt.Errorf("got %v, want %s", presses, pattern)
		}
		b.seen += len(presses)
		return nil
	})
}

func (d *desk) waitPointer(at image.Point) {
	d.t.Helper()
	rig.Eventually(d.t, fmt.Sprint("the pointer at ", at), func() bool { got, _ := d.x.Pointer(); return got == at })
}

func TestMouse(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.x.Run("xsetroot", "-cursor_name", "left_ptr") // a bare X server has none
	pressed := d.buttons()
	p, watcher := d.open("Ada").takeOver(), d.open("Wes")
	from, to := image.Pt(123, 45), image.Pt(799, 599)
	p.mouse("mousePressed", from, 1)
	p.mouse("mouseMoved", to, 1)
	d.waitPointer(to)
	d.waitHeld(0x100)
	p.mouse("mouseReleased", to, 0)
	d.waitHeld(0)
	pressed.want("1@123,45")

	at := p.over(from)
	call(p, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mouseWheel", X: at.X, Y: at.Y, DeltaX: 1, DeltaY: 240})
	pressed.want("5@12[23],4[45] 5@12[23],4[45]") // a wheel event has only whole CSS pixels
	shown := watcher.over(from)
	watcher.WaitFor(fmt.Sprintf(`%s && Math.hypot(pointer.getBoundingClientRect().x - %f, pointer.getBoundingClientRect().y - %f) < 3`, visible("#pointer canvas"), shown.X, shown.Y))

	p.mouse("mousePressed", from, 1)
	d.waitHeld(0x100)
	watcher.takeOver()
	d.waitHeld(0)
}

func (p *page) touch(kind input.DispatchTouchEventType, fingers ...point) {
	p.t.Helper()
	points := []*input.TouchPoint{}
	for i, finger := range fingers {
		points = append(points, &input.TouchPoint{X: finger.X, Y: finger.Y, ID: new(float64(i))})
	}
	call(p, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: points})
}

func (p *page) tap(at point) {
	p.t.Helper()
	p.touch("touchStart", at)
	p.touch("touchEnd")
}

// tabletPen holds back a pen's mousedown as a tablet does: it comes after a tap has ended, and never for a drag.
var tabletPen = running(`{
	let pen = null;
	addEventListener("pointerdown", (event) => (pen = event.pointerType === "pen" ? event : null), true);
	addEventListener("mousedown", (event) => {
		if (!pen || !event.isTrusted) return;
		event.preventDefault();
		event.stopImmediatePropagation();
	}, true);
	addEventListener("mouseup", ({target, x, y}) => {
		const tapped = pen?.x === x && pen.y === y;
		if (tapped) target.dispatchEvent(new MouseEvent("mousedown", {bubbles: true, cancelable: true, detail: 1}));
	}, true) }`)

// stroke puts a pen down at the first point, and draws it through the rest.
func (p *page) stroke(path ...point) (lift func()) {
	p.t.Helper()
	pen := func(kind input.DispatchMouseEventType, at point, buttons int64) {
		call(p, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: kind, X: at.X, Y: at.Y, Button: "left", Buttons: buttons, ClickCount: 1, PointerType: "pen"})
	}
	pen("mousePressed", path[0], 1)
	for _, at := range path[1:] {
		pen("mouseMoved", at, 1)
	}
	return func() { pen("mouseReleased", path[len(path)-1], 0) }
}

// twoFingers lays two fingers beside a point, then moves each apart and down, and lifts them.
func (p *page) twoFingers(at point, apart, down float64) {
	p.touch("touchStart", point{at.X - 30, at.Y}, point{at.X + 30, at.Y})
	for part := 0.25; part <= 1; part += 0.25 {
		p.touch("touchMove", point{at.X - 30 - apart*part, at.Y + down*part}, point{at.X + 30 + apart*part, at.Y + down*part})
	}
	p.touch("touchEnd")
}

func TestTouch(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	pressed := d.buttons()
	p := d.open("Ada", phone, tabletPen).takeOver()
	// The row of special keys has appeared, and the picture makes room at the next frame.
	browser.Eval[bool](p.Tab, "new Promise((done) => requestAnimationFrame(() => setTimeout(done, 0, true)))")
	from, to := image.Pt(200, 300), image.Pt(600, 400)
	tap := func(at image.Point) {
		where := p.over(at)
		call(p, input.SynthesizeTapGesture, input.SynthesizeTapGestureParams{X: where.X, Y: where.Y, GestureSourceType: "touch"})
	}

	tap(to)
	pressed.want("1@600,400")
	p.touch("touchStart", p.over(from))
	p.WaitFor(visible("#ring"))
	p.touch("touchEnd")
	pressed.want("3@200,300")

	start, end := p.over(from), p.over(to)
	p.touch("touchStart", start)
	p.touch("touchMove", end)
	d.waitPointer(to)
	d.waitHeld(0x100)
	p.touch("touchEnd")
	d.waitHeld(0)
	pressed.want("1@200,300")

	t.Log("downwards, one finger scrolls, or after a long press drags")
	p.swipe(start, 0, 60)
	pressed.want("4@200,300")
	p.touch("touchStart", start)
	p.WaitFor(visible("#ring"))
	p.touch("touchMove", p.over(image.Pt(200, 500)))
	d.waitPointer(image.Pt(200, 500))
	d.waitHeld(0x100)
	p.touch("touchEnd")
	pressed.want("1@200,300")

	lift := p.stroke(end, start)
	pressed.want("1@600,400")
	d.waitPointer(from)
	d.waitHeld(0x100)
	lift()
	d.waitHeld(0)

	p.twoFingers(p.over(image.Pt(400, 400)), 0, -130)
	pressed.want("5@400,400 5@400,400")

	p.twoFingers(start, 60, 0)
	if width := browser.Eval[float64](p.Tab, "canvas.clientWidth / scroller.clientWidth"); width < 2.8 || width > 3.2 {
		t.Errorf("a threefold pinch made the picture %.2f viewports wide", width)
	}
	if now := p.over(from); now.X < start.X-4 || now.X > start.X+4 {
		t.Errorf("the pixel between the fingers went from %v to %v", start, now)
	}
	tap(image.Pt(220, 310))
	pressed.want("1@220,310")

	t.Log("the wheel turns where the finger began, however far the picture has panned")
	p.WaitFor("scroller.scrollTop > 0")
	p.swipe(p.over(from), 0, 400)
	pressed.want("4@200,300( 4@200,300)*")
}

func TestAFingerActsWhereItWasSeen(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	pressed := d.buttons()
	p := d.open("Ada", phone, stoppedTouchClock).takeOver()
	p.resize(390, 760)

	t.Log("quick taps on two keys of a keypad")
	keys := []point{p.over(image.Pt(300, 300)), p.over(image.Pt(336, 300))}
	for _, key := range keys {
		p.tap(key)
	}
	pressed.want("1@300,300 1@336,300")

	t.Log("the phone turns during a drag")
	p.touch("touchStart", p.over(image.Pt(100, 100)))
	p.touch("touchMove", p.over(image.Pt(400, 100)))
	d.waitPointer(image.Pt(400, 100))
	p.resize(760, 390)
	p.touch("touchEnd")
	d.waitHeld(0)
	d.waitPointer(image.Pt(400, 100))
}

func TestSoftKeyboard(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	term := d.terminal()
	p := d.open("Ada", phone).takeOver()
	p.WaitFor(`field.inputMode === "none"`)
	p.click("#soft")
	p.WaitFor(`field.inputMode === "text" && document.activeElement === field`)
	term.check(p, []typing{
		{"a word, corrected", func() { p.compose("te"); p.compose("teh"); p.insert("the") }, "teh\x7f\x7fhe"},
		{"special keys", func() { p.click(`[data-key="Escape"]`); p.click(`[data-key="ArrowLeft"]`) }, "\x1b\x1b[D"},
		{"Backspace in an empty field", func() { p.click(`[data-key="Tab"]`); p.run(`document.execCommand("delete")`) }, "\t\x7f"},
		{"Ctrl, latched once", func() { p.click(`[data-modifier="control"]`); p.insert("c"); p.insert("c") }, "\x03c"},
	})
	d.waitHeld(0)
}
