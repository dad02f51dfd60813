// Package agent_test uses the agent's tools on the real binary, Xvnc, xterm and Chromium.
package agent_test

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

const (
	screenPath = "/api/v1/screens/desk"
	refused    = "423 human_has_control"
)

func TestMain(m *testing.M) {
	wrappers, err := filepath.Abs("testdata/bin")
	if err != nil || os.Setenv("PATH", wrappers+":"+os.Getenv("PATH")) != nil {
		log.Fatal("cannot put testdata/bin on the PATH")
	}
	m.Run()
}

// A desk is a relay with one screen, named desk.
type desk struct {
	t            *testing.T
	x            *rig.Xvnc
	relay        *rig.Relay
	agent, human string // tokens
}

func newDesk(t *testing.T, flags ...string) *desk {
	t.Parallel()
	x := rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(800, 600)})
	rig.Check(t, os.WriteFile(filepath.Join(filepath.Dir(x.Socket), "env"), []byte(strings.Join(x.Environ(), "\n")), 0o600))
	relay := rig.StartRelay(t, append(flags, "--screen", "desk="+x.Source())...)
	return &desk{t, x, relay, relay.Token("agent"), relay.Token("control")}
}

type answer struct {
	outcome string // "ok", or a refusal's status and code
	body    []byte
	header  http.Header
}

// send makes a request such as "GET /capture", below the screen's path. These tests pin down the API's own
// statuses, headers and JSON, so the bot's calls do not go through package client.
func (d *desk) send(ctx context.Context, token, route, body string) answer {
	method, path, _ := strings.Cut(route, " ")
	request, _ := http.NewRequestWithContext(ctx, method, d.relay.URL+screenPath+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	request.Close = true
	response, err := (&http.Client{Timeout: rig.Patience}).Do(request)
	if err != nil {
		return answer{outcome: err.Error()}
	}
	defer response.Body.Close()
	a := answer{outcome: "ok", header: response.Header}
	if a.body, _ = io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
		var problem client.Error
		_ = json.Unmarshal(a.body, &problem)
		a.outcome = fmt.Sprint(response.StatusCode, " ", problem.Code)
	}
	return a
}

func (d *desk) expectAs(token, want, route, body string) answer {
	d.t.Helper()
	a := d.send(d.t.Context(), token, route, body)
	if a.outcome != want {
		d.t.Fatalf("%s %.200s: got %s %.300q, want %s", route, body, a.outcome, a.body, want)
	}
	return a
}

func (d *desk) expect(want, route, body string) answer {
	d.t.Helper()
	return d.expectAs(d.agent, want, route, body)
}

func batch(actions string) string { return `{"actions": [` + actions + `]}` }

func (d *desk) act(actions string) answer {
	d.t.Helper()
	return d.expect("ok", "POST /actions", batch(actions))
}

// begin starts actions, and returns where their outcome will come.
func (d *desk) begin(ctx context.Context, actions string) <-chan string {
	outcome := make(chan string, 1)
	go func() { outcome <- d.send(ctx, d.agent, "POST /actions", batch(actions)).outcome }()
	return outcome
}

func (d *desk) asHuman() client.Screen { return d.relay.Client(d.human).Screen("desk") }

func (d *desk) takeOver() {
	d.t.Helper()
	_, err := d.asHuman().TakeOver(d.t.Context(), client.Takeover{})
	rig.Check(d.t, err)
}

func (d *desk) handBack() {
	d.t.Helper()
	_, err := d.asHuman().HandBack(d.t.Context(), client.Handback{Override: client.Override{Force: true}})
	rig.Check(d.t, err)
}

// writeLease changes the lease as another process does, behind the relay's back.
func (d *desk) writeLease(holder string, epochsOn uint64) {
	dir := filepath.Join(d.relay.StateDir, "screens", "desk")
	lease := fmt.Sprintf(`{"holder": %q, "viewer_id": "elsewhere", "since": %d, "epoch": %d}`, holder, time.Now().Unix(), d.state().Lease.Epoch+epochsOn)
	lock := flock.New(filepath.Join(dir, "lease.lock"))
	rig.Check(d.t, lock.Lock())
	defer lock.Close()
	rig.Check(d.t, os.WriteFile(filepath.Join(dir, "next"), []byte(lease), 0o600))
	rig.Check(d.t, os.Rename(filepath.Join(dir, "next"), filepath.Join(dir, "lease.json")))
}

// takeovers are the two ways for a human to get control.
func (d *desk) takeovers() map[string]func() {
	return map[string]func(){"through the relay": d.takeOver, "by another process": func() { d.writeLease("human", 1) }}
}

func (d *desk) state() client.State {
	d.t.Helper()
	state, err := d.asHuman().State(d.t.Context())
	rig.Check(d.t, err)
	return state
}

func (d *desk) waitHeld(mask uint16) {
	d.t.Helper()
	rig.Eventually(d.t, fmt.Sprintf("modifiers and buttons %#x on the screen", mask), func() bool {
		_, held := d.x.Pointer()
		return held == mask
	})
}

func (d *desk) wantMetric(sample string) {
	d.t.Helper()
	if all := string(d.relay.Get("/metrics", d.relay.Token("metrics"))); !strings.Contains(all, "\nscreenrelay_"+sample+"\n") {
		d.t.Errorf("/metrics lacks %s", sample)
	}
}

func typing(text string) string {
	quoted, _ := json.Marshal(text)
	return fmt.Sprintf(`{"action": "type", "text": %s}`, quoted)
}
