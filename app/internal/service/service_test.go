package service

import (
	"context"
	"encoding/json"
	"errors"
	"image"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/desktop/memory"
	"github.com/screenrelay/screenrelay/app/internal/disk"
	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/relay"
)

func TestRetriesMakeOneScreen(t *testing.T) {
	f := start(t)
	request := client.NewScreen{TTL: "1h", IdempotencyKey: "job 1"}
	impatient, hangUp := context.WithCancel(t.Context())
	hangUp()
	_, _ = f.Create(impatient, request)
	names := make([]string, 8)
	var tries sync.WaitGroup
	for i := range names {
		tries.Go(func() {
			if screen, err := f.Create(t.Context(), request); err == nil {
				names[i] = screen.Name
			}
		})
	}
	tries.Wait()
	f.restart()
	if names = slices.Compact(append(names, f.create(request).Name)); len(names) != 1 {
		t.Fatalf("the tries got %q", names)
	}
	f.wantRefused("screen_exists", client.NewScreen{Name: names[0]})
	f.wantRefused("key_reused", client.NewScreen{TTL: "2h", IdempotencyKey: "job 1"})
	f.wantOnly(names[0])
}

func TestATTLSurvivesARestartAndWaitsForTheHandBack(t *testing.T) {
	f := start(t)
	f.create(client.NewScreen{Name: "lasting"})
	f.create(client.NewScreen{Name: "brief", TTL: "1h"})
	f.create(client.NewScreen{Name: "held", TTL: "1h"})
	f.takeOver("held")
	f.restart()
	held := f.set.Get("held")
	f.sweepIn(59 * time.Minute)
	f.wantOnly("lasting", "brief", "held")
	f.sweepIn(61 * time.Minute)
	if f.wantOnly("lasting", "held"); f.set.Get("held") != held {
		t.Error("the holder was disconnected")
	}
	_, err := held.Relay.HandBack(t.Context(), "ada", false)
	rig.Check(t, err)
	f.sweepIn(61 * time.Minute)
	f.wantOnly("lasting")
}

func TestATakeoverThatRacesADeletionKeepsTheScreen(t *testing.T) {
	f := start(t)
	screen := f.create(client.NewScreen{Name: "desk"})
	leave, err := screen.Enter()
	rig.Check(t, err)
	deleted := make(chan error)
	go func() { deleted <- f.Delete(t.Context(), "desk", false) }()
	rig.Eventually(t, "the deletion to begin", func() bool { return f.set.Get("desk") == nil })
	_, err = screen.Relay.TakeOver(t.Context(), relay.Takeover{ViewerID: "ada"})
	rig.Check(t, err)
	leave()
	if err := <-deleted; codeOf(err) != "human_has_control" {
		t.Errorf("got %v", err)
	}
	f.wantOnly("desk")
	if _, err := screen.Enter(); !errors.Is(err, screens.ErrRemoved) {
		t.Errorf("a late call got %v", err)
	}
	rig.Check(t, f.Delete(t.Context(), "desk", true))
	f.wantOnly()
}

func TestTheNextRelayFinishesWhatACrashCutShort(t *testing.T) {
	f := start(t)
	for _, at := range []phase{starting, serving, ending} {
		f.create(client.NewScreen{Name: string(at)})
		r, err := readRecord(f.dir, string(at))
		rig.Check(t, err)
		if r.Phase = at; at == starting {
			r.Profile, r.NewProfile = "unused", true
			rig.Check(t, f.takeProfile(r))
		}
		rig.Check(t, r.write(f.dir.Creation(string(at))))
	}
	trash := filepath.Join(string(f.dir), "trash", "half")
	rig.Check(t, os.Mkdir(trash, 0o700))
	f.restart()
	f.wantOnly("serving")
	for _, path := range []string{trash, f.dir.Profile("unused")} {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s is left", path)
		}
	}
}

func TestADeletionThatFailsSaysSoAndIsTriedAgain(t *testing.T) {
	f := start(t)
	f.create(client.NewScreen{Name: "desk"})
	obstacle := filepath.Join(string(f.dir), "trash")
	rig.Check(t, errors.Join(os.Remove(obstacle), os.WriteFile(obstacle, nil, 0o600)))
	for range 2 {
		if err := f.Delete(t.Context(), "desk", false); codeOf(err) != "not_erased" {
			t.Errorf("got %v", err)
		}
	}
	f.wantRefused("screen_exists", client.NewScreen{Name: "desk"})
	rig.Check(t, os.Remove(obstacle))
	f.sweepIn(longestPause)
	f.wantOnly()
}

func TestAScreenWhoseRecordIsDamagedCanBeDeleted(t *testing.T) {
	f := start(t)
	f.create(client.NewScreen{Name: "desk"})
	rig.Check(t, os.WriteFile(f.dir.Creation("desk"), nil, 0o600))
	f.restart()
	if f.sweepIn(time.Hour); f.set.Get("desk") != nil || !f.dir.IsCreated("desk") {
		t.Error("it is served without its settings, or was erased unasked")
	}
	rig.Check(t, f.Delete(t.Context(), "desk", false))
	f.wantOnly()
}

