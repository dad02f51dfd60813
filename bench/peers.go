package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/bench/internal/load"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

func (s *testbed) connectPeer(token string, number int, options load.PeerOptions) *load.Peer {
	peer, err := load.ConnectPeer(context.Background(), s.relay.URL+"/api/v1/screens/"+screenName, token, fmt.Sprint(number), options)
	rig.Check(s, err)
	s.Cleanup(peer.Close)
	return peer
}

func hundredPeers(b *bench) []row {
	const count = 100
	s := b.newTestbed(viaRelay, workload.Browsing)
	token := s.relay.Token("watch")
	var peers []*load.Peer
	for i := range count {
		peers = append(peers, s.connectPeer(token, i, load.PeerOptions{WebRTC: true}))
	}
	onWebRTC := func() int {
		return len(slices.DeleteFunc(slices.Clone(peers), func(p *load.Peer) bool { return !p.OnWebRTC() }))
	}
	rig.Eventually(s, "the viewers to move to WebRTC", func() bool { return onWebRTC() == count })
	time.Sleep(calm)

	defer s.relay.startProfile(s.script.Duration())()
	before, began := s.relay.CPU(s), time.Now()
	s.script.Play()
	cpu, took := s.relay.CPU(s)-before, time.Since(began)
	var pictures []int
	for _, p := range peers {
		pictures = append(pictures, p.Pictures())
	}
	return []row{
		{measure: "The relay's CPU, browsing, 100 viewers over WebRTC", relay: cores(cpu, took)},
		{measure: "… pictures delivered: median viewer, fewest", relay: fmt.Sprintf("%d, %d", percentile(pictures, 50), slices.Min(pictures))},
		{measure: "… the relay's memory, at its peak", relay: size(s.relay.PeakMemory(s))},
		row{measure: "… viewers still on WebRTC at the end", relay: fmt.Sprint(onWebRTC())}.aim("all", onWebRTC() == count),
	}
}
