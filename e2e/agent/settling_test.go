package agent_test

import (
	"fmt"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// blockedPages are the ways in which a page keeps a bot's command from running.
func blockedPages(f *form) map[string]func(*desk, *tab) {
	run := func(bot *tab, script string) {
		bot.callIn(bot.session, "Runtime.evaluate", fmt.Sprintf(`{"expression": %q}`, script))
	}
	clickOpens := func(bot *tab, script string) {
		run(bot, `onmouseup = () => { onmouseup = null; `+script+` }`)
		bot.callIn(bot.session, "Input.dispatchMouseEvent", `{"type": "mousePressed", "x": 9, "y": 9, "button": "left", "clickCount": 1}`)
		bot.send("Input.dispatchMouseEvent", `{"type": "mouseReleased", "x": 9, "y": 9, "button": "left", "clickCount": 1}`)
	}
	answer := func(d *desk, want string, keys ...string) {
		d.x.Run("xdotool", append([]string{"mousemove", "9", "300", "key"}, keys...)...)
		f.await(d.t, want)
	}
	navigation := func(url, want string) func(*desk, *tab) {
		return func(d *desk, bot *tab) {
			run(bot, `onhashchange = () => land("hash"); setTimeout(call, 0, "/busy")`)
			f.awaitBusy(d.t)
			bot.callIn(bot.session, "Page.navigate", fmt.Sprintf(`{"url": %q}`, url))
			d.takeOver()
			d.wantSettling()
			f.free <- struct{}{}
			d.awaitSettled()
			f.await(d.t, want)
		}
	}
	return map[string]func(*desk, *tab){
		"a script's URL on a busy page": navigation(`javascript:land("script")`, "script"),
		"a fragment on a busy page":     navigation(f.url+"/#fragment", "hash"),
		"a prompt that the bot's click opens": func(d *desk, bot *tab) {
			bot.callIn(bot.session, "Page.enable", `{}`)
			clickOpens(bot, `land(prompt("Code?"))`)
			awaitMessage(d.t, bot.conn, "Page.javascriptDialogOpening")
			bot.evaluate(`land("script")`)
			bot.flush()
			d.takeOver()
			d.wantSettledWith(f, "click")
			answer(d, "42", "4", "2", "Return")
			d.handBack()
			run(d.attach(bot.target), `land("next")`)
			f.await(d.t, "next") // and the script never
		},
		"a prompt from before the bot attached": func(d *desk, bot *tab) {
			bot.callIn(bot.session, "Page.enable", `{}`)
			run(bot, `setTimeout(() => land(prompt("Code?")))`)
			awaitMessage(d.t, bot.conn, "Page.javascriptDialogOpening")
			bot.callIn("", "Target.detachFromTarget", fmt.Sprintf(`{"sessionId": %q}`, bot.session))
			bot.attach()
			bot.act()
			d.takeOver()
			d.wantSettledWith(f, "")
			answer(d, "7", "7", "Return")
		},
		"a prompt in a popup that blocks its opener": func(d *desk, bot *tab) {
			run(bot, `void (popup = open("/popup"))`)
			f.await(d.t, "load")
			run(bot, `popup.eval('setTimeout(() => { land("asks"); const code = prompt("Code?"); close(); opener.setTimeout(opener.eval("land"), 0, code) })')`)
			f.await(d.t, "asks")
			bot.evaluate(`0`)
			bot.flush()
			d.takeOver()
			d.wantSettledWith(f, "")
			answer(d, "5", "5", "Return")
		},
		"a print preview that the bot's click opens": func(d *desk, bot *tab) {
			bot.callIn("", "Target.setDiscoverTargets", `{"discover": true}`)
			clickOpens(bot, `print(); land("printed")`)
			awaitMessage(d.t, bot.conn, "chrome://print/")
			d.takeOver()
			d.wantSettledWith(f, "click")
			rig.Eventually(d.t, "the preview to close", func() bool {
				d.x.Run("xdotool", "mousemove", "400", "300", "key", "Escape", "sleep", "0.1")
				return f.take() == "printed"
			})
		},
		"a script that leaves for a site that never answers": func(d *desk, bot *tab) {
			run(bot, `location = "/busy"`)
			f.awaitBusy(d.t)
			bot.evaluate(`land("script")`)
			bot.flush()
			d.takeOver()
			d.wantSettling()
			d.wantSettledWith(f, "script")
		},
		"a long gesture": func(d *desk, bot *tab) {
			bot.send("Input.synthesizeTapGesture", `{"x": 9, "y": 9, "tapCount": 12, "duration": 500, "gestureSourceType": "mouse"}`)
			awaitMessage(d.t, bot.conn, "at most 0.5 s")
			bot.callIn(bot.session, "Input.synthesizeTapGesture", `{"x": 9, "y": 9, "gestureSourceType": "mouse"}`)
			d.takeOver()
			d.wantSettledWith(f, "click")
		},
	}
}

// await checks the next thing that lands.
func (f *form) await(t *testing.T, want string) {
	t.Helper()
	got := ""
	rig.Eventually(t, want+" to land", func() bool { got = f.take(); return got != "" })
	if got != want {
		t.Errorf("%q landed, want %q", got, want)
	}
}
