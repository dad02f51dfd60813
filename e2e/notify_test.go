package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// A webhookCall is a request whose signature is good.
type webhookCall struct {
	id   string
	Type client.EventType
	Data struct {
		client.Event
		Instance string
		URL      string `json:"url"` // tagged, or the event's own URL would take it
	}
}

func TestAWebhookHearsOfHelpThroughAnOutageAndACrash(t *testing.T) {
	t.Parallel()
	const secret = "whsec_c2VzYW1lIHNlc2FtZSBzZXNhbWUgc2VzYW1l"
	verifier, err := standardwebhooks.NewWebhook(secret)
	rig.Check(t, err)
	var down atomic.Bool
	accepted, failed := make(chan webhookCall, 100), make(chan webhookCall, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		call := webhookCall{id: r.Header.Get("Webhook-Id")}
		switch err := verifier.Verify(body, r.Header); {
		case err != nil || json.Unmarshal(body, &call) != nil:
			t.Errorf("%s: %v", body, err)
		case down.Load():
			failed <- call
			w.WriteHeader(http.StatusBadGateway)
		default:
			accepted <- call
		}
	}))
	t.Cleanup(receiver.Close)
	next := func(calls chan webhookCall) (call webhookCall) {
		t.Helper()
		select {
		case call = <-calls:
		case <-time.After(rig.Patience):
			t.Fatal("the receiver has heard nothing")
		}
		return call
	}
	settings := func(events string) string {
		path := filepath.Join(t.TempDir(), "config.yaml")
		rig.Check(t, os.WriteFile(path, []byte("notify: {url: "+receiver.URL+"/SECRET, secret: "+secret+", events: "+events+"}"), 0o600))
		return "--config=" + path
	}
	relay, source := serve(t, rig.StartXvnc(t, rig.XvncOptions{}).Source(), settings("[help.requested]"))
	edge, _ := serve(t, source, settings("['*']"))
	bot := relay.Client(relay.Token("agent")).Screen("desk")
	ask := func(reason string) client.Help {
		state, err := bot.AskForHelp(t.Context(), client.HelpRequest{Reason: reason})
		rig.Check(t, err)
		return state.Help
	}
	awaitFigure := func(line string) {
		monitor := relay.Token("metrics")
		rig.Eventually(t, line, func() bool { return strings.Contains(string(relay.Get("/metrics", monitor)), line) })
	}

	asked := ask("a code from example.com")
	if call := next(accepted); call.Type != client.HelpRequested || call.Data.ID != asked.ID || call.Data.Reason != asked.Reason || call.Data.Instance == "" {
		t.Fatalf("the bot asked %+v, and the receiver heard %+v", asked, call)
	}
	awaitFigure(`screenrelay_webhook_deliveries_total{screen="desk"} 1`)
	rig.Eventually(t, "the edge to have events", func() bool {
		state, err := edge.Client(edge.Token("watch")).Screen("desk").State(t.Context())
		return err == nil && state.Help.Reason != ""
	})

	down.Store(true)
	ask("a captcha")
	before := next(failed)
	awaitFigure(`screenrelay_webhook_backlog{screen="desk"} 1`)
	rig.Eventually(t, "a warning", func() bool { return strings.Contains(relay.Output(), "502 Bad Gateway") })
	relay.Kill()
	log := relay.Output()
	down.Store(false)
	relay.Restart()
	after := next(accepted)
	if after.id != before.id || !reflect.DeepEqual(after.Data.Event, before.Data.Event) {
		t.Fatalf("before the crash it was %+v, and after it %+v", before, after)
	}
	page, guest, _ := strings.Cut(after.Data.URL, "#token=")
	if _, err := relay.Client(guest).Screen("desk").TakeOver(t.Context(), client.Takeover{}); err != nil || page != relay.URL+"/screens/desk/" {
		t.Errorf("the link %s: %v", page, err)
	}
	if strings.Contains(log, "SECRET") || strings.Contains(log, guest) || !strings.Contains(log, "help links will not open on a phone") {
		t.Errorf("the log says:\n%s", log)
	}
	for len(accepted) > 0 {
		if call := <-accepted; call.id != after.id { // which may have been on its way at the crash
			t.Errorf("the receiver also heard %+v", call)
		}
	}
}

func TestAReminderThatComesAfterTheHandBackCallsNobody(t *testing.T) {
	t.Parallel()
	var heard atomic.Value
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call webhookCall
		if json.NewDecoder(r.Body).Decode(&call) == nil && call.Type == client.ControlUnattended {
			heard.Store(call.Data.URL)
		}
		w.WriteHeader(http.StatusBadGateway)
	}))
	t.Cleanup(receiver.Close)
	relay := rig.StartRelay(t, "--screen", "desk=unix:none.sock", "--notify", receiver.URL, "--remind-after", "1s")
	rig.Output(t, relay.Command("takeover"))
	rig.Eventually(t, "a reminder with a link", func() bool { return heard.Load() == relay.URL+"/screens/desk/" })
	rig.Output(t, relay.Command("handback"))
	rig.Eventually(t, "the same without one", func() bool { return heard.Load() == "" })
}
