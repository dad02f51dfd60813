package viewer_test

import (
	"fmt"
	"math/bits"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/jezek/xgb/xproto"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

type typing struct {
	name string
	do   func()
	want string
}

func (term *terminal) check(p *page, cases []typing) {
	for _, c := range cases {
		term.t.Log(c.name)
		c.do()
		p.write(".") // shows up whatever is extra, or still held
		term.want(c.want + ".")
	}
}

// distinct returns n different characters that no US keyboard has.
func distinct(n int) string {
	var text strings.Builder
	for i := range rune(n) {
		text.WriteRune([]rune{0x100, 0x400, 0x4e00}[i%3] + i/3)
	}
	return text.String()
}

func TestLayouts(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	term := d.terminal()
	p := d.open("Ada").takeOver()
	holding := func(key, code string, modifiers int64, do func()) func() {
		return func() { p.down(key, code, modifiers); do(); p.up(key, code, 0) }
	}
	term.check(p, []typing{
		{"named keys", func() { p.press("Tab", "Tab", 0); p.press("Enter", "Enter", 0); p.press("ArrowUp", "ArrowUp", 0) }, "\t\r\x1b[A"},
		{"Shift+Tab", holding("Shift", "ShiftLeft", shift, func() { p.press("Tab", "Tab", shift) }), "\x1b[Z"},
		{"German", func() { p.press("z", "KeyY", 0); p.press("ß", "Minus", 0); p.press("ö", "Semicolon", 0) }, "zßö"},
		{"German, shifted", holding("Shift", "ShiftLeft", shift, func() { p.press("/", "Digit7", shift); p.press("Ä", "Quote", shift) }), "/Ä"},
		{"French", func() { p.press("é", "Digit2", 0); p.press("&", "Digit1", 0); p.press("1", "Digit1", shift) }, "é&1"},
		{"AltGr", holding("AltGraph", "AltRight", 0, func() { p.press("@", "KeyQ", 0); p.press("€", "KeyE", 0) }), "@€"},
		{"AltGr on Windows", holding("Control", "ControlLeft", ctrl, holding("AltGraph", "AltRight", ctrl|alt, func() {
			p.press("@", "KeyQ", ctrl|alt)
			p.press("ą", "KeyA", ctrl|alt)
		})), "@ą"},
		{"Ctrl+Alt for AltGr", holding("Control", "ControlLeft", ctrl, holding("Alt", "AltLeft", ctrl|alt, func() { p.press("{", "Digit7", ctrl|alt) })), "{"},
		{"dead key, composed", func() { p.down("Dead", "BracketLeft", 0); p.compose("^"); p.insert("ê") }, "ê"},
		{"dead key on Windows", func() { p.press("Dead", "Equal", 0); p.press("á", "KeyA", 0) }, "á"},
		{"input method", func() { p.compose("ni"); p.waitText("#draft", "ni"); p.compose("にほ"); p.insert("日本") }, "日本"},
		{"abandoned draft", func() { p.compose("ni"); p.compose("") }, ""},
		{"emoji", func() { p.insert("😀👍🏽") }, "😀👍🏽"},
		{"Cyrillic", func() { p.press("ф", "KeyA", 0); p.press("Я", "KeyZ", shift) }, "фЯ"},
		{"Cyrillic shortcut", holding("Control", "ControlLeft", ctrl, func() { p.press("ф", "KeyA", ctrl) }), "\x01"},
		{"CapsLock", func() {
			p.press("CapsLock", "CapsLock", 0)
			p.press("A", "KeyA", 0)
			p.press("a", "KeyA", shift)
			p.press("B", "KeyB", ctrl)
			p.press("CapsLock", "CapsLock", 0)
		}, "Aa\x02"},
		{"released under another symbol", func() { p.down("@", "Digit2", shift); p.up("2", "Digit2", 0) }, "@"},
		{"late key-up", func() { p.down("x", "KeyX", 0); time.Sleep(time.Second); p.up("x", "KeyX", 0) }, "x"},
		{"physical keys", func() {
			p.click("#physical")
			p.press("z", "KeyY", 0)
			p.press("Ö", "Semicolon", shift)
			p.press("Dead", "Equal", 0)
			p.click("#physical")
		}, "y:="},
		{"hundreds of characters", func() { p.insert(distinct(240)) }, distinct(240)},
	})
	d.waitHeld(0)

	p.down("Control", "ControlLeft", ctrl)
	d.waitHeld(4)
	p.press("Escape", "Escape", ctrl)
	term.want("\x1b")
	p.press("Escape", "Escape", shift)
	p.WaitFor(`document.activeElement.id === "handback"`)
	d.waitHeld(0)
	p.Do(chromedp.KeyEvent("\r"))
	p.waitText("#chip", "Bot is in control")
	if strings.Contains(d.relay.Output(), "日本") {
		t.Error("typed text is in the relay's log")
	}
}

func TestMac(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	term := d.terminal()
	p := d.open("Ada", func(p *page) {
		call(p, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: "Macintosh", Platform: "MacIntel"})
	}).takeOver()
	term.check(p, []typing{
		{"Cmd, which swallows key-ups", func() {
			p.down("Meta", "MetaLeft", meta)
			p.down("a", "KeyA", meta)
			p.down("e", "KeyE", meta)
			p.up("Meta", "MetaLeft", 0)
		}, "\x01\x05"},
		{"Option", func() { p.down("Alt", "AltLeft", alt); p.press("@", "KeyL", alt); p.up("Alt", "AltLeft", 0) }, "@"},
	})
	d.waitHeld(0)
}

