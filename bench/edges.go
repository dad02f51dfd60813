package main

import (
	"fmt"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

// twoEdges sets an origin that serves two viewers itself against one whose two edges serve a crowd.
func twoEdges(b *bench) []row {
	const crowd = 400
	type result struct {
		outcome
		sent  int64
		exact int
	}
	measure := func(join func(s *testbed)) result {
		s := b.newTestbed(viaRelay, workload.Browsing)
		defer s.Close()
		join(s)
		const sent = `sent_bytes_total\{[^}]*"rfb_websocket"`
		before := s.relay.counter(sent)
		return result{s.play(), int64(s.relay.counter(sent) - before), s.exactViewers()}
	}
	two := measure(func(s *testbed) { s.join(2) })
	edges := measure(func(s *testbed) {
		origin := s.source
		for range 2 {
			edge := rig.StartRelay(s, "--screen", screenName+"="+origin)
			s.source = edge.RFBURL(screenName, edge.Token("watch"))
			s.join(crowd / 2)
		}
	})
	title := fmt.Sprintf("An origin's CPU, browsing: with 2 viewers, with %d behind two edges", crowd)
	return []row{
		compare(title, two.bridgeCPU, edges.bridgeCPU, seconds).aim("at most 1.25x", 4*edges.bridgeCPU <= 5*two.bridgeCPU),
		compare("… the bytes that it sends", two.sent, edges.sent, size).aim("at most 1.25x", 4*edges.sent <= 5*two.sent),
		exactRow(edges.exact, crowd),
	}
}
