package compat_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

var screenshot = client.Batch{Actions: client.Actions{{Action: "screenshot"}}}

// serve starts today's relay on the release's state directory, with an Xvnc for the screen.
func (r release) serve(screen string) *rig.Relay {
	x := rig.StartXvnc(r, rig.XvncOptions{})
	relay := rig.StartRelayIn(r, r.path("state"), "--screen", screen+"="+x.Source())
	r.await(relay.Client(r.token("watch")).Screen(screen), "a picture", live)
	return relay
}

// wantAudit checks that a screen's log is what it was, followed by exactly these entries.
func (r release) wantAudit(screen, before string, want ...string) {
	r.Helper()
	rig.Retry(r, "the audit log to go on", func() error {
		log := r.read("state/screens/" + screen + "/audit.jsonl")
		added, intact := strings.CutPrefix(log, before)
		if !intact {
			r.Fatalf("the log was\n%sand is now\n%s", before, log)
		}
		var got []string
		for line := range strings.Lines(added) {
			var entry struct {
				Event, Name, Reason, How string
				Epoch                    int
			}
			if err := json.Unmarshal([]byte(line), &entry); err != nil {
				return err
			}
			got = append(got, strings.TrimSpace(fmt.Sprintln(entry.Epoch, entry.Event, entry.Name, entry.Reason, entry.How)))
		}
		if !slices.Equal(got, want) {
			return fmt.Errorf("it gained %q, want %q", got, want)
		}
		return nil
	})
}

func TestTokensAndInstance(t *testing.T) {
	forEachRelease(t, func(r release) {
		relay := r.serve("held")
		for _, role := range []string{"watch", "control", "agent", "metrics"} {
			var was, is map[string]any
			rig.Check(r, json.Unmarshal([]byte(r.read("answers/"+role+".json")), &was))
			rig.Check(r, json.Unmarshal(relay.Get("/api/v1/me", r.token(role)), &is))
			for _, field := range []string{"instance", "role", "name", "screen", "expires_at", "viewer_hash"} {
				if is[field] != was[field] {
					r.Errorf("the %s token's %s was %v, and is %v", role, field, was[field], is[field])
				}
			}
		}
		relay.Get("/metrics", r.token("metrics"))
		_, err := relay.Client(r.token("agent")).Screen("held").State(r.Context())
		r.wantRefusal("a token for another screen", "wrong_screen", err)
		_, err = relay.Client(r.token("watch")).Screen("held").TakeOver(r.Context(), client.Takeover{})
		r.wantRefusal("a watcher's takeover", "forbidden", err)
		rig.Output(r, relay.Command("token", "--revoke", r.token("watch")))
		_, err = relay.Client(r.token("watch")).Screens(r.Context())
		r.wantRefusal("a token that was voided by its text", "token_revoked", err)
	})
}

func TestLinksUseTheNotedURL(t *testing.T) {
	forEachRelease(t, func(r release) {
		link := rig.Output(r, exec.Command(rig.Binary(r), "token", "--state-dir", r.path("state"), "--role", "watch", "--link"))
		if !strings.HasPrefix(link, "https://old.example/bots/") {
			r.Errorf("the link is %s", link)
		}
	})
}

func TestHeldLease(t *testing.T) {
	forEachRelease(t, func(r release) {
		log, was := r.read("state/screens/held/audit.jsonl"), r.lastState("held").Lease
		relay := r.serve("held")
		ada, bot := relay.Client(r.token("control")).Screen("held"), relay.Client(relay.Token("agent")).Screen("held")

		state, err := relay.Client(r.token("watch")).Screen("held").State(r.Context())
		rig.Check(r, err)
		want := client.Lease{Holder: client.Human, Name: "Ada", Reason: "2FA", Private: true, Epoch: 3, Since: was.Since, ViewerHash: was.ViewerHash}
		if state.Lease != want || !state.Curtain {
			r.Errorf("a watcher is told %+v, want a curtain and %+v", state, want)
		}
		_, err = bot.Act(r.Context(), screenshot)
		r.wantRefusal("the bot's capture", "human_has_control", err)
		_, err = ada.HandBack(r.Context(), client.Handback{Viewer: "another tab"})
		r.wantRefusal("another viewer's hand-back", "not_holder", err)

		_, err = ada.HandBack(r.Context(), client.Handback{Viewer: "tab"})
		rig.Check(r, err)
		_, err = bot.Act(r.Context(), screenshot)
		rig.Check(r, err)
		r.wantAudit("held", log, "4 end Ada 2FA handed_back")
	})
}

