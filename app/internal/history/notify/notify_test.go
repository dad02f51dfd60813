package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/history/journal"
	"github.com/screenrelay/screenrelay/app/internal/series"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

const secret = "whsec_c2VzYW1lIHNlc2FtZSBzZXNhbWUgc2VzYW1l"

// Answers that are no status.
const down, hang = -1, -2

// A visit is a request as the receiver saw it.
type visit struct {
	notice
	path, id string
	at       time.Duration // since the test began
	status   int
}

// A screen has a journal, and webhooks that all lead to one receiver in memory.
type screen struct {
	*testing.T
	dir      string
	began    time.Time
	settings []config.Webhook
	journal  *journal.Journal
	registry *prometheus.Registry
	stop     func()

	mu         sync.Mutex
	answer     func(visit) int
	retryAfter string
	visits     []visit
}

func always(status int) func(visit) int { return func(visit) int { return status } }

func bubble(t *testing.T, test func(*screen)) {
	synctest.Test(t, func(t *testing.T) {
		s := &screen{T: t, dir: t.TempDir(), began: time.Now(), answer: always(200), stop: func() {}}
		s.settings = []config.Webhook{{URL: "http://receiver/a", Secret: secret, Format: config.Standard, Events: client.EventTypes()}}
		defer func() { s.stop() }()
		test(s)
	})
}

func (s *screen) open() *Notifier {
	s.stop()
	log := slog.New(slog.DiscardHandler)
	webhooks, err := Webhooks(s.settings, statedir.Dir(s.dir))
	rig.Check(s, err)
	for _, w := range webhooks {
		w.transport = s
	}
	s.journal, s.registry = journal.Open(s.dir, "desk", log), prometheus.NewRegistry()
	return Open(webhooks, s.journal, s.dir, log)
}

func (s *screen) start() {
	n := s.open()
	n.Measure(series.Set{Registerer: s.registry})
	ctx, cancel := context.WithCancel(s.Context())
	var running sync.WaitGroup
	running.Go(func() {
		n.Run(ctx, func(client.Event) Links { return Links{URL: fmt.Sprint("link at ", time.Since(s.began))} })
	})
	s.stop = func() { cancel(); running.Wait() }
	synctest.Wait()
}

func (s *screen) RoundTrip(r *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(r.Body)
	verifier, _ := standardwebhooks.NewWebhook(secret)
	var envelope struct{ Data notice }
	if err := verifier.Verify(body, r.Header); err != nil || json.Unmarshal(body, &envelope) != nil {
		s.Errorf("%s: %v", body, err)
	}
	v := visit{notice: envelope.Data, path: r.URL.Path, id: r.Header.Get("Webhook-Id"), at: time.Since(s.began)}
	s.mu.Lock()
	v.status = s.answer(v)
	s.visits = append(s.visits, v)
	header := http.Header{"Retry-After": {s.retryAfter}}
	s.mu.Unlock()
	switch v.status {
	case down:
		return nil, syscall.ECONNREFUSED
	case hang:
		<-r.Context().Done()
		return nil, r.Context().Err()
	}
	return &http.Response{StatusCode: v.status, Header: header, Body: http.NoBody}, nil
}

func (s *screen) answers(answer func(visit) int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = answer
}

func (s *screen) seen() []visit {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.visits
}

func (s *screen) add(types ...client.EventType) {
	for _, t := range types {
		s.journal.Add(client.Event{Type: t})
		synctest.Wait()
	}
}

func (s *screen) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (s *screen) wantAccepted(want ...uint64) {
	s.Helper()
	var got []uint64
	for _, v := range s.seen() {
		if v.status == 200 {
			got = append(got, v.Seq)
		}
	}
	if !slices.Equal(got, want) {
		s.Errorf("accepted %v, want %v", got, want)
	}
}

// wantFigure names a counter of drops by its reason.
func (s *screen) wantFigure(name string, want int) {
	s.Helper()
	families, err := s.registry.Gather()
	rig.Check(s, err)
	for _, family := range families {
		for _, m := range family.Metric {
			if family.GetName() == "webhook_"+name || len(m.Label) == 1 && m.Label[0].GetValue() == name {
				if got := int(m.Counter.GetValue() + m.Gauge.GetValue()); got != want {
					s.Errorf("%s is %d, want %d", name, got, want)
				}
				return
			}
		}
	}
	s.Errorf("there is no %s", name)
}

func TestWantedEventsGoAtOnceAndInOrder(t *testing.T) {
	bubble(t, func(s *screen) {
		s.settings[0].Events = []client.EventType{client.HelpRequested, client.ActivityStuck}
		s.start()
		s.add(client.ActivityStuck, client.ScreenLive, client.HelpRequested)
		s.wantAccepted(1, 3)
		s.wantFigure("deliveries_total", 2)
		s.wantFigure("backlog", 0)
		if s.seen()[0].id == s.seen()[1].id {
			s.Error("two events share an id")
		}
	})
}

