package api_test

import (
	"bufio"
	"encoding/json"
	"image"
	"image/jpeg"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestTwoTabsOnOneLinkAreTwoViewers(t *testing.T) {
	f := start(t)
	ada := f.issue(token.Grant{Role: token.Control, Name: "Ada"})
	me := call[map[string]string](f, "GET /api/v1/me?viewer=one", ada, "")
	lease := call[client.Lease](f, "POST "+desk+"/takeover", ada, `{"viewer": "one", "reason": "<2FA>"}`)
	if lease.Holder != "human" || lease.Name != "Ada" || lease.Reason != "<2FA>" || lease.Private || string(lease.ViewerHash) != me["viewer_hash"] {
		t.Errorf("%v took over and got %+v", me, lease)
	}
	scrape, _ := io.ReadAll(f.open("GET /metrics", f.token(token.Metrics), nil).Body)
	if !strings.Contains(string(scrape), `screenrelay_human_in_control{screen="desk"} 1`) {
		t.Errorf("the metrics do not show it:\n%s", scrape)
	}
	f.expect("409 not_holder", "POST "+desk+"/handback", ada, `{"viewer": "two"}`)
	f.expect("409 not_holder", "POST "+desk+"/handback", f.token(token.Control), `{"viewer": "one"}`)
	if lease := call[client.Lease](f, "POST "+desk+"/handback?viewer=one", ada, ""); lease.Holder != "agent" || lease.Epoch != 2 {
		t.Errorf("handing back gave %+v", lease)
	}
}

func TestReconnectDoesNotWinControlBack(t *testing.T) {
	f := start(t)
	link := func(name string) string {
		return desk + "/rfb?takeover=1&token=" + f.issue(token.Grant{Role: token.Control, Name: name})
	}
	wantHolder := func(name string, epoch uint64) {
		t.Helper()
		if lease := f.state(token.Watch).Lease; lease.Name != name || lease.Epoch != epoch {
			t.Fatalf("the lease is %+v, want %s at epoch %d", lease, name, epoch)
		}
	}
	ada, bob := link("Ada"), link("Bob")
	f.connect(ada).Close()
	f.connect(ada).Close()
	wantHolder("Ada", 1)
	f.connect(bob)
	f.connect(ada)
	wantHolder("Bob", 2)
}

func TestTakeoverThatCannotBeStoredIsRefused(t *testing.T) {
	f := start(t)
	rig.Check(t, os.MkdirAll(filepath.Join(f.dir.Screen("desk"), "lease.json.tmp", "in the way"), 0o700))
	f.expect("500 lease_not_stored", "POST "+desk+"/takeover", f.token(token.Control), "")
}

func TestAgentLearnsOnlyTheLease(t *testing.T) {
	f := start(t)
	control := f.token(token.Control)
	f.expect("ok", "POST "+desk+"/takeover", control, "")
	before, shown := f.state(token.Agent), f.state(token.Watch)
	f.x.Fill(image.Rect(0, 0, 99, 99), 0xff0000)
	f.await("watchers to learn of the change", func(s state) bool { return s.Freshness.ChangedAt.After(shown.Freshness.ChangedAt) })
	if after := f.state(token.Agent); after != before || after.Title != "" || shown.Title == "" || after.Lease.Holder != "human" {
		t.Errorf("the agent saw %+v, then %+v", before, after)
	}
	for _, bearer := range []string{f.token(token.Agent), f.token(token.Watch), control} {
		f.expect("423 human_has_control", "GET "+desk+"/thumbnail", bearer, "")
	}
	f.expect("ok", "POST "+desk+"/takeover", control, `{"private": true}`)
	if s := f.state(token.Watch); s.Title != "" || s.Freshness.ChangedAt != f.state(token.Agent).Freshness.ChangedAt {
		t.Errorf("behind the curtain, a watcher saw %+v", s)
	}
}

func TestThumbnailIsCurrentOrRefused(t *testing.T) {
	f := start(t)
	watch := f.token(token.Watch)
	for _, grey := range []uint32{0x20, 0xe0} {
		f.x.Fill(f.x.Bounds(), grey*0x010101)
		picture, err := jpeg.Decode(f.open("GET "+desk+"/thumbnail", watch, nil).Body)
		rig.Check(t, err)
		if red, _, _, _ := picture.At(100, 100).RGBA(); picture.Bounds().Size() != image.Pt(960, 480) || red>>8 != grey {
			t.Errorf("got %v with red %#x, want %#x", picture.Bounds(), red>>8, grey)
		}
	}
	f.x.Pause()
	defer f.x.Resume()
	f.expect("503 screen_unreachable", "GET "+desk+"/thumbnail", watch, "")
	f.expect("503 screen_unreachable", "GET /api/v1/screens/other/thumbnail", watch, "")
}

// follow returns a function that reads events until one of that kind matches.
func (f *fixture) follow(path string, seen func(state)) func(kind string, matches func(state) bool) {
	lines := bufio.NewScanner(f.open("GET "+path, f.token(token.Watch), nil).Body)
	return func(kind string, matches func(state) bool) {
		f.Helper()
		for previous := ""; lines.Scan(); previous = lines.Text() {
			if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
				var event state
				rig.Check(f, json.Unmarshal([]byte(data), &event))
				if seen(event); previous == "event: "+kind && matches(event) {
					return
				}
			}
		}
		f.Fatalf("%s ended before a matching %s: %v", path, kind, lines.Err())
	}
}