func TestReturnedLeaseAndRequestForHelp(t *testing.T) {
	forEachRelease(t, func(r release) {
		log, was := r.read("state/screens/returned/audit.jsonl"), r.lastState("returned")
		relay := r.serve("returned")
		ada, bot := relay.Client(r.token("control")).Screen("returned"), relay.Client(r.token("agent")).Screen("returned")

		state, err := ada.State(r.Context())
		rig.Check(r, err)
		if state.Lease != was.Lease || state.Lease.Epoch != 2 {
			r.Errorf("the lease was %+v, and is %+v", was.Lease, state.Lease)
		}
		if was.Help.ID = state.Help.ID; state.Help != was.Help || state.Help.ID == "" || state.Help.Reason != "Please sign in ✓" {
			r.Errorf("the request was %+v, and is %+v", was.Help, state.Help)
		}
		_, err = bot.Act(r.Context(), client.Batch{Actions: screenshot.Actions, Epoch: &was.Lease.Epoch})
		rig.Check(r, err)

		_, err = ada.TakeOver(r.Context(), client.Takeover{Reason: "helping"})
		rig.Check(r, err)
		r.wantAudit("returned", log, "3 takeover Ada helping")
	})
}

// The release left shopper stopped by a person, idle stopped for want of use, and boxed running in a sandbox.
func TestDesktops(t *testing.T) {
	forEachRelease(t, func(r release) {
		rig.NewNetwork(r).Do(func() { // for the desktop's browser
			relay := rig.StartRelayIn(r, r.path("state"), "--min-free-memory-mb=0")
			for _, name := range []string{"shopper", "idle"} {
				r.Cleanup(func() { rig.Output(r, relay.Command("screen", "stop", name, "--force")) })
			}
			watcher, agent := relay.Client(r.token("watch")), relay.Token("agent")
			states, err := watcher.Screens(r.Context())
			rig.Check(r, err)
			for name, code := range map[string]string{"shopper": "", "idle": "idle_stopped"} {
				if desktop := r.find(states, name).Desktop; desktop.State != client.DesktopOff || desktop.Code != code {
					r.Errorf("%s is %+v, want off with the code %q", name, desktop, code)
				}
			}

			_, err = relay.Client(agent).Screen("shopper").Act(r.Context(), screenshot)
			r.wantRefusal("a call to the desktop that a person stopped", "screen_off", err)
			if _, err = relay.Client(agent).Screen("idle").Act(r.Context(), screenshot); err != nil {
				r.Errorf("a call did not start the idle desktop: %v", err)
			}
			if said, err := relay.Command("screen", "start", "boxed").CombinedOutput(); err == nil || !strings.Contains(string(said), "enter-box") {
				r.Cleanup(func() { rig.Output(r, relay.Command("screen", "stop", "boxed", "--force")) })
				r.Errorf("the desktop was not looked for in its sandbox: %v, %s", err, said)
			}

			rig.Output(r, relay.Command("screen", "start", "shopper", "--min-free-memory-mb=0"))
			r.await(watcher.Screen("shopper"), "a picture", live)
			address := "ws" + strings.TrimPrefix(relay.URL, "http") + "/api/v1/screens/shopper/cdp"
			var devTools *websocket.Conn
			rig.Eventually(r, "the screen to be reachable", func() bool { // a busy machine may make it stale
				var answer *http.Response
				var said []byte
				devTools, answer, err = websocket.DefaultDialer.Dial(address, http.Header{"Authorization": {"Bearer " + agent}})
				if errors.Is(err, websocket.ErrBadHandshake) {
					said, _ = io.ReadAll(answer.Body)
					err = fmt.Errorf("%w: %s %s", err, answer.Status, said)
				}
				return !strings.Contains(string(said), "screen_unreachable")
			})
			rig.Check(r, err)
			defer devTools.Close()
			const profile = "state/screens/shopper/browser-profile/"
			if _, err := os.Lstat(r.path(profile + "SingletonLock")); err != nil {
				r.Errorf("the browser does not use the old profile: %v", err)
			}
			if kept := r.read(profile + "kept"); kept != "a login\n" {
				r.Errorf("the file in the profile now holds %q", kept)
			}
		})
	})
}