func TestRetriesBackOffAndEndAfterADay(t *testing.T) {
	for _, kind := range []client.EventType{client.HelpRequested, client.ActivityStuck} {
		bubble(t, func(s *screen) {
			s.answers(always(503))
			s.start()
			s.add(kind)
			s.pass(48 * time.Hour)
			pause := time.Second
			for i, v := range s.seen()[1:] {
				if gap := v.at - s.seen()[i].at; gap > pause || gap < pause*3/4 || v.id != s.seen()[0].id || v.URL != fmt.Sprint("link at ", v.at) {
					s.Fatalf("attempt %d, after %v: %+v", i+2, gap, v)
				}
				pause = min(2*pause, time.Minute)
			}
			if last := s.seen()[len(s.seen())-1].at; last > 24*time.Hour || last < 24*time.Hour-time.Minute {
				s.Errorf("the last attempt came after %v", last)
			}
			s.wantFigure("failures_total", len(s.seen()))
			s.wantFigure("expired", 1)
			s.wantFigure("backlog", 0)
		})
	}
}

func TestOnlyLastingRefusalsAreDropped(t *testing.T) {
	for status, dropped := range map[int]int{204: 0, 302: 1, 400: 1, 404: 1, 410: 1, 408: 0, 429: 0, 500: 0, down: 0, hang: 0} {
		bubble(t, func(s *screen) {
			s.answers(always(status))
			s.start()
			s.add(client.HelpRequested)
			s.pass(20 * time.Second)
			s.wantFigure("refused", dropped)
			if again := len(s.seen()) > 1; again != (dropped == 0 && status != 204) {
				s.Errorf("%d: %d attempts", status, len(s.seen()))
			}
		})
	}
}

func TestRetryAfterHoldsBackAllButANewCallForHelp(t *testing.T) {
	const bubbleBegins = "Sat, 01 Jan 2000 00:"
	for header, want := range map[string]time.Duration{
		"90": 90 * time.Second, "2.5": 2500 * time.Millisecond, bubbleBegins + "10:00 GMT": 10 * time.Minute, "1e30": time.Hour, "soon": time.Second,
	} {
		bubble(t, func(s *screen) {
			s.retryAfter = header
			s.answers(always(429))
			s.start()
			s.add(client.ActivityStuck, client.HelpRequested)
			s.answers(always(200))
			s.add(client.ActivityResumed, client.HelpRenewed)
			s.pass(want - time.Millisecond)
			s.wantAccepted(4)
			s.pass(time.Millisecond)
			s.wantAccepted(4, 1, 2, 3)
		})
	}
}

func TestAnOutageKeepsTheOrder(t *testing.T) {
	bubble(t, func(s *screen) {
		s.answers(always(down))
		s.start()
		for range 6 {
			s.add(client.ControlTaken)
			s.pass(47 * time.Second)
		}
		s.answers(always(200))
		s.pass(time.Minute)
		s.wantAccepted(1, 2, 3, 4, 5, 6)
	})
}

func TestFailingEventsKeepNoOtherWaiting(t *testing.T) {
	for _, failure := range []int{500, hang} {
		bubble(t, func(s *screen) {
			s.answers(func(v visit) int { return map[bool]int{true: failure, false: 200}[v.Seq <= 8] })
			s.start()
			s.add(slices.Repeat([]client.EventType{client.ActivityStuck, client.HelpRequested}, 4)...)
			s.pass(10 * time.Minute)
			s.add(client.ScreenLive, client.HelpRequested)
			s.pass(overtakeAfter)
			if !slices.ContainsFunc(s.seen(), func(v visit) bool { return v.Seq == 10 }) {
				s.Errorf("%d: the call for help waits", failure)
			}
			s.pass(8 * attemptPatience)
			s.wantFigure("deliveries_total", 2)
		})
	}
}

func TestASlowReceiverHoldsUpNeitherAnotherNorTheStop(t *testing.T) {
	bubble(t, func(s *screen) {
		s.settings = append(s.settings, s.settings[0])
		s.settings[1].URL = "http://receiver/b"
		s.answers(func(v visit) int { return map[string]int{"/a": hang, "/b": 200}[v.path] })
		s.start()
		s.add(client.ScreenLive, client.ScreenStale)
		s.wantAccepted(1, 2)
		s.answers(always(200))
		s.start()
		s.wantAccepted(1, 2, 1, 2)
		if took := time.Since(s.began); took != 0 {
			s.Errorf("it took %v", took)
		}
	})
}

func TestAFullQueueSparesCallsForHelp(t *testing.T) {
	bubble(t, func(s *screen) {
		s.open()
		s.add(client.HelpRequested)
		s.add(slices.Repeat([]client.EventType{client.ScreenLive}, maxQueued+2)...)
		s.answers(always(hang))
		s.start()
		s.wantFigure("overflow", 3)
		s.wantFigure("backlog", maxQueued)
		if s.seen()[0].Seq != 1 {
			s.Errorf("the first was %+v", s.seen()[0])
		}
	})
}

