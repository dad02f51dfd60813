package agent_test

import (
	"flag"
	"fmt"
	"image"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

var shots = flag.String("shots", "", "save what the person sees during the login in this `directory`")

const (
	password  = "Größe-Пароль-密码-€🔑"
	loginPage = `<!doctype html><meta charset="utf-8"><title>Sign in</title><body style="font: 20px sans-serif; margin: 3em">
		<h1>Supplier portal</h1><form method="post"><input type="password" name="password" style="font: inherit; width: 20em; background: #ffe">
		<button style="font: inherit">Sign in</button></form>`
)

// newPortal serves a site that shows its invoice only after a login.
func newPortal(t *testing.T) (url string) {
	return rig.StartSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, signedOut := r.Cookie("session")
		switch typed := r.PostFormValue("password"); {
		case typed == password:
			http.SetCookie(w, &http.Cookie{Name: "session", Value: "ada", HttpOnly: true})
			http.Redirect(w, r, "/home", http.StatusSeeOther)
		case r.Method == http.MethodPost:
			t.Errorf("the portal got the password %q", typed)
		case signedOut != nil:
			fmt.Fprint(w, loginPage)
		default:
			fmt.Fprint(w, `<!doctype html><title>Signed in</title><body style="background: #dfd"><h1>Welcome</h1><a href="/invoice">Invoice 1729</a>`)
		}
	}))
}

func (d *desk) startDesktop() {
	d.t.Cleanup(func() { rig.Output(d.t, d.relay.Command("screen", "stop", "desk", "--force")) })
	rig.Output(d.t, d.relay.Command("screen", "start", "desk", "--geometry=1024x640", "--min-free-memory-mb=0"))
	rig.Eventually(d.t, "the desktop's picture", func() bool { return d.send(d.t.Context(), d.human, "GET /thumbnail", "").outcome == "ok" })
}

// A person has the built-in viewer open.
type person struct {
	*browser.Tab
	t *testing.T
}

func (p person) waitText(selector, text string) {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf(`document.querySelector(%q)?.innerText.includes(%q)`, selector, text))
}

// click presses an element at the given fractions of its width and height.
func (p person) click(selector string, x, y float64) {
	p.t.Helper()
	at := browser.Eval[[2]float64](p.Tab, fmt.Sprintf(
		`{ const box = document.querySelector(%q).getBoundingClientRect(); [box.x + %g * box.width, box.y + %g * box.height] }`, selector, x, y))
	p.Do(chromedp.MouseClickXY(at[0], at[1]))
}

func (p person) press(key string) {
	p.t.Helper()
	down := input.DispatchKeyEventParams{Type: "keyDown", Key: key}
	if len([]rune(key)) == 1 {
		down.Text = key
	}
	for _, event := range []input.DispatchKeyEventParams{down, {Type: "keyUp", Key: key}} {
		_, err := chromedp.Call(p.Context, input.DispatchKeyEvent, event)
		rig.Check(p.t, err)
	}
}

// find waits until the viewer shows a patch of a colour, and returns where, as fractions of the screen.
func (p person) find(what string, r, g, b uint8) (x, y float64) {
	p.t.Helper()
	rig.Eventually(p.t, what, func() bool {
		picture := p.Canvas("#canvas")
		if picture == nil {
			return false
		}
		var sum image.Point
		found, size := 0, picture.Rect.Size()
		for i := range size.X * size.Y {
			if [3]uint8(picture.Pix[4*i:]) == [3]uint8{r, g, b} {
				sum, found = sum.Add(image.Pt(i%size.X, i/size.X)), found+1
			}
		}
		x, y = float64(sum.X)/float64(found*size.X), float64(sum.Y)/float64(found*size.Y)
		return found > 5000
	})
	if *shots != "" {
		rig.SavePNG(p.t, filepath.Join(*shots, what+".png"), p.Screenshot())
	}
	return x, y
}

func TestAPersonSignsInForTheBot(t *testing.T) {
	t.Parallel()
	relay, portal := rig.StartRelay(t), newPortal(t)
	d := &desk{t: t, relay: relay, agent: relay.Token("agent"), human: relay.Token("control")}
	d.startDesktop()
	tools, playwright := connectTools(t, relay.Command("mcp", "desk")), d.startPlaywright()
	ada := person{browser.Shell(t, "--window-size=1200,900"), t}
	ada.Navigate(strings.TrimSpace(rig.Output(t, relay.Command("token", "--role=control", "--screen=desk", "--name=Ada", "--link"))))

	t.Log("the agent meets a login, and asks for help")
	playwright.expect("Sign in", fmt.Sprintf(`await bot.connect(); await bot.page.goto(%q); return bot.page.title()`, portal+"/start"))
	tools.expect("picture (1024,640)", "capture", `{}`)
	tools.expect("shown", "ask_for_help", `{"reason": "Please sign in to the supplier portal"}`)
	ada.waitText("#reason", "Please sign in to the supplier portal")
	x, y := ada.find("the form", 0xFF, 0xFF, 0xEE)

	t.Log("a person takes over and types the password, while the agent is refused")
	ada.click("#takeover", 0.5, 0.5)
	ada.waitText("#chip", "You are in control")
	ada.click("#canvas", x, y)
	for _, character := range password {
		ada.press(string(character))
	}
	d.wantEveryRouteRefused()
	tools.wantEveryToolRefused()
	playwright.expect("closed", `return bot.page.inputValue("input")`)
	playwright.expect("423", `await bot.connect()`)
	ada.find("the password", 0xFF, 0xFF, 0xEE)
	ada.press("Enter")
	ada.find("the welcome", 0xDD, 0xFF, 0xDD)
	ada.click("#handback", 0.5, 0.5)
	ada.waitText("#chip", "Bot is in control")

	t.Log("the agent looks again, and goes on signed in")
	if help := d.state().Help.Reason; help != "" {
		t.Errorf("the request %q outlasted the hand-back", help)
	}
	playwright.expect("heard: .", `return "heard: " + bot.heard.filter((text) => text.includes("/home")) + "."`)
	d.expect("409 capture_required", "POST /actions", batch(nudge))
	tools.expect("picture", "capture", `{}`)
	tools.expect("picture", "computer", `{"action": "key", "text": "Tab Return"}`)
	playwright.expect("Signed in", `await bot.connect(); await bot.page.waitForURL("**/invoice"); return bot.page.title()`)
	playwright.expect("offers to save passwords: false", `await bot.page.goto("chrome://prefs-internals");
		return "offers to save passwords: " + JSON.parse(await bot.page.innerText("body")).credentials_enable_service.value`)
}
