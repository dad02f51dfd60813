package viewer_test

import (
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// A cable is a TCP proxy on loopback that delays, holds, swallows or cuts what it carries.
type cable struct {
	url      string
	up, down lane // to the relay, and from it

	mu    sync.Mutex
	conns []net.Conn
	// Connections made in an earlier era, or in an odd one, carry nothing and never close.
	era atomic.Int32
}

type lane struct {
	delay atomic.Int64 // one way
	rate  atomic.Int64 // bytes a second; 0 for no limit
	lossy atomic.Bool
	held  sync.RWMutex // locked while nothing passes
	bytes atomic.Int64
}

const (
	packetSize = 1400
	lossRate   = 0.02
	// What TCP takes to repair a loss at a 150 ms round trip, while all that follows waits.
	repairTime = 400 * time.Millisecond
)

func newCable(t *testing.T, target string) *cable {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	c := &cable{url: plain("http://" + listener.Addr().String())}
	t.Cleanup(func() { listener.Close(); c.cut() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			c.join(near, target)
		}
	}()
	return c
}

func (c *cable) join(near net.Conn, target string) {
	far, err := net.Dial("tcp", target)
	if err != nil {
		near.Close()
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.conns = append(c.conns, near, far)
	era, seed := c.era.Load(), uint64(len(c.conns))
	alive := func() bool { return era%2 == 0 && c.era.Load() == era }
	go c.up.carry(near, far, alive, rand.New(rand.NewPCG(seed, 1)))
	go c.down.carry(far, near, alive, rand.New(rand.NewPCG(seed, 2)))
}

func (l *lane) carry(from, to net.Conn, alive func() bool, random *rand.Rand) {
	type packet struct {
		data []byte
		due  time.Time
	}
	packets := make(chan packet, 4096)
	go func() {
		defer close(packets)
		for free := time.Now(); ; {
			data := make([]byte, packetSize)
			n, err := from.Read(data)
			if err != nil {
				return
			}
			delay := time.Duration(l.delay.Load())
			if l.lossy.Load() && random.Float64() < lossRate {
				delay += repairTime
			}
			if free = time.Now().Add(max(time.Until(free), 0)); l.rate.Load() > 0 {
				free = free.Add(time.Duration(n) * time.Second / time.Duration(l.rate.Load()))
			}
			packets <- packet{data[:n], free.Add(delay)}
		}
	}()
	for p := range packets {
		time.Sleep(time.Until(p.due))
		l.held.RLock()
		if alive() {
			n, _ := to.Write(p.data) // the other direction notices a broken connection
			l.bytes.Add(int64(n))
		}
		l.held.RUnlock()
	}
	if alive() {
		to.Close()
	}
}

// cut closes every connection.
func (c *cable) cut() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.conns {
		conn.Close()
	}
	c.conns = nil
}

// swallow silently drops everything. After mend, only new connections work, as on another network.
func (c *cable) swallow() (mend func()) {
	c.era.Add(1)
	return func() { c.era.Add(1) }
}