func TestTypingAndPastingIntoChromium(t *testing.T) {
	d := newDesk(t)
	remote := browser.HeadedIn(t, rig.NewNetwork(t), d.x.Display)
	remote.Navigate(`data:text/html,<textarea id=box style="position:fixed;inset:0"></textarea>`)
	here := d.laptop()
	p := d.open("Ada").takeOver()
	want := func(text string) {
		t.Helper()
		rig.Retry(t, fmt.Sprintf("%q in the box", text), func() error {
			if got := browser.Eval[string](remote, "box.value"); got != text {
				return fmt.Errorf("it holds %q, and the viewer says %q", got, browser.Eval[string](p.Tab, "toasts.textContent"))
			}
			return nil
		})
	}
	p.click("#canvas")
	remote.WaitFor("document.activeElement === box")

	p.insert(distinct(240))
	want(distinct(240))
	p.press("ф", "KeyA", ctrl)
	p.write("Grüße")
	want("Grüße")

	t.Log("copied there, over plain HTTP")
	p.press("a", "KeyA", ctrl)
	p.press("x", "KeyX", ctrl)
	here.want("Grüße")

	t.Log("pasted from here")
	const text = "пароль 密码 🔑\nsecond line"
	here.copy(text)
	p.press("v", "KeyV", ctrl, "paste")
	want(text)

	t.Log("through the dialog")
	for _, button := range []string{"#clipboard-paste", "#clipboard-type"} {
		p.press("a", "KeyA", ctrl)
		p.click("#clipboard-button")
		p.insert("é" + button)
		p.click(button)
		want("é" + button)
	}
	p.click("#clipboard-button")
	p.run(`document.querySelector("#clipboard textarea").value = "é".repeat(140000)`)
	p.click("#clipboard-paste")
	p.waitText("#toasts", "256 KiB")
}

func TestSourceThatCannotTypeSaysSo(t *testing.T) {
	t.Parallel()
	x := rig.StartXvnc(t, rig.XvncOptions{})
	d := &desk{t, x, rig.StartRelay(t, "--screen", "desk="+rig.StartWebsockify(t, x.Socket).URL)}
	term := d.terminal()
	p := d.open("Ada").takeOver()
	p.insert(distinct(60))
	p.waitText("#toasts", "Input was dropped")
	p.write("plain")
	term.want("plain")
}

func (d *desk) waitKeysDown(want int) {
	d.t.Helper()
	rig.Eventually(d.t, fmt.Sprint(want, " keys to be down on the screen"), func() bool {
		keymap, err := xproto.QueryKeymap(d.x.Conn()).Reply()
		rig.Check(d.t, err)
		down := 0
		for _, eight := range keymap.Keys {
			down += bits.OnesCount8(eight)
		}
		return down == want
	})
}

func TestHeldKeys(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	term := d.terminal()
	p, c := d.openOverCable("Ada")
	p.takeOver()

	t.Log("a modifier held through an outage")
	p.down("Control", "ControlLeft", ctrl)
	d.waitHeld(4)
	d.x.Pause()
	p.waitFreshness("stale")
	d.x.Resume()
	p.waitFreshness("live").press("a", "KeyA", ctrl)
	p.up("Control", "ControlLeft", 0)
	term.want("\x01")

	t.Log("latched modifiers")
	p.click("#keys-button")
	p.click(`[data-modifier="shift"]`)
	p.write("a")
	p.click(`[data-modifier="control"]`)
	p.handBack()
	p.takeOver().write("b")
	term.want("Ab")

	t.Log("physical keys")
	p.click("#physical")
	p.down("z", "KeyW", 0)
	p.down("q", "KeyA", 0)
	d.waitKeysDown(2)
	p.down("q", "KeyA", 0)
	p.up("Z", "KeyW", 0)
	d.waitKeysDown(1)
	time.Sleep(time.Second) // the screen adds no repeats of its own
	p.up("q", "KeyA", 0)
	d.waitKeysDown(0)
	p.press(".", "Period", 0)
	term.want("waa.")

	p.down("x", "KeyX", 0)
	d.waitKeysDown(1)
	defer c.swallow()()
	d.waitKeysDown(0)
	term.want("x")
}