func TestACrashLosesAndRepeatsNothing(t *testing.T) {
	bubble(t, func(s *screen) {
		s.answers(func(v visit) int { return map[bool]int{true: down, false: 200}[v.Seq%2 == 0] })
		s.start()
		s.add(slices.Repeat([]client.EventType{client.HelpRequested}, 4)...)
		asLeft := filepath.Join(t.TempDir(), "copy")
		rig.Check(s, os.CopyFS(asLeft, os.DirFS(s.dir)))
		s.stop()
		s.dir = asLeft
		s.answers(always(200))
		s.start()
		s.start()
		s.wantAccepted(1, 3, 2, 4)
		if before, after := s.seen()[1], s.seen()[4]; before.id != after.id {
			s.Errorf("%+v became %+v", before, after)
		}
	})
}

func TestWhatIsNewGetsNoHistory(t *testing.T) {
	bubble(t, func(s *screen) {
		configured := s.settings
		configured[0].Events = []client.EventType{client.HelpRequested}
		s.start()
		s.settings = nil
		s.start()
		s.add(client.HelpRequested)
		s.settings = configured
		s.open() // and a crash before anything runs
		s.add(client.HelpRequested, client.ScreenLive)
		s.settings[0].Events = client.EventTypes()
		s.start()
		s.add(client.ScreenLive)
		s.wantAccepted(2, 4)
	})
}

func TestDamagedFilesStopNoLaterEvent(t *testing.T) {
	for _, pattern := range []string{"journal.jsonl", "webhook-*.json"} {
		bubble(t, func(s *screen) {
			s.start()
			s.add(client.ScreenLive, client.ScreenLive)
			s.stop()
			paths, _ := filepath.Glob(filepath.Join(s.dir, pattern))
			rig.Check(s, os.WriteFile(paths[0], []byte("{"), 0o600))
			s.pass(time.Second)
			s.start()
			s.add(client.ScreenLive)
			s.wantAccepted(1, 2, 3)
			if s.seen()[0].id == s.seen()[2].id {
				s.Error("an id is used twice")
			}
		})
	}
}

func TestAfterAnOutageAChatGetsOnlyTheNewestCall(t *testing.T) {
	bubble(t, func(s *screen) {
		s.settings = append(s.settings, config.Webhook{URL: "http://receiver/chat", Secret: secret, Format: config.Slack, Events: client.EventTypes()})
		s.answers(always(down))
		s.start()
		s.add(client.HelpRequested, client.ActivityStuck, client.HelpRequested, client.HelpRenewed)
		s.answers(always(200))
		s.pass(time.Minute)
		accepted := map[string][]string{}
		for _, v := range s.seen() {
			if v.status == 200 {
				accepted[v.path] = append(accepted[v.path], v.id)
			}
		}
		newest := s.seen()[slices.IndexFunc(s.seen(), func(v visit) bool { return v.Type == client.HelpRenewed })].id
		if len(accepted["/a"]) != 4 || len(accepted["/chat"]) != 2 || !slices.Contains(accepted["/chat"], newest) {
			s.Errorf("accepted %v", accepted)
		}
	})
}

func TestAFloodOfActionsNeitherDelaysNorDisplacesAnotherEvent(t *testing.T) {
	bubble(t, func(s *screen) {
		s.answers(always(hang))
		s.start()
		s.add(client.ActionDone, client.ActionDone, client.ActivityStuck)
		s.add(slices.Repeat([]client.EventType{client.ActionDone, client.Navigation}, maxQueued/2)...)
		s.answers(always(200))
		s.add(client.HelpRequested)
		s.pass(overtakeAfter)
		s.wantAccepted(s.journal.Last())
		s.pass(attemptPatience)
		if next := s.seen()[2]; next.Type != client.ActivityStuck {
			s.Errorf("after the call for help came %+v", next)
		}
	})
}

func TestActionsLeaveAReceiversRationToWhatPeopleWaitFor(t *testing.T) {
	for _, kind := range []client.EventType{client.HelpRequested, client.ActivityStuck} {
		bubble(t, func(s *screen) {
			const refill = 5 * time.Second
			var spentUntil time.Duration
			s.answers(func(v visit) int {
				if v.at < spentUntil {
					return 429
				}
				spentUntil = v.at + refill
				return 200
			})
			s.start()
			s.add(slices.Repeat([]client.EventType{client.ActionDone}, 50)...)
			s.add(kind)
			s.pass(2*refill - time.Second)
			s.wantAccepted(1, 51)
			s.answers(always(200))
			s.pass(2 * longestPause)
			s.wantFigure("deliveries_total", 51)
		})
	}
}

func TestAPagesAddressNeverPassesForTheLink(t *testing.T) {
	bubble(t, func(s *screen) {
		s.start()
		s.journal.Add(client.Event{Type: client.Navigation, URL: "https://shop.example/cart"})
		synctest.Wait()
		if v := s.seen()[0]; v.URL != "link at 0s" || v.PageURL != "https://shop.example/cart" {
			s.Errorf("%+v", v)
		}
	})
}
