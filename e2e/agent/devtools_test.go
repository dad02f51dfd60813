package agent_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// A form is a site whose page tells what lands in it before it does anything else, and is busy when told to be.
type form struct {
	url        string
	busy, free chan struct{}

	mu     sync.Mutex
	landed []string
}

const formPage = `<!doctype html><title>form</title><textarea autofocus style="position: fixed; inset: 0"></textarea><script>
	const call = (path) => { const request = new XMLHttpRequest(); request.open("GET", path, false); request.send() };
	const land = (what) => call("/land?" + what);
	oninput = () => land("text"); onmousedown = () => land("click"); onkeydown = ({ key }) => key === "Escape" || land("key");
	onload = () => land("load")</script>`

func newForm(t *testing.T) *form {
	f := &form{busy: make(chan struct{}, 1), free: make(chan struct{})}
	f.url = rig.StartSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/land":
			f.mu.Lock()
			defer f.mu.Unlock()
			f.landed = append(f.landed, r.URL.RawQuery)
		case "/busy":
			f.busy <- struct{}{}
			select {
			case <-f.free:
			case <-r.Context().Done():
			}
		default:
			fmt.Fprint(w, formPage)
		}
	}))
	return f
}

// take returns what has landed since it was last called, sorted.
func (f *form) take() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	landed := slices.Sorted(slices.Values(f.landed))
	f.landed = nil
	return strings.Join(landed, " ")
}

func (f *form) awaitBusy(t *testing.T) {
	t.Helper()
	select {
	case <-f.busy:
	case <-time.After(rig.Patience):
		t.Fatal("the page did not get busy")
	}
}

// A tab is a bot's DevTools connection, attached to one page.
type tab struct {
	t               *testing.T
	conn            *websocket.Conn
	target, session string
	lastID          int
}

func (b *tab) sendIn(session, method, params string) {
	b.t.Helper()
	b.lastID++
	rig.Check(b.t, b.conn.WriteJSON(map[string]any{"id": b.lastID, "sessionId": session, "method": method, "params": json.RawMessage(params)}))
}

func (b *tab) send(method, params string) { b.t.Helper(); b.sendIn(b.session, method, params) }

func (b *tab) callIn(session, method, params string) (result struct{ TargetID, SessionID string }) {
	b.t.Helper()
	_ = json.Unmarshal(b.resultIn(session, method, params), &result) // an error has none
	return result
}

func (b *tab) resultIn(session, method, params string) json.RawMessage {
	b.t.Helper()
	b.sendIn(session, method, params)
	rig.Check(b.t, b.conn.SetReadDeadline(time.Now().Add(rig.Patience)))
	for {
		var answer struct {
			ID     int
			Result json.RawMessage
		}
		if rig.Check(b.t, b.conn.ReadJSON(&answer)); answer.ID == b.lastID {
			return answer.Result
		}
	}
}

// flush returns once the commands so far are beyond the relay: the browser's keeper itself refuses this one.
func (b *tab) flush() { b.t.Helper(); b.callIn("none", "Browser.getVersion", `{}`) }

func (b *tab) evaluate(script string) {
	b.t.Helper()
	b.send("Runtime.evaluate", fmt.Sprintf(`{"expression": %q, "awaitPromise": true}`, script))
}

// act sends one command of each way into a page, and what would land then.
func (b *tab) act() (landed string) {
	b.t.Helper()
	b.send("Input.insertText", `{"text": "x"}`)
	b.send("Input.dispatchMouseEvent", `{"type": "mousePressed", "x": 9, "y": 9, "button": "left", "clickCount": 1}`)
	b.send("Input.dispatchMouseEvent", `{"type": "mouseReleased", "x": 9, "y": 9, "button": "left", "clickCount": 1}`)
	b.evaluate(`land("script"); new Promise(() => {})`)
	b.flush()
	return "click script text"
}

func (d *desk) attach(target string) *tab {
	b := &tab{t: d.t, conn: d.dialBrowser(), target: target}
	b.attach()
	return b
}

func (b *tab) attach() {
	b.t.Helper()
	b.session = b.callIn("", "Target.attachToTarget", fmt.Sprintf(`{"targetId": %q, "flatten": true}`, b.target)).SessionID
}

func (d *desk) openForm(f *form) (target string) {
	b := &tab{t: d.t, conn: d.dialBrowser()}
	defer b.conn.Close()
	target = b.callIn("", "Target.createTarget", fmt.Sprintf(`{"url": %q}`, f.url)).TargetID
	rig.Eventually(d.t, "the form to load", func() bool { return f.take() == "load" })
	// Chromium drops input until the page's first frame.
	b.session = b.callIn("", "Target.attachToTarget", fmt.Sprintf(`{"targetId": %q, "flatten": true}`, target)).SessionID
	rig.Eventually(d.t, "the form to take keys", func() bool {
		b.callIn(b.session, "Input.dispatchKeyEvent", `{"type": "rawKeyDown", "key": "F9"}`)
		return f.take() == "key"
	})
	return target
}

