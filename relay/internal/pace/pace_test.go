package pace

import (
	"cmp"
	"path"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig/link"
)

// wantPaced checks that full motion gets most of the link and overflows nothing. Headers, parity and stalls take the rest.
func wantPaced(t *testing.T, s *simulation, while time.Duration) {
	t.Helper()
	if got := s.saturate(while); got.use < 0.55 || got.queue > 200*time.Millisecond || got.dropped >= 0.02 {
		t.Errorf("at %v: %+v", s.profile, got)
	}
}

func TestFillsEveryLinkButNotItsQueue(t *testing.T) {
	for _, profile := range link.Profiles {
		simulate(t, profile, func(t *testing.T, s *simulation) {
			s.saturate(2 * time.Second)
			wantPaced(t, s, 20*time.Second)
			if trip := s.RoundTrip(); trip < profile.RoundTrip || trip > profile.RoundTrip+5*time.Millisecond {
				t.Errorf("the round trip is taken for %v", trip)
			}
		})
	}
}

func TestTypingDoesNotStarveThePicture(t *testing.T) {
	for _, profile := range link.Profiles {
		simulate(t, profile, func(t *testing.T, s *simulation) {
			s.typing = true
			s.setRate(cmp.Or(profile.LowerRate, profile.Rate))
			s.saturate(2 * time.Second)
			wantPaced(t, s, 12*time.Second)
		})
	}
}

func TestFollowsTheLinkDownAndUpWithinTwoSeconds(t *testing.T) {
	for _, profile := range link.Profiles {
		simulate(t, profile, func(t *testing.T, s *simulation) {
			s.saturate(4 * time.Second)
			for _, rate := range []float64{cmp.Or(profile.LowerRate, profile.Rate/2), profile.Rate} {
				s.setRate(rate)
				s.saturate(2 * time.Second)
				wantPaced(t, s, 3*time.Second)
			}
		})
	}
}

// No pacer could save about 40 kB, by which a round trip at the old rate exceeds the queue. The rest is the windows' room to spare.
func TestALinkThatSlowsTenfoldDropsABoundedAmount(t *testing.T) {
	profile := link.Bursty
	profile.BurstGap = 0
	simulate(t, profile, func(t *testing.T, s *simulation) {
		s.saturate(2 * time.Second)
		s.setRate(profile.LowerRate)
		for range 150 {
			s.offer(1 << 30)
			s.rest(time.Millisecond)
		}
		counts := s.down.Take()
		limit := map[string]int{"stream": 100e3, "shards": 75e3}[path.Base(t.Name())]
		if dropped := counts.Dropped * counts.Bytes / counts.Packets; dropped > limit {
			t.Errorf("%d bytes were dropped", dropped)
		}
	})
}

func TestALateFirstAnswerDoesNotInflateTheRate(t *testing.T) {
	profile := link.Poor
	profile.Loss = 0
	simulate(t, profile, func(t *testing.T, s *simulation) {
		s.Pacer = Pacer{}
		s.Acknowledge(s.Sent(Flight{Bytes: 6, SentAt: time.Now().Add(-profile.RoundTrip - 25*time.Millisecond)}), 0, time.Now())
		for frame := range 30 {
			s.offer(4500)
			if s.rest(time.Second / 30); s.Rate() > 1.1*profile.Rate {
				t.Fatalf("after %d frames the rate is taken for %.0f", frame, s.Rate())
			}
		}
	})
}

func TestAnswersThatWaitedTogetherDoNotMakeALinkSeemFast(t *testing.T) {
	var p Pacer
	sent := time.Now()
	for range 4 {
		p.Sent(Flight{Bytes: firstBudget, SentAt: sent})
	}
	for number := range p.sent { // as from a page whose script came after its first picture
		p.Acknowledge(number+1, 0, sent.Add(400*time.Millisecond))
	}
	if p.Rate() > link.Poor.Rate {
		t.Errorf("the rate is taken for %.0f", p.Rate())
	}
}

func TestFollowsARoundTripThatGrowsInFullMotion(t *testing.T) {
	simulate(t, link.Poor, func(t *testing.T, s *simulation) {
		s.typing = true
		s.saturate(2 * time.Second)
		s.profile.RoundTrip += 200 * time.Millisecond
		s.down.Become(s.profile)
		s.up.Become(s.profile)
		s.saturate(12 * time.Second)
		wantPaced(t, s, 10*time.Second)
	})
}

