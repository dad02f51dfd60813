package agent_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// site tells which paths were fetched. Its pages fetch /ran/PATH once their script runs, and /start does what /orders says.
type site struct {
	url     string
	fetched sync.Map
	orders  chan string
}

func newSite(t *testing.T) *site {
	s := &site{orders: make(chan string)}
	s.url = rig.StartSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.fetched.Store(r.URL.Path, true); r.URL.Path != "/orders" {
			fmt.Fprint(w, `<!doctype html><title>page</title><textarea autofocus></textarea><script>fetch("/ran" + location.pathname);
				(async () => { while (location.pathname === "/start") eval(await (await fetch("/orders")).text()) })()</script>`)
			return
		}
		select {
		case order := <-s.orders:
			fmt.Fprint(w, order)
		case <-r.Context().Done():
		}
	}))
	return s
}

func (s *site) order(t *testing.T, script string) {
	t.Helper()
	select {
	case s.orders <- script:
	case <-time.After(rig.Patience):
		t.Fatalf("the page is frozen before %s", script)
	}
}

func (s *site) has(path string) bool { _, fetched := s.fetched.Load(path); return fetched }

func (s *site) await(t *testing.T, path string) {
	t.Helper()
	rig.Eventually(t, path+" to be fetched", func() bool { return s.has(path) })
}

func (d *desk) cdpURL() string {
	return "ws" + strings.TrimPrefix(d.relay.URL, "http") + screenPath + "/cdp"
}

// A script is a Node process that uses Playwright as it is told.
type script struct {
	t       *testing.T
	in      io.Writer
	out     *os.File
	results *json.Decoder
	node    *rig.Process
}

func (d *desk) startPlaywright() script {
	node := exec.Command("node", "testdata/playwright.test.mjs", d.cdpURL(), d.agent)
	in, err := node.StdinPipe()
	rig.Check(d.t, err)
	out, written, err := os.Pipe()
	rig.Check(d.t, err)
	node.Stdout = written
	process := rig.Start(d.t, node)
	rig.Check(d.t, written.Close())
	return script{d.t, in, out, json.NewDecoder(out), process}
}

// expect runs JavaScript, in which `bot` is that of playwright.test.mjs, and looks for want in its result or error.
func (s script) expect(want, code string) {
	s.t.Helper()
	fmt.Fprintln(s.in, strings.ReplaceAll(code, "\n", " "))
	rig.Check(s.t, s.out.SetReadDeadline(time.Now().Add(rig.Patience)))
	var got string
	if err := s.results.Decode(&got); err != nil || !strings.Contains(got, want) {
		s.t.Fatalf("%s: got %.500q, %v; want %q", code, got, err, want)
	}
}

func TestBrowser(t *testing.T) {
	profile := rig.Dir(t)
	d, site := newDesk(t, "--browser-profile", profile), newSite(t)
	browserProfile(profile).quitAfter(t) // which the first session starts
	expect := d.startPlaywright().expect
	expect("page", fmt.Sprintf(`await bot.connect(); await bot.page.goto(%q); await bot.page.click("textarea"); return bot.page.title()`, site.url+"/start"))
	if d.state().Run.ID == "" {
		t.Error("using the browser began no run")
	}
	expect("5000000", `return (await bot.page.evaluate((text) => text, "x".repeat(5e6))).length`)

	t.Log("the bot's keys reach a page exactly")
	const text = "Größe: 5€, Привет мир, 中文字符测试，日本語のテキストです 😀"
	d.act(`{"action": "mouse_move", "coordinate": [400, 400]}, ` + typing(text))
	expect("typed", fmt.Sprintf(`await bot.page.waitForFunction((text) => document.querySelector("textarea").value === text, %q); return "typed"`, text))

	for how, takeOver := range d.takeovers() {
		t.Log("a takeover", how)
		name := strings.Fields(how)[0]
		expect("asked", `bot.pending = bot.page.evaluate(() => new Promise((resolve) => window.tell = resolve)).catch(String);
			await bot.page.waitForFunction(() => window.tell); return "asked"`)
		stuck := d.pausePopup(site, "/"+name+"-before")

		takeOver()
		site.order(t, fmt.Sprintf(`console.log("secret"); reportError(new Error("secret")); tell("secret"); delete window.tell; open("/%s-secret")`, name))
		site.await(t, "/ran/"+name+"-before")
		site.await(t, "/ran/"+name+"-secret")
		if rest := awaitMessage(t, stuck, "4423: human_has_control"); strings.Contains(rest, name+"-secret") {
			t.Errorf("a session learnt of the human's popup: %s", rest)
		}
		expect("closed", `await bot.closed; return bot.pending`)
		expect("423", `await bot.connect()`)
		d.handBack()
		expect(text, `await bot.connect(); return bot.page.inputValue("textarea")`)
		// Chromium replays a page's log to each new session.
		expect("heard: later.", `const logged = bot.page.waitForEvent("console"); await bot.page.evaluate(() => console.log("later")); await logged;
			const past = [...await bot.page.consoleMessages()].map((message) => message.text());
			const all = [...bot.heard.splice(0), ...past, ...await bot.page.pageErrors()].map(String);
			return "heard: " + [...new Set(all.filter((text) => /secret|later/.test(text)))] + "."`)
	}

	t.Log("pages in contexts of their own outlast a takeover, a restart and a bot that has called for help, but no other end")
	const titles = `await bot.connect(); const pages = bot.browser.contexts().flatMap((context) => context.pages());
		return "[" + (await Promise.all(pages.map((page) => page.title()))).filter((title) => title.startsWith("own")).sort() + "]"`
	own := func(how, title string) string {
		return fmt.Sprintf(`await (await %s.newPage()).setContent("<title>own %s</title>"); return "made"`, how, title)
	}
	expect("made", own("bot.browser", "1"))
	d.takeOver()
	d.handBack()
	expect("[own 1]", titles)
	expect("made", own("(await bot.browser.newContext())", "2"))
	d.relay.Stop()
	d.relay.Restart()
	expect("[own 1,own 2]", titles)
	for _, title := range []string{"3", "4"} {
		crashing := d.startPlaywright()
		crashing.expect("made", "await bot.connect(); "+own("bot.browser", title))
		if title == "4" {
			d.expect("ok", "POST /help", `{"reason": "Sign in"}`)
		}
		crashing.node.Kill()
		expect("gone", `while ((await Promise.all(bot.page.context().pages().map((page) => page.title().catch(String)))).includes("own 3")); return "gone"`)
	}
	expect("[own 1,own 2,own 4]", `await bot.browser.close(); `+titles)

	// Playwright resumes each popup's script itself, so it would hide what these sessions leave.
	expect("closed", `await bot.browser.close(); return "closed"`)
	t.Log("an agent that dies leaves no page frozen")
	d.pausePopup(site, "/orphan").Close()
	site.await(t, "/ran/orphan")
	t.Log("nor does one that is cut off before it resumes a popup")
	d.pausePopup(site, "/cut-off")
	d.takeOver()
	site.await(t, "/ran/cut-off")

	t.Log("no log of the human's is replayed in any other form")
	site.order(t, `console.log("secret"); document.cookie = "secret=1; SameSite=None"; fetch("/logged")`)
	site.await(t, "/logged")
	d.handBack()
	if replayed := d.replayLogs(site); strings.Contains(replayed, "secret") {
		t.Errorf("a new session got %s", replayed)
	}
}

