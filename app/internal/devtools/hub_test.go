package devtools

import (
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// A bench is a hub on a browser that attaches and makes contexts at once, and answers nothing else until told to.
type bench struct {
	t       *testing.T
	hub     *Hub
	browser *Conn

	mu       sync.Mutex
	received []*Command
}

func onBench(t *testing.T, test func(*bench)) {
	synctest.Test(t, func(t *testing.T) {
		ours, theirs := net.Pipe()
		defer theirs.Close()
		b := &bench{t: t, hub: NewHub(NewConn(ours), time.Time{}), browser: NewConn(theirs)}
		go func() { _ = b.hub.Run(nil) }() // Browser.getVersion is never answered
		go b.play()
		test(b)
	})
}

func (b *bench) say(format string, args ...any) {
	_ = b.browser.Write(fmt.Appendf(nil, format, args...))
}

func (b *bench) play() {
	for {
		text, err := b.browser.Read()
		if err != nil {
			return
		}
		c, _ := ParseCommand(text)
		switch c.Method {
		case "Target.attachToBrowserTarget", "Target.attachToTarget":
			target, session := c.Text("targetId"), fmt.Sprint("s", c.ID)
			if c.Session == "" && target != "" { // the hub's own
				session = target
			}
			b.say(`{"method":"Target.attachedToTarget","sessionId":%q,"params":{"sessionId":%q,"targetInfo":{"targetId":%q,"type":%[3]q}}}`, c.Session, session, target)
			b.say(`{"id":%d,"result":{"sessionId":%q}}`, c.ID, session)
		case "Target.createBrowserContext":
			b.say(`{"id":%d,"result":{"browserContextId":%q}}`, c.ID, c.Text("name"))
		default:
			b.mu.Lock()
			b.received = append(b.received, c)
			b.mu.Unlock()
		}
	}
}

// take returns the commands of a method that have come since it was last called.
func (b *bench) take(method string) (taken []*Command) {
	synctest.Wait()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.received = slices.DeleteFunc(b.received, func(c *Command) bool {
		if c.Method == method {
			taken = append(taken, c)
		}
		return c.Method == method
	})
	return taken
}

func (b *bench) answer(method string, want int) {
	b.t.Helper()
	taken := b.take(method)
	if len(taken) != want {
		b.t.Fatalf("the browser got %s %d times, want %d", method, len(taken), want)
	}
	for _, c := range taken {
		b.say(`{"id":%d,"result":{}}`, c.ID)
	}
}

func (b *bench) dial() net.Conn {
	ours, theirs := net.Pipe()
	go b.hub.serve(theirs)
	return ours
}

// settle returns a check of whether it has settled by then.
func (b *bench) settle(caller Caller) (want func(settled bool)) {
	done := make(chan error, 1)
	go func() { done <- Settle(b.t.Context(), b.dial(), caller) }()
	return func(settled bool) {
		b.t.Helper()
		if synctest.Wait(); len(done) > 0 != settled {
			b.t.Fatalf("settled: want %t", settled)
		}
	}
}

// A bot is a client with one target, whose id is its kind.
type bot struct {
	*Conn
	t       *testing.T
	session string
}

func (b *bench) connect(caller Caller, kind string) bot {
	conn, err := Open(b.t.Context(), b.dial(), caller)
	if err != nil {
		b.t.Fatal(err)
	}
	c := bot{Conn: conn, t: b.t}
	c.send("Target.attachToTarget", `"targetId":%q`, kind)
	var event Message
	_ = json.Unmarshal([]byte(c.hear("attachedToTarget")), &event)
	c.hear(`{"id":1,`)
	c.session = detailsOf(event.Params).SessionID
	return c
}

func (c bot) send(method, params string, args ...any) {
	_ = c.Write(fmt.Appendf(nil, `{"id":1,"sessionId":%q,"method":%q,"params":{%s}}`, c.session, method, fmt.Sprintf(params, args...)))
}

func (c bot) hear(want string) string {
	c.t.Helper()
	got, err := c.Read()
	if !strings.Contains(fmt.Sprint(string(got), err), want) {
		c.t.Fatalf("got %.300s, %v; want %s", got, err, want)
	}
	return string(got)
}

var takeover = Caller{Epoch: 1}

func TestClientsHaveOnlyTheirOwnSessions(t *testing.T) {
	onBench(t, func(b *bench) {
		one, other := b.connect(Caller{}, "page"), b.connect(Caller{}, "page")
		bot{other.Conn, t, one.session}.send("Page.enable", "")
		other.hear("not found")
		b.answer("Page.enable", 0)
		b.say(`{"method":"Page.one","params":{},"sessionId":%q}`, one.session)
		b.say(`{"method":"Page.other","params":{},"sessionId":%q}`, other.session)
		one.hear("Page.one")
		other.hear("Page.other")
	})
}

func TestSettlingAwaitsInputAndAProbeButNoPromise(t *testing.T) {
	onBench(t, func(b *bench) {
		c := b.connect(Caller{}, "page")
		c.send("Runtime.evaluate", `"awaitPromise":true`)
		bot{c.Conn, t, ""}.send(wrapMethod, `"sessionId":%q,"message":%q`, c.session, `{"id":2,"method":"Input.insertText"}`)
		synctest.Wait()
		settled := b.settle(takeover)
		b.answerAll(probeMethod)
		time.Sleep(time.Hour)
		settled(false)
		b.answer("Input.insertText", 1)
		settled(true)
		b.answer("Target.detachFromTarget", 2)
	})
}

func TestSettlingAwaitsNothingThatCannotLand(t *testing.T) {
	onBench(t, func(b *bench) {
		page := b.connect(Caller{}, "page")
		page.send("Runtime.evaluate", `"awaitPromise":true`)
		b.answer(probeMethod, 1) // before the page blocks
		page.send("Page.captureScreenshot", "")
		b.connect(Caller{}, "service_worker").send("Network.setCacheDisabled", "")
		for _, other := range []Caller{{Screen: "other"}, takeover} {
			b.connect(other, "page").send("Input.insertText", "")
		}
		synctest.Wait()
		b.settle(takeover)(true)
		page.hear("EOF")
	})
}

func TestWhatAClientQueuesIsBounded(t *testing.T) {
	onBench(t, func(b *bench) {
		c := b.connect(Caller{}, "page")
		for range maxUnanswered - 1 {
			c.send("Input.insertText", "")
		}
		c.send("Page.handleJavaScriptDialog", "")
		c.send("Input.insertText", "")
		c.hear("wait for answers")
		b.answer("Page.handleJavaScriptDialog", 1)
		b.answer("Input.insertText", window)
		synctest.Wait()
		settled := b.settle(takeover)
		settled(false)
		b.answer("Input.insertText", window)
		settled(true)
		b.answer("Input.insertText", 0)
	})
}

func TestContextsEndWithAClientThatLeavesAndAreOtherwiseKeptWithinABound(t *testing.T) {
	onBench(t, func(b *bench) {
		withContext := func(name string) bot {
			c := b.connect(Caller{}, "page")
			c.send("Target.createBrowserContext", `"disposeOnDetach":true,"name":%q`, name)
			c.hear(name)
			return c
		}
		wantDisposed := func(want string) {
			t.Helper()
			got := ""
			for _, c := range b.take("Target.disposeBrowserContext") {
				got += c.Text("browserContextId")
			}
			if got != want {
				t.Fatalf("disposed of %q, want %q", got, want)
			}
		}
		_ = withContext("left").Leave()
		wantDisposed("left")
		for i := range maxKept + 1 {
			withContext(fmt.Sprint("lost", i)).Close()
			wantDisposed("")
		}
		withContext("new")
		wantDisposed("lost0")
	})
}