func TestRemembersTheRateWhileTheScreenIsStill(t *testing.T) {
	simulate(t, link.Profile{Name: "clean", Rate: 10 * link.Mbit, RoundTrip: 60 * time.Millisecond}, func(t *testing.T, s *simulation) {
		const change = 100e3
		s.saturate(2 * time.Second)
		s.rest(time.Second)
		warm := s.deliver(change)
		for range 60 { // a caret blinks
			s.deliver(100)
			s.rest(500 * time.Millisecond)
		}
		if later := s.deliver(change); later > warm+warm/10 {
			t.Errorf("a change took %v after half a minute's rest, and %v before", later, warm)
		}
	})
}

func TestAViewerThatPaintsLateStillGetsItsLink(t *testing.T) {
	simulate(t, link.Bursty, func(t *testing.T, s *simulation) {
		s.painting = 70 * time.Millisecond
		s.saturate(2 * time.Second)
		wantPaced(t, s, 5*time.Second)
	})
}

func TestAStockViewerThatPaintsLateIsNotTakenForASlowLink(t *testing.T) {
	simulate(t, link.Poor, func(t *testing.T, s *simulation) {
		s.painting, s.stock = 50*time.Millisecond, true
		s.saturate(2 * time.Second)
		wantPaced(t, s, 20*time.Second)
	})
}

func TestAViewerThatStopsAcknowledgingIsSentLittleMore(t *testing.T) {
	simulate(t, link.Poor, func(t *testing.T, s *simulation) {
		s.saturate(2 * time.Second)
		s.painting = time.Hour
		s.saturate(5 * time.Second)
		if seconds := float64(s.inFlight) / link.Poor.Rate; seconds > 0.6 || s.Waiting(time.Now()) < 4*time.Second {
			t.Errorf("%.2f s of the link are in flight, the oldest for %v", seconds, s.Waiting(time.Now()))
		}
	})
}

func TestABacklogProvesTheRateAtWhichItDrains(t *testing.T) {
	const bytes, rate, roundTrip = 50_000, 100e3, 60 * time.Millisecond
	var p Pacer
	now := time.Now()
	p.Acknowledge(p.Sent(Flight{Bytes: 20, SentAt: now.Add(-roundTrip)}), 0, now)
	for range 4 {
		p.Sent(Flight{Bytes: bytes, SentAt: now})
	}
	for n := range 4 {
		p.Acknowledge(uint32(n+2), 0, now.Add(roundTrip+time.Duration(n+1)*bytes*time.Second/rate))
		if got := p.Rate(); got < 0.9*rate || got > rate {
			t.Errorf("after %d messages the rate is %.0f", n+1, got)
		}
	}
}

func TestAcknowledgementsCountOnceInAnyOrder(t *testing.T) {
	var p Pacer
	now := time.Now()
	for range 3 {
		p.Sent(Flight{Bytes: 100, SentAt: now})
	}
	for _, step := range []struct {
		number uint32
		known  bool
	}{{2, true}, {2, false}, {0, false}, {4, false}, {3, true}, {1, true}, {1, false}} {
		// The viewer claims to have held each for longer than it has existed.
		if _, known := p.Acknowledge(step.number, time.Hour, now.Add(time.Millisecond)); known != step.known {
			t.Errorf("message %d: known is %v", step.number, known)
		}
	}
	if p.inFlight != 0 || p.RoundTrip() <= 0 {
		t.Errorf("%d bytes are in flight, and the round trip is %v", p.inFlight, p.RoundTrip())
	}
}

func TestAFirstPictureLeavesAtOnceAndTheRestIsPaced(t *testing.T) {
	var p Pacer
	now := time.Now()
	fill := func() (bytes int) {
		for room, _ := p.Room(now); room; room, _ = p.Room(now) {
			bytes += p.Budget()
			p.Sent(Flight{Bytes: p.Budget(), SentAt: now})
		}
		return bytes
	}
	if bytes := fill(); bytes < minWindow || bytes > 2*minWindow || p.sent > 4 {
		t.Errorf("a new link is sent %d bytes in %d messages", bytes, p.sent)
	}
	p.roundTrip.observe(link.Thin.RoundTrip, true, now)
	now = now.Add(link.Thin.RoundTrip)
	for number := range p.sent {
		now = now.Add(time.Duration(firstBudget / link.Thin.Rate * float64(time.Second)))
		p.Acknowledge(number+1, 0, now)
	}
	if bytes := fill(); bytes != p.Budget() {
		t.Errorf("a measured link is sent %d bytes at once, with a budget of %d", bytes, p.Budget())
	}
}
