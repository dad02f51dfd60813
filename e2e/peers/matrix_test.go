// Package peers_test runs other vendors' servers against other vendors' clients, with the relay between them.
// docs/vnc.md has the resulting table.
package peers_test

import (
	"image"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/internal/rig/clients"
)

// quietMinute outlasts the 60 s after which x11vnc dozes, and a few of its dozes.
const quietMinute = 68 * time.Second

func TestEveryServerWithEveryClient(t *testing.T) {
	chromium, site := browser.Shell(t), browser.ServeNoVNC(t)
	// t.Parallel would run only as many as there are cores, each with a minute of its own to wait.
	var rows sync.WaitGroup
	for name, start := range servers {
		rows.Go(func() {
			t.Run(name, func(t *testing.T) {
				r := newRow(t, start(t), chromium, site)
				r.checkPicture()
				for _, name := range slices.Sorted(maps.Keys(r.controllers)) {
					r.checkControl(name, r.controllers[name])
				}
				r.checkResize()
				r.checkQuietMinute()
			})
		})
	}
	rows.Wait()
}

// A row is one server, its relay, and every client at once.
type row struct {
	t *testing.T
	server
	relay       *rig.Relay
	controllers map[string]clients.Controller
	watching    clients.Server // for vncsnapshot

	drawings int
	typed    string
}

func newRow(t *testing.T, s server, chromium *browser.Tab, site browser.NoVNCSite) *row {
	addr := rig.FreeAddr(t)
	relay := rig.StartRelay(t, append(s.flags, "--vnc-listen", addr, "--allowed-origins", site.Origin)...)
	as := func(role, name string) clients.Server {
		return clients.Server{Addr: addr, Password: relay.Token(role, "--vnc", "--screen", "desk", "--name", name)}
	}
	r := &row{t: t, server: s, relay: relay, watching: as("watch", "vncsnapshot")}
	rig.Eventually(t, "a live screen", func() bool { state := r.state(); return state.Freshness.State == "live" && state.Width == small.X })
	r.controllers = map[string]clients.Controller{
		"noVNC":        clients.StartNoVNC(t, chromium, site, relay.RFBURL("desk", relay.Token("control", "--name", "noVNC"))),
		"TigerVNC":     clients.StartTigerVNC(t, as("control", "TigerVNC")),
		"LibVNCClient": clients.StartLibVNCClient(t, as("control", "LibVNCClient")),
		"gtk-vnc":      clients.StartGtkVNC(t, as("control", "gtk-vnc")),
	}
	return r
}

func (r *row) as(role string) client.Screen {
	return r.relay.Client(r.relay.Token(role)).Screen("desk")
}

func (r *row) state() client.State {
	state, err := r.as("watch").State(r.t.Context())
	rig.Check(r.t, err)
	return state
}

// checkPicture changes the screen, and waits until every client shows it exactly.
func (r *row) checkPicture() {
	r.drawings++
	r.draw(r.drawings)
	r.hideCursor()
	for name, c := range r.controllers {
		r.t.Log("the picture in", name)
		rig.WaitSamePicture(r.t, r.screen, c.Picture)
	}
	rig.Check(r.t, clients.Resembles(r.screen(), clients.Snapshot(r.t, r.watching)))
}

func (r *row) checkResize() {
	if r.resize == nil {
		return
	}
	for _, size := range []image.Point{large, small} {
		r.t.Log("resizing to", size)
		r.resize(size)
		rig.Eventually(r.t, "the new size", func() bool { return r.screen().Rect.Size() == size })
		r.checkPicture()
	}
}

func (r *row) checkQuietMinute() {
	r.t.Log("the quiet minute")
	snapshots := clients.StartSnapshots(r.t, r.watching, 2, quietMinute)
	snapshots.Wait(0)
	before := r.history()
	time.Sleep(quietMinute - 3*time.Second)
	if _, err := r.as("agent").Act(r.t.Context(), client.Batch{Actions: client.Actions{{Action: "screenshot"}}}); err != nil {
		r.t.Errorf("the bot's look after a quiet minute: %v", err)
	}
	rig.Check(r.t, clients.Resembles(r.screen(), snapshots.Wait(1)))
	r.checkPicture()
	if after := r.history(); after != before {
		r.t.Errorf("the journal went from\n%s\nto\n%s", before, after)
	}
	for name, c := range r.controllers {
		if !c.Connected() {
			r.t.Errorf("%s was disconnected", name)
		}
	}
}

// history leaves out the bot's actions.
func (r *row) history() string {
	return string(r.relay.Get("/api/v1/screens/desk/history?type=screen.live,screen.stale,control.taken,control.returned", r.relay.Token("watch")))
}
