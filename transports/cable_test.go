package transports_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// A cable is a link in memory, for tests on a fake clock. Its queues have no end, so no write waits.
type cable struct {
	rate     int          // bytes a second; 0 for no limit
	up, down atomic.Int64 // the delays to the server and from it
}

type dialer = func(context.Context) (io.ReadWriteCloser, error)

func newCable(rate int, roundTrip time.Duration) *cable {
	c := &cable{rate: rate}
	c.up.Store(int64(roundTrip / 2))
	c.down.Store(int64(roundTrip / 2))
	return c
}

// to returns a dialer that reaches the same server over the cable.
func (c *cable) to(dial dialer) dialer {
	return func(ctx context.Context) (io.ReadWriteCloser, error) {
		server, err := dial(ctx)
		if err != nil {
			return nil, err
		}
		return c.plug(server), nil
	}
}

func (c *cable) plug(server io.ReadWriteCloser) net.Conn {
	near, far := net.Pipe()
	cut := make(chan struct{})
	end := sync.OnceFunc(func() {
		close(cut)
		_, _ = far.Close(), server.Close()
	})
	go c.carry(far, server, &c.up, cut, end)
	go c.carry(server, far, &c.down, cut, end)
	return near
}

func (c *cable) carry(from io.Reader, to io.Writer, delay *atomic.Int64, cut <-chan struct{}, end func()) {
	defer end()
	type packet struct {
		data []byte
		due  time.Time
	}
	packets := make(chan packet, 1<<13)
	go func() {
		defer end()
		for {
			select {
			case p := <-packets:
				select {
				case <-time.After(time.Until(p.due)):
					_, _ = to.Write(p.data) // the other direction notices a broken connection
				case <-cut:
				}
			case <-cut:
				return
			}
		}
	}()
	var freeAt time.Time
	for buffer := make([]byte, 4<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if now := time.Now(); freeAt.Before(now) {
			freeAt = now
		}
		if c.rate > 0 {
			freeAt = freeAt.Add(time.Duration(n) * time.Second / time.Duration(c.rate))
		}
		packets <- packet{bytes.Clone(buffer[:n]), freeAt.Add(time.Duration(delay.Load()))}
	}
}
