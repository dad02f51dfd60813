package viewer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	cdppage "github.com/chromedp/cdproto/page"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

// A posture is a way to hold a phone.
type posture struct {
	name          string
	width, height int64
	text          int64   // the reader's font size
	keyboard      bool    // the height is what a keyboard leaves
	share         float64 // of the height, the least that the picture's area has
}

var postures = []posture{
	{"upright", 390, 844, 16, false, 0.45},
	{"narrow", 320, 568, 16, false, 0.35},
	{"sideways", 844, 390, 16, false, 0.8},
	{"large-text", 390, 844, 32, false, 0.3},
	{"large-text-sideways", 844, 390, 32, false, 0.8},
	{"upright-keyboard", 390, 400, 16, true, 0.3},
	{"sideways-keyboard", 844, 150, 16, true, 0.6},
}

func (p *page) hold(as posture) {
	call(p, cdppage.SetFontSizes, cdppage.SetFontSizesParams{FontSizes: &cdppage.FontSizes{Standard: as.text}})
	p.resize(as.width, as.height)
}

// cramped lists what a posture leaves too small, or out of reach.
const cramped = `((share, textSize) => {
	const box = (selector) => document.querySelector(selector).getBoundingClientRect(), shown = (selector) => document.querySelector(selector).checkVisibility();
	const line = parseFloat(getComputedStyle(words).lineHeight), lease = shown("#release") ? "#handback" : "#takeover";
	return Object.entries({
		"the picture": box("#app main").height < share * innerHeight,
		"the text's size": line < textSize,
		"the reason": shown("#reason") && (words.clientHeight < 1.5 * line || (words.scrollHeight > words.clientHeight + 1 && !shown("#unfold"))),
		"the main button": box(lease).bottom > innerHeight || box(lease).bottom < innerHeight - 16 || box(lease).height < 40,
		"one row of actions": !shown("#force") && box(lease).top >= box("#menu-button").bottom,
		"a large Take over": shown("#decline") && shown("#acquire") && (box("#acquire").height < 48 || box("#acquire").width < 160),
		"the answer's buttons": shown("#answer") && textSize === 16 && box("#answer-done").bottom > box("#answer").bottom,
		"a dialog": [...document.querySelectorAll("dialog[open]")].some((e) => e.getBoundingClientRect().bottom > innerHeight || e.scrollWidth > e.clientWidth),
	}).filter(([, wrong]) => wrong).map(([what]) => what) })`

// audit runs axe-core with all its rules, and in the dark with the one that colours can break.
func (p *page) audit(state string) {
	p.t.Helper()
	if !p.Is("window.axe") {
		source, err := os.ReadFile(filepath.Join(rig.Root(p.t), "node_modules/axe-core/axe.min.js"))
		rig.Check(p.t, err)
		p.run(string(source))
	}
	for _, pass := range [][2]string{{"dark", `runOnly: ["color-contrast"]`}, {"light", `rules: {"target-size": {enabled: true}}`}} {
		p.prefer(pass[0])
		found := browser.Eval[[]string](p.Tab, `axe.run({resultTypes: ["violations"], preload: false, `+pass[1]+`})
			.then(({violations}) => violations.map(({id, nodes}) => id + " at " + nodes.map((node) => node.target)))`)
		if len(found) > 0 {
			p.t.Errorf("%s, %s: %s", state, pass[0], strings.Join(found, "; "))
		}
	}
}

func TestEveryStateFitsAPhoneAndIsAccessible(t *testing.T) {
	t.Parallel()
	const first, last = "Pay €1,284.50 to account DE89 3704 0044 0532 0130 00. ", "The reference is 7731-B."
	reason := first + strings.Repeat("The bank wants a person to confirm it. ", 49) + last
	d := newDesk(t)
	p := d.open("Ada", phone)
	check := func(state string, typing bool) {
		t.Helper()
		for _, as := range postures {
			if as.keyboard && !typing {
				continue
			}
			p.hold(as)
			look(state+"-"+as.name, nil, p)
			if found := browser.Eval[[]string](p.Tab, fmt.Sprintf("%s(%f, %d)", cramped, as.share, as.text)); len(found) > 0 {
				t.Errorf("%s, %s: wrong: %s", state, as.name, strings.Join(found, ", "))
			}
		}
		if typing {
			p.audit(state + ", above a keyboard")
		}
		p.hold(postures[0])
		p.audit(state)
	}
	within := func(state, open, shut string) {
		t.Helper()
		p.click(open)
		check(state, false)
		p.click(shut)
	}

	check("watching", false)
	within("menu", "#menu-button", "#activity-button")
	check("activity", false)
	p.click("#activity-close")
	d.ask(reason)
	p.waitText("#asked", last)
	check("asking", false)
	within("options", "#options-button", "#options-cancel")

	bob := d.open("Bob Featherstonehaugh").takeOver()
	p.waitText("#chip", "Bob")
	check("bob-holds", false)
	bob.audit("holding, on a desktop")
	for _, width := range []int64{721, 780, 961} {
		if bob.resize(width, 600); bob.Is(`[...document.querySelectorAll("#chip span, #name")].some((e) => e.scrollWidth > e.clientWidth)`) {
			t.Errorf("at %d px, the tools cut short the screen's name or who is in control", width)
		}
	}

	p.takeOverWith("Checking the invoice first", true)
	check("holding", true)
	p.click("#answer-button")
	check("answer", true)
	p.click("#answer-cancel")
	p.click("#menu-button")
	within("clipboard", "#clipboard-button", "#clipboard-cancel")
	p.fillIn("password", "secret")
	check("filling", true)
	p.click("#fill-close")

	t.Log("the end of the request, and the person's own reason, in the least room")
	p.hold(postures[len(postures)-1])
	p.click("#unfold")
	p.WaitFor("words.clientWidth > 400")
	for _, part := range []string{"#asked", "#stated"} {
		p.WaitFor(fmt.Sprintf(`((part) => {
			part.scrollIntoView({block: "end"});
			const box = part.getBoundingClientRect();
			return part.contains(document.elementFromPoint(box.x + 20, box.bottom - 8)) })(document.querySelector(%q))`, part))
	}
	look("unfolded", nil, p)
}