func (d *desk) dialBrowser() *websocket.Conn {
	conn, response, err := websocket.DefaultDialer.Dial(d.cdpURL(), http.Header{"Authorization": {"Bearer " + d.agent}})
	if err != nil && response != nil {
		why, _ := io.ReadAll(response.Body)
		d.t.Fatalf("%v: %s", err, why)
	}
	rig.Check(d.t, err)
	response.Body.Close()
	d.t.Cleanup(func() { conn.Close() })
	return conn
}

// command sends the fields of a command, whose id is 1.
func command(t *testing.T, conn *websocket.Conn, format string, args ...any) {
	rig.Check(t, conn.WriteMessage(websocket.TextMessage, fmt.Appendf(nil, `{"id": 1, `+format+`}`, args...)))
}

// replayLogs asks for the logs of the site's first page in the ways that Playwright does not, and returns what comes.
func (d *desk) replayLogs(site *site) (replayed string) {
	t, conn := d.t, d.dialBrowser()
	call := func(answer, format string, args ...any) string {
		command(t, conn, format, args...)
		read := awaitMessage(t, conn, `{"id":1,`)
		return regexp.MustCompile(answer).FindStringSubmatch(read)[1]
	}
	page := call(`"targetId":"(\w+)"[^{}]*"url":"`+site.url+`/start"`, `"method": "Target.getTargets"`)
	const attach, session = `"method": "Target.attachToTarget", "params": {"targetId": %q, "flatten": %t}`, `"sessionId":"(\w+)"`
	flat, wrapped := call(session, attach, page, true), call(session, attach, page, false)
	for _, domain := range []string{"Console", "Audits"} {
		replayed += call(`(?s)(.*)`, `"method": "%s.enable", "sessionId": %q`, domain, flat)
	}
	command(t, conn, `"method": "Target.sendMessageToTarget", "params": {"sessionId": %q, "message": %q}`, wrapped, `{"id": 2, "method": "Runtime.enable"}`)
	replayed += awaitMessage(t, conn, `{\"id\":2,`)
	site.order(t, `console.log("afterwards")`)
	return replayed + awaitMessage(t, conn, "afterwards")
}

// pausePopup opens a session that has Chromium pause each new window for it, and then a popup that it never resumes.
func (d *desk) pausePopup(site *site, path string) *websocket.Conn {
	conn := d.dialBrowser()
	command(d.t, conn, `"method": "Target.setAutoAttach", "params": {"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true}`)
	awaitMessage(d.t, conn, `"id":1,`)
	site.order(d.t, fmt.Sprintf("open(%q)", path))
	awaitMessage(d.t, conn, `"waitingForDebugger":true`)
	if site.has("/ran" + path) {
		d.t.Fatal("the popup was not paused, so the test shows nothing")
	}
	return conn
}

// awaitMessage reads until a message, or the way that the connection ends, has the text. It returns all that it read.
func awaitMessage(t *testing.T, conn *websocket.Conn, text string) (read string) {
	t.Helper()
	rig.Check(t, conn.SetReadDeadline(time.Now().Add(rig.Patience)))
	for !strings.Contains(read, text) {
		_, message, err := conn.ReadMessage()
		if read += fmt.Sprint(string(message), err); err != nil && !strings.Contains(read, text) {
			t.Fatalf("no %s in %s", text, read)
		}
	}
	return read
}