func (d *desk) settling() bool { d.t.Helper(); return d.state().Lease.Settling }

// wantSettling also gives a takeover that would settle too soon the time to.
func (d *desk) wantSettling() {
	d.t.Helper()
	for range 10 {
		if time.Sleep(15 * time.Millisecond); !d.settling() {
			d.t.Error("the takeover has settled, although the bot's commands can still land")
			return
		}
	}
}

func (d *desk) awaitSettled() {
	d.t.Helper()
	rig.Eventually(d.t, "the takeover to settle", func() bool { return !d.settling() })
}

func (d *desk) wantSettledWith(f *form, want string) {
	d.t.Helper()
	d.awaitSettled()
	if got := f.take(); got != want {
		d.t.Errorf("as the takeover settled, %.100q had landed; want %q", got, want)
	}
}

// in returns the desk for a subtest.
func (d *desk) in(t *testing.T) *desk {
	sub := *d
	sub.t = t
	return &sub
}

func TestDevTools(t *testing.T) {
	profile := browserProfile(rig.Dir(t))
	d, f := newDesk(t, "--browser-profile", string(profile)), newForm(t)
	profile.quitAfter(t)
	target := d.openForm(f)

	t.Run("only its owner can reach the browser", func(t *testing.T) {
		if sockets := listeningPorts(t, profile.pid()); len(sockets) > 0 {
			t.Errorf("the browser listens on %v", sockets)
		}
		if info, err := os.Stat(filepath.Join(string(profile), "devtools.sock")); err != nil || info.Mode() != os.ModeSocket|0o600 {
			t.Errorf("its socket: %v, %v", info, err)
		}
	})
	t.Run("what the fence cannot read, it refuses", func(t *testing.T) { testRefusals(d.in(t), target) })
	t.Run("a session ends with its token", func(t *testing.T) {
		d := d.in(t)
		d.agent = d.relay.Token("agent")
		conn := d.dialBrowser()
		rig.Output(t, d.relay.Command("token", "--revoke", d.agent))
		rig.Check(t, conn.SetReadDeadline(time.Now().Add(rig.Patience)))
		if _, _, err := conn.ReadMessage(); !strings.Contains(fmt.Sprint(err), "was voided") {
			t.Errorf("it ended with %v", err)
		}
	})
	tests := lateCommands(f, profile)
	maps.Copy(tests, blockedPages(f))
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			d := d.in(t)
			defer d.handBack()
			test(d, d.attach(target))
		})
	}
	t.Run("a takeover settles although a background tab draws nothing", func(t *testing.T) {
		d := d.in(t)
		defer d.handBack()
		d.openForm(f)
		bot := d.attach(target)
		bot.send("Input.dispatchTouchEvent", `{"type": "touchStart", "touchPoints": [{"x": 9, "y": 9}]}`)
		bot.flush()
		d.takeOver()
		d.wantSettledWith(f, "")
	})
	t.Run("a takeover settles when the page is gone", func(t *testing.T) {
		for _, method := range []string{"Page.close", "Page.crash"} {
			d := d.in(t)
			target := d.openForm(f)
			bot, other := d.attach(target), d.attach(target)
			bot.evaluate(`call("/busy")`)
			f.awaitBusy(t)
			bot.evaluate(`land("script")`)
			bot.flush()
			if other.send(method, `{}`); method == "Page.crash" {
				awaitMessage(t, other.conn, "Inspector.targetCrashed")
				other.attach() // Chromium does not tell this session of the crash
				other.evaluate(`land("script")`)
			}
			other.flush()
			d.takeOver()
			d.wantSettledWith(f, "")
			d.handBack()
		}
	})
}

