package main

import (
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/screenrelay/screenrelay/bench/internal/load"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/link"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

func filmCrowd(b *bench) []row {
	return b.inCinemas(b.footages[:1], func(c *cinema) (rows []row) {
		for _, viewer := range b.chosen(stillsClient) {
			if viewer.transport == "" && viewer != baselineClient {
				continue
			}
			for _, count := range b.crowds {
				rows = append(rows, b.crowdRows(c, viewer, count)...)
			}
		}
		return rows
	})
}

// crowdRows plays the film to simulated viewers, each on a poor link of its own.
func (b *bench) crowdRows(c *cinema, viewer client, count int) []row {
	s := &testbed{Scope: rig.NewScope(b), xvnc: c.xvnc}
	defer s.Close()
	s.xvnc.Fill(workload.FilmArea, 0)
	var links []*link.Link
	hub := link.NewHub(s)
	for i := range count {
		links = append(links, hub.Attach(s, link.Poor, b.seed+uint64(i)))
	}
	pictures := s.seat(hub, links, viewer)
	if s.relay != nil {
		s.relay.profile = b.profile
		defer s.relay.startProfile(workload.FilmLength)()
	}

	defer loop(c.film.Script(func(int) {}))()
	time.Sleep(filmRunUp)
	for _, l := range links {
		l.Down.Take()
	}
	before, xvncCPU, cpu, began := pictures(), s.xvnc.CPU(s), s.bridge.CPU(s), time.Now()
	time.Sleep(filmJudged)
	got, took := pictures(), time.Since(began)
	xvncCPU, cpu = s.xvnc.CPU(s)-xvncCPU, s.bridge.CPU(s)-cpu
	bytes := 0
	for i, l := range links {
		got[i] -= before[i]
		bytes += l.Down.Take().Bytes
	}

	rate := func(p int) float64 { return float64(percentile(got, p)) / took.Seconds() }
	memory := row{measure: "… the relay's memory, at its peak", relay: size(s.bridge.PeakMemory(s))}
	if s.relay == nil {
		memory = row{measure: "… websockify's memory, at the end", relay: size(s.bridge.Memory(s))}
	}
	rows := []row{
		{measure: fmt.Sprintf("CPU of websockify or the relay for a film, %s, %d on poor links, %s", c.footage, count, viewer.label), relay: cores(cpu, took)},
		{measure: "… and of Xvnc", relay: cores(xvncCPU, took)},
		memory,
		{measure: "… picture messages a second: median viewer, fewest", relay: fmt.Sprintf("%.1f, %.1f", rate(50), rate(0))},
		{measure: "… sent to each", relay: bitRate(bytes/count, took)},
	}
	for i := range rows {
		if s.relay == nil {
			rows[i].baseline, rows[i].relay = rows[i].relay, ""
		}
	}
	return rows
}

// seat starts the client's way to Xvnc, and a viewer on each link. It returns a count of each one's pictures.
func (s *testbed) seat(hub *link.Hub, links []*link.Link, c client) (pictures func() []int) {
	counters := make([]func() int, len(links))
	var join func(i int)
	if c.way == viaWebsockify {
		s.bridge, s.source = startWebsockifyIn(s, hub, s.xvnc)
		join = func(i int) {
			links[i].Do(func() {
				viewer := s.connect(s.source)
				counters[i] = func() int { return len(viewer.Updates(time.Time{})) }
			})
		}
	} else {
		s.relay = startRelayIn(s, hub, s.xvnc)
		s.bridge = s.relay.Process
		token := s.relay.Token("watch")
		join = func(i int) {
			peer := s.connectPeer(token, i, load.PeerOptions{Network: links[i].Network, WebRTC: c.transport == "webrtc", Video: c != stillsClient})
			if counters[i] = peer.Pictures; c.transport == "webrtc" {
				rig.Eventually(s, "a viewer to move to WebRTC", peer.OnWebRTC)
			}
		}
	}
	const atOnce = 10 // joining takes many round trips
	var joining errgroup.Group
	joining.SetLimit(atOnce)
	for i := range links {
		joining.Go(func() error { join(i); return nil })
	}
	_ = joining.Wait()

	pictures = func() (counts []int) {
		for _, count := range counters {
			counts = append(counts, count())
		}
		return counts
	}
	rig.Eventually(s, "first pictures", func() bool { return !slices.Contains(pictures(), 0) })
	time.Sleep(calm)
	return pictures
}