func TestBadRequestsLeaveNothing(t *testing.T) {
	f := start(t, func(c *config.Config) {
		apart, own := c.Templates[0], config.Template{Screen: c.Shared}
		apart.Name, apart.Isolate, own.Name = "apart", true, "own"
		c.Templates = append(c.Templates, apart, own)
	})
	for _, request := range []client.NewScreen{
		{Name: "../key"}, {Name: "Desk"}, {TTL: "15"}, {TTL: "-1m"}, {Geometry: "800x600"}, {IdempotencyKey: strings.Repeat("k", 256)},
		{Template: "own", Geometry: "1x1"}, {Template: "own", Profile: "../screens"},
	} {
		f.wantRefused("bad_request", request)
	}
	f.wantRefused("no_such_template", client.NewScreen{Template: "other"})
	f.wantRefused("cannot_isolate", client.NewScreen{Template: "apart"})
	f.wantOnly()

	t.Log("the files of a screen that was not created are neither taken nor erased")
	rig.Check(t, os.MkdirAll(f.dir.Screen("old"), 0o700))
	f.wantRefused("screen_exists", client.NewScreen{Name: "old"})
	if err := f.Delete(t.Context(), "old", true); !errors.Is(err, ErrNotCreated) {
		t.Errorf("got %v", err)
	}
	f.create(client.NewScreen{Name: "desk"})
	f.set.Remove("desk")
	if f.set.Add(screens.Spec{Screen: f.cfg.Screen("desk")}) == nil {
		t.Error("a screen of the settings got a customer's files")
	}
}

func TestACreationThatFailsLeavesNothing(t *testing.T) {
	f := start(t)
	early, err := f.set.Tokens.IssueListed(t.Context(), token.Grant{Role: token.Watch, Screen: "desk"}, time.Hour)
	rig.Check(t, err)
	f.wantRefused("", client.NewScreen{Name: "desk", Browser: new(true)}) // which this source lacks
	f.wantOnly()
	if _, err := f.set.Tokens.Verify(early.Text); !errors.Is(err, token.ErrRevoked) {
		t.Errorf("its token would open the next screen of its name: %v", err)
	}
}

func TestAFullHostSaysSo(t *testing.T) {
	f := start(t, func(c *config.Config) { c.MaxScreens = 2 })
	f.create(client.NewScreen{Name: "a"})
	f.create(client.NewScreen{Name: "b"})
	f.wantRefused("host_full", client.NewScreen{Name: "c"})
	rig.Check(t, f.Delete(t.Context(), "b", false))

	t.Log("a disk is full before a start would fail on it")
	for _, free := range []disk.Room{{Bytes: diskBytes - 1, Files: diskFiles}, {Bytes: diskBytes, Files: diskFiles - 1}} {
		f.diskRoom = func(string) (disk.Room, error) { return free, nil }
		f.wantRefused("host_full", client.NewScreen{Name: "c"})
	}
	f.diskRoom = disk.RoomAt

	t.Log("memory that is promised to a starting screen is not free")
	next := &tenant{record: record{Settings: f.cfg.Shared, Browser: true}}
	next.Settings.MinFreeMemoryMB = 1
	if err := f.reserveLocked(next, true); err != nil || next.reserved != desktopMemory+browserMemory {
		t.Errorf("%d bytes are reserved: %v", next.reserved, err)
	}
	f.tenants["a"].reserved = memory.Limit()
	if err := f.reserveLocked(next, true); codeOf(err) != "host_full" {
		t.Errorf("got %v", err)
	}
	f.create(client.NewScreen{Name: "c"}) // takes no memory here
}

func TestWebhooksHearOfAScreenThatIsGone(t *testing.T) {
	heard := make(chan client.Event, 10)
	url := rig.StartSite(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var body struct{ Data client.Event }
		_ = json.NewDecoder(r.Body).Decode(&body)
		heard <- body.Data
	}))
	f := start(t, func(c *config.Config) {
		c.Notify = []config.Webhook{{URL: url, Format: config.Standard, Events: []client.EventType{client.ScreenCreated, client.ScreenDeleted}}}
	})
	f.create(client.NewScreen{Name: "desk", TTL: "1m"})
	if e := <-heard; e.Type != client.ScreenCreated {
		t.Errorf("first came %+v", e)
	}
	f.sweepIn(time.Hour)
	var last client.Event
	for len(heard) > 0 {
		last = <-heard
	}
	if last.Type != client.ScreenDeleted || last.Screen != "desk" || last.Cause != "expired" {
		t.Errorf("last came %+v", last)
	}
	f.wantOnly()
}

func TestARequestOverridesItsTemplateAndTheScreenKeepsItsSettings(t *testing.T) {
	cfg, dir, now := config.Default(), statedir.Dir(t.TempDir()), time.Now()
	template, _ := cfg.Template(config.DefaultTemplate)
	template.TTL, template.Browser, template.Run = time.Hour, true, []string{"greet", "{name}"}
	cfg.Templates = []config.Template{template}
	r, err := plan(cfg, client.NewScreen{Name: "ada", Geometry: "800x600", TTL: "2d", Profile: "shop", Browser: new(false), Record: new(true)}, now)
	rig.Check(t, errors.Join(err, r.settle(dir)))
	if r.Browser || r.ExpiresAt != client.TimeOf(now.Add(48*time.Hour)) {
		t.Errorf("got %+v", r)
	}
	got, err := Settings(dir, config.Default(), "ada")
	if err != nil || !got.Isolate || got.Geometry != image.Pt(800, 600) || !got.Recording.On || got.Run[1] != "ada" || got.Profile != savedProfile(dir, "shop") {
		t.Errorf("got %+v, %v", got, err)
	}
	rig.Check(t, os.WriteFile(dir.Creation("ada"), []byte("{}"), 0o600))
	if _, err := Settings(dir, cfg, "ada"); err == nil {
		t.Error("a damaged record gives settings, which would not isolate")
	}
}
