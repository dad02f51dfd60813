package history

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/lease"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports"
)

func TestTheLogTellsTheStory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		path := filepath.Join(dir, "audit.jsonl")
		var screen *relay.Screen
		stopped := false
		start := func() {
			history := Open(dir, "desk", slog.New(slog.DiscardHandler))
			nowhere, err := transports.ParseSource("unix:" + filepath.Join(dir, "none.sock"))
			rig.Check(t, err)
			screen, err = relay.Open(relay.Config{Dial: nowhere.Dial, LeaseDir: dir, Logger: slog.New(slog.DiscardHandler),
				LastLease: history.LastLease(), OnTransition: history.NoteControl})
			rig.Check(t, err)
		}
		check := func(_ relay.Lease, err error) { rig.Check(t, err); time.Sleep(2 * time.Second) }
		takeOver := func(name, reason string, private bool) {
			check(screen.TakeOver(t.Context(), relay.Takeover{ViewerID: "secret of " + name, Name: name, Reason: reason, Private: private}))
		}
		write := func(lease string) {
			synctest.Wait()
			err := os.WriteFile(filepath.Join(dir, "lease.json"), []byte(lease), 0o600)
			if !stopped {
				screen.Lease()
			}
			check(relay.Lease{}, err)
		}

		start()
		takeOver("Ada", "2FA\n{\"event\": \"end\"}", false)
		takeOver("Ada", "", true)
		screen.Close()
		start()
		check(screen.HandBack(t.Context(), "secret of Ada", false))
		takeOver("Ada", "", false)
		takeOver("Bo", "", false)
		check(screen.EndTakeover(t.Context(), relay.Handback{ViewerID: "secret of Cy", Name: "Cy", Force: true}))
		write(`{"holder": "human", "viewer_id": "secret of Hermes", "reason": "captcha", "epoch": 7}`)
		write(`{"holder": "agent", "epoch": 8}`)
		write(`{"holder": "agent", "epoch": 10}`)
		takeOver("Bo", "", false)
		write(`{"hold`)
		// Another process stops the desktop, as the command does.
		command := lease.NewStore(dir)
		_, err := command.HandBack(t.Context(), command.Read(), lease.HandBack{ByName: "Di", DesktopStopped: true}, false)
		rig.Check(t, err)
		takeOver("Ada", "", false)
		screen.Close()
		stopped = true
		write(fmt.Sprintf(`{"holder": "agent", "since": %d}`, time.Now().Unix()+1))
		data, err := os.ReadFile(path)
		rig.Check(t, err)
		rig.Check(t, os.WriteFile(path, append(data, `{"time": "20`...), 0o600))
		start()
		screen.Close()

		want := []string{
			"takeover Ada 2FA {\"event\": \"end\"} 0", "made_private Ada 2FA {\"event\": \"end\"} 0", "end Ada 2FA {\"event\": \"end\"} 4 handed_back",
			"takeover Ada 0", "end Ada 2 displaced Bo", "takeover Bo 0", "end Bo 2 forced Cy",
			"takeover captcha 0", "end captcha 2 external", "unseen 0",
			"takeover Bo 0", "end Bo 2 lease_damaged", "lockout 0", "end 2 desktop_stopped Di",
			"takeover Ada 0", "torn", "end Ada 3 external",
		}
		data, err = os.ReadFile(path)
		rig.Check(t, err)
		var got []string
		for line := range strings.Lines(string(data)) {
			var e struct {
				Event, Name, Reason, How string
				Seconds                  float64 `json:"held_seconds"`
				ByName                   string  `json:"by_name"`
			}
			if json.Unmarshal([]byte(line), &e) != nil {
				got = append(got, "torn")
				continue
			}
			got = append(got, strings.Join(strings.Fields(fmt.Sprintln(e.Event, e.Name, e.Reason, e.Seconds, e.How, e.ByName)), " "))
		}
		if !slices.Equal(got, want) || strings.Contains(string(data), "secret") {
			t.Errorf("got\n%s\nfrom\n%s", strings.Join(got, "\n"), data)
		}
	})
}