func TestEventsNameTheirInstanceAndScreen(t *testing.T) {
	f := start(t)
	instance := f.state(token.Watch).Instance
	one := f.follow(desk+"/events", func(e state) {
		if e.Instance != instance || instance == "" || e.Screen != "desk" {
			t.Errorf("the stream of desk carried %+v", e)
		}
	})
	all := f.follow("/api/v1/events", func(state) {})
	one("heartbeat", func(state) bool { return true })
	for _, screen := range []string{"other", "desk"} {
		f.expect("ok", "POST /api/v1/screens/"+screen+"/takeover", f.token(token.Control), "")
		all("state", func(e state) bool { return e.Screen == screen && e.Instance == instance && e.Lease.Holder == "human" })
	}
	one("state", func(e state) bool { return e.Lease.Holder == "human" })
	f.x.Kill()
	one("state", func(e state) bool { return e.Freshness.State == "offline" })
}

func TestShutdownSaysWhyAndHandsNothingBack(t *testing.T) {
	f := start(t)
	holder := f.connect(desk + "/rfb?takeover=1&token=" + f.token(token.Control))
	f.await("the viewer", func(s state) bool { return s.Viewers == 1 })
	f.stop()
	if how := f.ending(holder); !strings.Contains(how, "shutting down") {
		t.Errorf("the holder was told: %s", how)
	}
	if lease, err := os.ReadFile(filepath.Join(f.dir.Screen("desk"), "lease.json")); !strings.Contains(string(lease), `"human"`) {
		t.Errorf("the lease is %s, %v", lease, err)
	}
}

func TestEventsTellOfAScreenThatHasGone(t *testing.T) {
	home := rig.Dir(t)
	desktop := filepath.Join(home, "bot-desktop")
	rig.Check(t, os.Mkdir(desktop, 0o700))
	f := start(t, func(cfg *config.Config) { cfg.Hermes = home })
	instance := f.state(token.Watch).Instance
	isDefault := func(e state) bool { return e.Screen == "default" && e.Instance == instance }
	all := f.follow("/api/v1/events", func(state) {})
	all("state", isDefault)
	own := f.open("GET /api/v1/screens/default/events", f.token(token.Watch), nil)

	rig.Check(t, os.Remove(desktop))
	all("gone", isDefault)
	all("heartbeat", func(state) bool { return true })
	if told, err := io.ReadAll(own.Body); err != nil || strings.Count(string(told), "event: gone\n") != 1 {
		t.Errorf("the screen's own stream ended with %v after:\n%s", err, told)
	}
	rig.Check(t, os.Mkdir(desktop, 0o700))
	all("state", isDefault)
}
