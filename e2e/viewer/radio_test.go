package viewer_test

import (
	"math/rand/v2"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// A radio is a UDP proxy on loopback, for one client at a time, that delays, reorders, repeats and loses packets.
type radio struct {
	addr    string
	percent atomic.Int32 // of packets lost, and of the rest, repeated
	client  atomic.Pointer[netip.AddrPort]

	mu     sync.Mutex
	random *rand.Rand
}

func newRadio(t *testing.T, addr, target string) *radio {
	near, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.MustParseAddrPort(addr)))
	rig.Check(t, err)
	far, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	rig.Check(t, err)
	t.Cleanup(func() { near.Close(); far.Close() })
	r := &radio{addr: addr, random: rand.New(rand.NewPCG(1, 2))}
	go r.carry(near, far, func(from netip.AddrPort) netip.AddrPort {
		r.client.Store(&from)
		return netip.MustParseAddrPort(target)
	})
	go r.carry(far, near, func(netip.AddrPort) netip.AddrPort { return *r.client.Load() })
	return r
}

func (r *radio) carry(in, out *net.UDPConn, to func(from netip.AddrPort) netip.AddrPort) {
	for {
		packet := make([]byte, 1500)
		n, from, err := in.ReadFromUDPAddrPort(packet)
		if err != nil {
			return
		}
		target := to(from)
		for _, delay := range r.fate() {
			time.AfterFunc(delay, func() { _, _ = out.WriteToUDPAddrPort(packet[:n], target) })
		}
	}
}

// fate returns when each copy of a packet arrives.
func (r *radio) fate() []time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	delay := 20*time.Millisecond + time.Duration(r.random.IntN(2000))*time.Microsecond
	switch percent := r.percent.Load(); {
	case r.random.Int32N(100) < percent:
		return nil
	case r.random.Int32N(100) < percent:
		return []time.Duration{delay, 2 * delay}
	}
	return []time.Duration{delay}
}