func TestTheAuditLogCatchesUpWithTheJournal(t *testing.T) {
	dir, log := t.TempDir(), slog.New(slog.DiscardHandler)
	history := Open(dir, "desk", log)
	ada, bo := relay.Lease{Human: true, Name: "Ada", Epoch: 1}, relay.Lease{Human: true, Name: "Bo", Epoch: 2}
	history.NoteControl(relay.Transition{Kind: relay.Taken, Takeover: ada, Lease: ada})
	history.NoteControl(relay.Transition{Kind: relay.Ended, Takeover: ada, Lease: bo, How: relay.Displaced})
	history.Journal.Add(aboutTakeover(client.ControlTaken, bo)) // and then the relay is killed
	Open(dir, "desk", log)
	last := Open(dir, "desk", log).LastLease()
	if text, err := os.ReadFile(filepath.Join(dir, "audit.jsonl")); err != nil || last != bo || strings.Count(string(text), "\n") != 3 {
		t.Errorf("the log leaves %+v standing: %s, %v", last, text, err)
	}
}

func TestAForgottenTakeoverIsRemindedOfEverMoreRarely(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, log := t.TempDir(), slog.New(slog.DiscardHandler)
		nowhere, err := transports.ParseSource("unix:" + filepath.Join(dir, "none.sock"))
		rig.Check(t, err)
		screen, err := relay.Open(relay.Config{Dial: nowhere.Dial, LeaseDir: dir, Logger: log})
		rig.Check(t, err)
		defer screen.Close()
		history := Open(dir, "desk", log)
		go history.Remind(t.Context(), screen, time.Minute)
		heard := 0
		want := func(after time.Duration, minutesGone ...int) {
			t.Helper()
			time.Sleep(after)
			var got []int
			for _, e := range history.Journal.Recent()[heard:] {
				if got, heard = append(got, int(e.GoneSeconds/60)), heard+1; e.Type != client.ControlUnattended || e.Name != "Ada" {
					t.Errorf("the event is %+v", e)
				}
			}
			if !slices.Equal(got, minutesGone) {
				t.Errorf("reminded at %v minutes, want %v", got, minutesGone)
			}
		}
		want(2 * time.Minute)
		ada, err := screen.Join(relay.ViewerConfig{ID: "ada", MayControl: true})
		rig.Check(t, err)
		_, err = screen.TakeOver(t.Context(), relay.Takeover{ViewerID: "ada", Name: "Ada"})
		rig.Check(t, err)
		want(30 * time.Minute)
		want(2*time.Minute, 31) // her tab is open, but she is not there
		ada.Leave()
		_, err = screen.HandBack(t.Context(), "ada", false)
		rig.Check(t, err)
		_, err = screen.TakeOver(t.Context(), relay.Takeover{ViewerID: "ada", Name: "Ada"})
		rig.Check(t, err)
		want(25*time.Minute, 1, 5, 21)
	})
}

func TestAStuckSpellEndsWithItsRelay(t *testing.T) {
	dir, log := t.TempDir(), slog.New(slog.DiscardHandler)
	killed := Open(dir, "desk", log)
	killed.NoteStuck(true, "no_effect")
	killed.Journal.Close()
	history := Open(dir, "desk", log)
	history.NoteStuck(true, "loop")
	history.Close()
	for _, events := range [][]client.Event{history.Journal.Recent(), Open(dir, "desk", log).Journal.Recent()} {
		var got []string
		for _, e := range events {
			got = append(got, fmt.Sprint(e.Type, " ", e.StuckReason))
		}
		if want := []string{"activity.stuck no_effect", "activity.resumed no_effect", "activity.stuck loop", "activity.resumed loop"}; !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	}
}
