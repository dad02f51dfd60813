package main

import (
	"fmt"
	"image"
	"math"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

// delays plays the testbeds' scripts, and returns for each testbed how long its
// viewers waited from each action to their next update. The testbeds take turns,
// so that any drift in the machine's speed touches all alike.
func delays(passes int, testbeds ...*testbed) [][]time.Duration {
	const rest = 30 * time.Millisecond // lets Xvnc's frame timer run out, and any further updates arrive
	samples := make([][]time.Duration, len(testbeds))
	for step := range passes * len(testbeds[0].script) {
		for i, s := range testbeds {
			began := time.Now()
			s.script[step%len(s.script)].Do()
			time.Sleep(rest)
			samples[i] = append(samples[i], s.delaysSince(began)...)
		}
	}
	return samples
}

func (s *testbed) delaysSince(action time.Time) (waited []time.Duration) {
	for _, v := range s.viewers {
		rig.Eventually(s, "an update", func() bool { return len(v.Updates(action)) > 0 })
		waited = append(waited, v.Updates(action)[0].At.Sub(action))
	}
	return waited
}

func keyToPicture(b *bench) []row {
	var testbeds []*testbed
	for _, way := range []route{direct, viaWebsockify, viaRelay} {
		testbeds = append(testbeds, b.typistOn(way))
	}
	samples := delays(2, testbeds...)
	added := func(way route, p int) time.Duration {
		return percentile(samples[way], p) - percentile(samples[direct], p)
	}
	at := func(measure string, p int) row {
		r := beside(measure, "%s", milliseconds(added(viaWebsockify, p)), milliseconds(added(viaRelay, p)))
		r.comparison = "added to Xvnc's " + milliseconds(percentile(samples[direct], p))
		return r
	}
	return []row{
		at("Key to picture on loopback, median", 50).aim("at most 2 ms", added(viaRelay, 50) <= 2*time.Millisecond),
		at("… p95", 95),
	}
}

// typistOn returns a testbed whose one viewer holds control, and presses the script's keys itself.
func (b *bench) typistOn(way route) *testbed {
	s := b.newTestbed(way, workload.Typing)
	if way == viaRelay {
		s.source = s.relay.RFBURL(screenName, s.relay.Token("control")) + "&takeover=1"
	}
	s.join(1)
	for i := range s.script {
		s.script[i].Do = func() { rig.Check(s, s.viewers[0].Tap('a'+uint32(i%26))) }
	}
	return s
}

func stalledViewer(b *bench) []row {
	baselineBefore, baselineAfter := delayBesideStall(b, viaWebsockify)
	before, after := delayBesideStall(b, viaRelay)
	change := 100 * (after.Seconds()/before.Seconds() - 1)
	span := func(from, to time.Duration) string { return milliseconds(from) + " to " + milliseconds(to) }
	return []row{row{
		measure:  "p95 delay of ten viewers of a terminal, when another stops reading",
		baseline: span(baselineBefore, baselineAfter), relay: span(before, after), comparison: fmt.Sprintf("%+.1f%%", change),
	}.aim("moves by under 10%", math.Abs(change) < 10)}
}

// delayBesideStall returns the p95 delay on a screen without a stalled viewer, and on one with.
func delayBesideStall(b *bench, way route) (without, with time.Duration) {
	healthy, troubled := b.newTestbed(way, workload.Terminal), b.newTestbed(way, workload.Terminal)
	defer healthy.Close()
	defer troubled.Close()
	stalled := troubled.connect(troubled.source)
	rig.Eventually(b, "a first picture", func() bool { return len(stalled.Updates(time.Time{})) > 0 })
	stalled.Stall()
	for _, s := range []*testbed{healthy, troubled} {
		s.flood()
		s.join(10)
	}
	samples := delays(2, healthy, troubled)
	return percentile(samples[0], 95), percentile(samples[1], 95)
}

// flood shows more photos than a stalled connection has room for, then restores the screen.
func (s *testbed) flood() {
	const photos = 20
	screen := s.xvnc.Screenshot()
	photo := s.xvnc.Upload(rig.Photo(workload.Size.Add(image.Pt(photos, photos)), 1))
	for i := range photos {
		s.xvnc.Draw(image.Point{}, photo, screen.Rect.Add(image.Pt(i, i)))
		time.Sleep(40 * time.Millisecond)
	}
	s.xvnc.Paint(image.Point{}, screen)
}
