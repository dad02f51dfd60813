package api_test

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

const open, secret = 0x00FF00, 0xFF0000

func (f *fixture) writeLease(content string) {
	path := filepath.Join(f.dir.Screen("desk"), "lease.json")
	rig.Check(f, os.WriteFile(path+".new", []byte(content), 0o600))
	rig.Check(f, os.Rename(path+".new", path))
}

func TestAPrivateTakeoverStaysPrivate(t *testing.T) {
	for name, then := range map[string]func(f *fixture, ada string) *fixture{
		"another person takes over": func(f *fixture, _ string) *fixture {
			if lease := call[client.Lease](f, "POST "+desk+"/takeover", f.token(token.Control), ""); !lease.Private {
				f.Errorf("the lease is %+v", lease)
			}
			return f
		},
		"the holder resumes from a new tab": func(f *fixture, ada string) *fixture {
			f.expect("ok", "POST "+desk+"/takeover", ada, `{"viewer": "new tab"}`)
			f.stock(ada, "&viewer=new+tab").awaitColour(secret)
			return f
		},
		"Hermes gives it to someone else": func(f *fixture, _ string) *fixture {
			f.writeLease(`{"holder": "human", "viewer_id": "bo", "epoch": 2}`)
			f.await("the change", func(s state) bool { return s.Lease.Epoch == 2 })
			return f
		},
		"it is handed back while offline": func(f *fixture, ada string) *fixture {
			f.x.Kill()
			f.await("offline", func(s state) bool { return s.Freshness.State == "offline" })
			f.expect("ok", "POST "+desk+"/handback", ada, `{"viewer": "tab"}`)
			return f
		},
		"it is forced back while frozen": func(f *fixture, _ string) *fixture {
			f.x.Pause()
			f.Cleanup(f.x.Resume)
			f.await("stale", func(s state) bool { return s.Freshness.State == "stale" })
			f.expect("ok", "POST "+desk+"/handback", f.token(token.Control), `{"force": true}`)
			return f
		},
		"the relay restarts over a damaged lease": func(f *fixture, _ string) *fixture {
			f.stop()
			f.writeLease(`{"hold`)
			return serveIn(f.T, f.dir, f.x)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t)
			ada := f.token(token.Control)
			f.x.Fill(f.x.Bounds(), open)
			early, holder := f.stock(f.token(token.Watch), ""), f.stock(ada, "&viewer=tab")
			early.awaitColour(open)
			f.expect("ok", "POST "+desk+"/takeover", ada, `{"viewer": "tab", "private": true}`)
			f.x.Fill(f.x.Bounds(), secret)
			holder.awaitColour(secret)

			f = then(f, ada)
			late := f.stock(f.token(token.Watch), "")
			if late.hasSeen(secret) || early.hasSeen(secret) {
				t.Error("a watcher saw the takeover")
			}
			if told, shown := late.toldTitles(), f.state(token.Watch).Title; told != "" || shown != "" {
				t.Errorf("behind the curtain a watcher was told the titles %q and %q", told, shown)
			}
		})
	}
}

func TestTheCurtainLiftsOnTheNextDesktop(t *testing.T) {
	f := start(t)
	ada := f.token(token.Control)
	f.expect("ok", "POST "+desk+"/takeover", ada, `{"private": true}`)
	f.x.Fill(f.x.Bounds(), secret)
	f.stock(ada, "").awaitColour(secret)
	watcher := f.stock(f.token(token.Watch), "")
	f.x.Kill()
	f.await("offline", func(s state) bool { return s.Freshness.State == "offline" })
	f.expect("ok", "POST "+desk+"/handback", ada, "")
	f.x.Restart()
	f.x.Fill(f.x.Bounds(), open)
	watcher.awaitColour(open)
	rig.Eventually(t, "the title", func() bool { return watcher.toldTitles() != "" })
	if watcher.hasSeen(secret) {
		t.Error("the watcher saw the takeover's last picture")
	}
}

func TestMetricsTellNeitherTheRhythmNorTheLengthOfAPassword(t *testing.T) {
	const password = "correct horse battery"
	f := start(t)
	sink := f.x.StartKeySink()
	ada, monitor := f.token(token.Control), f.token(token.Metrics)
	scrape := func() []string {
		text, err := io.ReadAll(f.open("GET /metrics", monitor, nil).Body)
		rig.Check(t, err)
		return slices.DeleteFunc(strings.Split(string(text), "\n"), regexp.MustCompile(
			`^#|screen="other"|^screenrelay_(host_memory|human_control_seconds|analytics_seconds|screen_idle_seconds|screen_changing)`).MatchString)
	}
	value := func(lines []string, series string) float64 {
		line := lines[slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "screenrelay_"+series) })]
		n, err := strconv.ParseFloat(line[strings.LastIndex(line, " ")+1:], 64)
		rig.Check(t, err)
		return n
	}
	holder := f.stock(ada, "&takeover=1")
	before := scrape()
	for i, key := range password {
		holder.types(string(key))
		sink.Expect(password[:i+1])
		f.x.Fill(f.x.Bounds(), uint32(i+1)) // its echo
		holder.awaitColour(uint32(i + 1))
	}
	for i, line := range scrape() {
		if line != before[i] {
			t.Errorf("typing turned %s into %s", before[i], line)
		}
	}

	f.expect("ok", "POST "+desk+"/handback", ada, "")
	const bytes = `sent_bytes_total{screen="desk",transport="rfb_websocket"}`
	rig.Eventually(t, "the takeover's bytes to be counted", func() bool { return value(scrape(), bytes) > value(before, bytes) })
	after := scrape()
	if n := value(after, "input_to_frame_seconds_count"); n != 1 {
		t.Errorf("the takeover left %v latencies, want its mean alone", n)
	}
	for _, series := range []string{"frames_total", "updates_total", "encode_duration_seconds_count"} {
		if rise := value(after, series) - value(before, series); rise > 3 {
			t.Errorf("%s rose by %v for %d keys", series, rise, len(password))
		}
	}
}