// lateCommands are the ways in which a bot's command can be under way at a takeover.
func lateCommands(f *form, profile browserProfile) map[string]func(*desk, *tab) {
	onBusyPage := func(takeOver func(*desk, *tab)) func(*desk, *tab) {
		return func(d *desk, bot *tab) {
			bot.evaluate(`call("/busy")`)
			f.awaitBusy(d.t)
			sent := bot.act()
			takeOver(d, bot)
			d.wantSettling()
			f.free <- struct{}{}
			d.wantSettledWith(f, sent)
		}
	}
	return map[string]func(*desk, *tab){
		"a busy page":                   onBusyPage(func(d *desk, _ *tab) { d.takeOver() }),
		"a bot that has disconnected":   onBusyPage(func(d *desk, bot *tab) { bot.conn.Close(); d.takeOver() }),
		"a relay that restarted before": onBusyPage(func(d *desk, _ *tab) { d.relay.Restart(); d.takeOver() }),
		"a relay that restarted after":  onBusyPage(func(d *desk, _ *tab) { d.takeOver(); d.relay.Restart() }),
		"a second takeover":             onBusyPage(func(d *desk, _ *tab) { d.takeOver(); d.handBack(); d.takeOver() }),
		"a session that the bot has detached": func(d *desk, bot *tab) {
			bot.evaluate(`call("/busy")`)
			f.awaitBusy(d.t)
			bot.evaluate(`land("script")`)
			bot.callIn("", "Target.detachFromTarget", fmt.Sprintf(`{"sessionId": %q}`, bot.session))
			d.takeOver()
			d.wantSettling()
			f.free <- struct{}{}
			d.wantSettledWith(f, "script")
		},
		"a stopped browser": func(d *desk, bot *tab) {
			browser := profile.pid()
			rig.Check(d.t, syscall.Kill(browser, syscall.SIGSTOP))
			defer func() { _ = syscall.Kill(browser, syscall.SIGCONT) }()
			sent := bot.act()
			d.takeOver()
			awaitMessage(d.t, bot.conn, "4423: human_has_control")
			d.wantSettling()
			rig.Check(d.t, syscall.Kill(browser, syscall.SIGCONT))
			d.wantSettledWith(f, sent)
		},
		"a flood of keys is dropped": func(d *desk, bot *tab) {
			bot.evaluate(`call("/busy")`)
			f.awaitBusy(d.t)
			for range 500 {
				bot.send("Input.dispatchKeyEvent", `{"type": "rawKeyDown", "key": "F9"}`)
			}
			bot.flush()
			d.takeOver()
			d.wantSettling()
			f.free <- struct{}{}
			d.wantSettledWith(f, strings.TrimSpace(strings.Repeat("key ", 7))) // the script has the eighth place
		},
		"a site that never answers": func(d *desk, bot *tab) {
			bot.send("Page.navigate", fmt.Sprintf(`{"url": "%s/busy"}`, f.url))
			f.awaitBusy(d.t)
			d.takeOver()
			d.wantSettling()
			d.wantSettledWith(f, "")
		},
	}
}

func testRefusals(d *desk, target string) {
	expose := fmt.Sprintf(`{"id": 1, "method": "Target.exposeDevToolsProtocol", "params": {"targetId": %q%%s}}`, target)
	wrap := func(message string) string {
		return fmt.Sprintf(`{"id": 1, "method": "Target.sendMessageToTarget", "params": {"message": %q, "Message": "{}"}}`, message)
	}
	for message, want := range map[string]string{
		fmt.Sprintf(expose, ""):                              "would outlast a takeover",
		fmt.Sprintf(expose, ", \"bindingName\": \"a\tb\""):   `invalid character '\t' in string`,
		fmt.Sprintf(expose, ` /* a comment */`):              "invalid character '/'",
		wrap(fmt.Sprintf(expose, `, "type": 1`)):             "would outlast a takeover",
		`{"id": 1, "method": "Browser.getVersion", "id": 2}`: `the field "id" twice`,
	} {
		conn := d.dialBrowser()
		rig.Check(d.t, conn.WriteMessage(websocket.TextMessage, []byte(message)))
		if _, got, err := conn.ReadMessage(); !websocket.IsCloseError(err, websocket.ClosePolicyViolation) || !strings.Contains(err.Error(), want) {
			d.t.Errorf("%s: got %s, %v; want a refusal with %q", message, got, err, want)
		}
	}

	// The browser must be able to read whatever the fence passes, or the command would stay unanswered.
	bot := d.attach(target)
	deep := strings.Repeat("[", 288) + strings.Repeat("]", 288)
	for _, value := range []string{deep, `"\ud800 \u0000 \/ ` + "\x7f\uffff\U0010ffff" + `"`, "1e308", "-1E-999", "123456789012345678901234567890", "-0.0"} {
		bot.callIn(bot.session, "Browser.getVersion", `{"x": `+value+`}`)
	}
}

// listeningPorts returns the TCP addresses on which a process listens.
func listeningPorts(t *testing.T, pid int) (addresses []string) {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	open := map[string]bool{}
	for _, descriptor := range descriptors {
		name, _ := os.Readlink(descriptor)
		open[name] = true
	}
	table, err := os.ReadFile(fmt.Sprintf("/proc/%d/net/tcp", pid))
	rig.Check(t, err)
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); fields[3] == "0A" && open["socket:["+fields[9]+"]"] {
			addresses = append(addresses, fields[1])
		}
	}
	return addresses
}
