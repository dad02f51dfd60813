package api_test

import (
	"image"
	"io"
	"strings"
	"sync"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/rfb"
	"github.com/screenrelay/screenrelay/transports"
)

// stock is a VNC client that remembers the colours that its top left pixel has had, and the titles that it was told.
type stock struct {
	*rfb.Client
	f    *fixture
	conn io.ReadWriteCloser

	mu     sync.Mutex
	colour uint32
	seen   map[uint32]bool
	titles string
}

// stock connects to desk with a token and a query such as "&takeover=1".
func (f *fixture) stock(bearer, query string) *stock {
	return f.stockAt("ws" + strings.TrimPrefix(f.url, "http") + desk + "/rfb?token=" + bearer + query)
}

func (f *fixture) stockAt(address string) *stock {
	f.Helper()
	source, err := transports.ParseSource(address)
	rig.Check(f, err)
	c := &stock{f: f, seen: map[uint32]bool{}}
	c.conn, err = source.Dial(f.Context())
	rig.Check(f, err)
	f.Cleanup(func() { c.conn.Close() })
	c.Client, err = rfb.NewClient(c.conn, rfb.ClientConfig{Encodings: []rfb.Encoding{rfb.EncodingTight, rfb.EncodingDesktopName}})
	rig.Check(f, err)
	c.titles = c.Name()
	go c.read()
	rig.Eventually(f, "a first picture", func() bool { c.mu.Lock(); defer c.mu.Unlock(); return len(c.seen) > 0 })
	return c
}

func (c *stock) read() {
	picture := rfb.NewPicture(c.Size())
	for _ = c.RequestUpdate(picture.Bounds(), false); ; {
		event, err := c.Receive(picture)
		if err != nil {
			return
		}
		if update, ok := event.(rfb.Update); ok {
			c.mu.Lock()
			if update.Painted {
				c.colour = picture.Pix[0] & 0xFFFFFF
				c.seen[c.colour] = true
			}
			if update.Name != nil {
				c.titles += *update.Name
			}
			c.mu.Unlock()
			_ = c.RequestUpdate(picture.Bounds(), true)
		}
	}
}

func (c *stock) awaitColour(colour uint32) {
	c.f.Helper()
	rig.Eventually(c.f, "a colour", func() bool { c.mu.Lock(); defer c.mu.Unlock(); return c.colour == colour })
}

// hasSeen includes the colour dimmed.
func (c *stock) hasSeen(colour uint32) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.seen[colour] || c.seen[colour>>2&0x3F3F3F]
}

func (c *stock) toldTitles() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.titles
}

// types returns once the relay has read the keys, which the answer to a request behind them shows.
func (c *stock) types(text string) {
	c.f.Helper()
	for _, key := range text {
		rig.Check(c.f, c.SendKey(uint32(key), true))
		rig.Check(c.f, c.SendKey(uint32(key), false))
	}
	c.mu.Lock()
	clear(c.seen)
	c.mu.Unlock()
	rig.Check(c.f, c.RequestUpdate(image.Rect(0, 0, 1, 1), false))
	rig.Eventually(c.f, "an answer", func() bool { c.mu.Lock(); defer c.mu.Unlock(); return len(c.seen) > 0 })
}
