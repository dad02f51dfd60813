package agent_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestDevToolsByURL(t *testing.T) {
	profile := browserProfile(rig.Dir(t))
	d := newDesk(t, "--browser-profile", string(profile), "--log-level", "debug")
	profile.quitAfter(t)
	site := rig.StartSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "<title>%s</title>", r.URL.Path) }))
	query := "?token=" + d.agent

	for _, route := range []string{"/json/version" + query, "/json/version/" + query, query + "/json/version", query + "/json/version/"} {
		var version struct{ Browser, WebSocketDebuggerURL string }
		rig.Check(t, json.Unmarshal(d.expectAs("", "ok", "GET /cdp"+route, "").body, &version))
		if !strings.HasPrefix(version.Browser, "Chrome/") || version.WebSocketDebuggerURL != d.cdpURL()+query {
			t.Errorf("%s: got %+v", route, version)
		}
	}

	t.Log("tabs that the browser restores, but does not load until they are shown")
	bot := &tab{t: t, conn: d.dialBrowser()}
	const restored = 26 // more than Chromium loads by itself
	for i := range restored {
		bot.callIn("", "Target.createTarget", fmt.Sprintf(`{"url": "%s/%d"}`, site, i))
	}
	d.dialBrowser() // once they have loaded
	end(t, profile.pid(), syscall.SIGINT)
	if titles := rig.Output(t, exec.Command("node", "testdata/puppeteer.test.mjs", d.cdpURL()+query)); strings.Count(titles, "/") < restored {
		t.Errorf("Puppeteer found %q", titles)
	}

	expect := d.startPlaywright().expect
	connect := func(want, wishes, then string) {
		t.Helper()
		expect(want, fmt.Sprintf(`await bot.browser?.close(); bot.browser = await bot.chromium.connectOverCDP(%q);
			const pages = bot.browser.contexts()[0].pages(), page = pages.find((page) => page.url().endsWith("/own")); %s`,
			d.relay.URL+screenPath+"/cdp"+query+wishes, then))
	}
	const title = `return "title " + await page.title()`
	bot = &tab{t: t, conn: d.dialBrowser()}
	quiet := d.dialBrowser()
	bot.target = bot.callIn("", "Target.createTarget", fmt.Sprintf(`{"url": "%s/own"}`, site)).TargetID
	for _, page := range shownPages(bot) {
		if page.TargetID != bot.target {
			bot.callIn("", "Target.closeTarget", fmt.Sprintf(`{"targetId": %q}`, page.TargetID))
		}
	}
	connect("title /own", "", title)
	bot.attach()
	bot.callIn(bot.session, "Page.enable", `{}`)
	bot.callIn("", "Target.setDiscoverTargets", `{"discover": true}`)
	leaveOpen := func(script, sign string) {
		expect("closed", `await bot.browser.close(); return "closed"`) // or Playwright would dismiss it
		bot.evaluate(script)
		awaitMessage(t, bot.conn, sign)
	}

	t.Log("dialogs that are left open")
	leaveOpen(`document.title = confirm("Pay?")`, "javascriptDialogOpening")
	connect(`confirm dialog \"Pay?\"`, "", "")
	connect("1 page", "&dialog=keep", `return pages.length + " page"`)
	connect("title true", "&dialog=accept", title)
	leaveOpen(`document.title = prompt("Code?")`, "javascriptDialogOpening")
	connect("title null", "&dialog=dismiss", title)
	leaveOpen(`print(); document.title = "cancelled"`, "chrome://print/")
	connect("print preview", "&dialog=accept", "")
	connect("title cancelled", "&dialog=dismiss", title)

	t.Log("a tab that has crashed")
	bot.send("Page.crash", `{}`)
	awaitMessage(t, bot.conn, "Inspector.targetCrashed")
	connect("crashed", "", `return pages[0].evaluate("1")`)

	if _, response, _ := websocket.DefaultDialer.Dial(d.cdpURL()+query+"&dialog=yes", nil); response.Body.Close() != nil || response.StatusCode != http.StatusBadRequest {
		t.Errorf("an unknown wish gets %s", response.Status)
	}
	quiet.SetPingHandler(func(string) error { return errors.New("pinged") })
	awaitMessage(t, quiet, "pinged")
	d.takeOver()
	d.expectAs("", refused, "GET /cdp/json/version"+query, "")
	d.expectAs("", "401 token_missing", "GET /cdp/json/version", "")
	if strings.Contains(d.relay.Output(), d.agent) {
		t.Error("the token is in the log")
	}
}
