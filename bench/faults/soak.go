package main

import (
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/screenrelay/screenrelay/bench/internal/audience"
	"github.com/screenrelay/screenrelay/internal/rig"
)

const (
	framePause    = 300 * time.Millisecond
	takeoverEvery = 4 * time.Second
	// In the full soak a period is a minute.
	mostPeriods, settledAfter = 20, 5
)

// soak runs in periods. Each begins with a whole new page, and at its end the screen rests until every viewer is exact.
func soak(r *run) {
	s := r.newTestbed(r.screen)
	s.humanTurn(0) // which opens the X display, for good
	idle := s.idleVitals()
	c, painter := s.gather(r.viewers), r.newPainter(s.xvnc.Display, 0)
	began, cpuBefore := time.Now(), s.relay.CPU(s)
	periods := min(mostPeriods, int(r.soak/(2*time.Second)))
	var resident, heap []float64
	var onWebRTC []int
	takeovers := 0
	for period := range periods {
		var visits errgroup.Group
		end := began.Add(r.soak * time.Duration(period+1) / time.Duration(periods))
		visits.Go(func() error { return s.churn(r.connects*period/periods, r.connects*(period+1)/periods, end) })
		painter.page(s.xvnc.Bounds())()
		stopPainting := s.animate(painter, framePause)
		var samples []vitals
		for next := time.Now(); samples == nil || time.Until(end) > 0; next = next.Add(takeoverEvery) {
			s.humanTurn(takeovers)
			takeovers++
			samples = append(samples, s.vitals())
			time.Sleep(min(time.Until(end), time.Until(next.Add(takeoverEvery))))
		}
		rig.Check(s, visits.Wait())
		stopPainting()
		c.awaitExact()
		onWebRTC = append(onWebRTC, c.onWebRTC())
		resident = append(resident, mean(samples, func(v vitals) float64 { return v.resident }))
		heap = append(heap, mean(samples, func(v vitals) float64 { return v.heapGoal }))
		r.Logf("period %d of %d: %s resident, heap goal %s, %d on WebRTC", period+1, periods, megabytes(resident[period]), megabytes(heap[period]), onWebRTC[period])
	}
	r.note("Soak", "%v, %d frames, %d connects (half reset), %d take-overs; the relay used %.2f cores", time.Since(began).Round(time.Second),
		painter.frames, r.connects, takeovers, (s.relay.CPU(s)-cpuBefore).Seconds()/time.Since(began).Seconds())
	r.note("… handshakes that timed out and were repeated", "%d", s.timedOut.Load())
	r.note("… viewers exact, on their first connection", "all %d, at each of %d stops", r.viewers, periods)
	r.note("… of which on WebRTC at a stop: fewest, most", "%d, %d", slices.Min(onWebRTC), slices.Max(onWebRTC))
	r.growth("… resident memory", resident)
	r.growth("… the heap's goal, twice what is in use", heap)
	c.leave()
	s.returnsTo(idle)
}

// growth compares the highest period after the relay has settled with the one in which it did.
func (r *run) growth(what string, periods []float64) {
	later := periods[max(len(periods)*settledAfter/mostPeriods, 1)-1:]
	growth := 100 * (slices.Max(later)/later[0] - 1)
	r.measure(what+": a quarter in, highest after, last", "under +10%", growth < 10, "%s, %s (%+.1f%%), %s",
		megabytes(later[0]), megabytes(slices.Max(later)), growth, megabytes(later[len(later)-1]))
}

// churn makes the visits numbered from first up to last, evenly until the end.
// They take turns at the transports, and on each every other one ends in a reset.
func (s *testbed) churn(first, last int, end time.Time) error {
	var visits errgroup.Group
	visits.SetLimit(64)
	for n := first; n < last; n++ {
		visits.Go(func() error {
			v, err := s.join(audience.Seat{Over: nthTransport(n / 2), Blind: true}, s.watch, fmt.Sprint("visitor", n))
			if err != nil {
				return err
			}
			// From within the WebRTC handshake or the first picture, to a second later.
			time.Sleep(time.Millisecond << s.random(n).IntN(11))
			if n%2 == 0 {
				v.Reset()
			} else {
				v.Close()
			}
			return nil
		})
		time.Sleep(time.Until(end) / time.Duration(last-n))
	}
	return visits.Wait()
}

// humanTurn takes over, loses the link with a key down, and hands back. Every eighth turn is private.
func (s *testbed) humanTurn(n int) {
	name := fmt.Sprint("human", n)
	v := s.holdShift(name, n%8 == 1)
	held := s.lease()
	time.Sleep(2 * framePause)
	v.Reset()
	s.awaitShiftReleased()
	if _, err := s.capture(); code(err) != "human_has_control" || s.lease() != held {
		s.Fatalf("after the holder's reset the lease is %+v, and a capture gave: %v", s.lease(), err)
	}
	s.mustHandBack(name)
	rig.Retry(s, "the bot's capture", func() error {
		_, err := s.capture()
		return err
	})
}
