package rfb

import "slices"

// Buffered is the number of bytes that have been read from the connection, but not yet by Receive.
// It is for Receive's goroutine.
func (c *Client) Buffered() int { return c.in.buf.Buffered() }

// Streams is the state of a client's zlib streams, Tight's and then ZRLE's. Beside the picture, it is all that carries over from
// one message to the next, so with it a recording can be resumed in its middle.
type Streams [tightStreams + 1]struct {
	Begun  bool
	Window []byte
}

// Streams returns a copy of them. It is for Receive's goroutine.
func (c *Client) Streams() (s Streams) {
	for i, z := range c.streams() {
		s[i].Begun, s[i].Window = z.begun, slices.Clone(z.window)
	}
	return s
}

// SetStreams continues those of another client. It is for Receive's goroutine.
func (c *Client) SetStreams(s Streams) {
	for i, z := range c.streams() {
		z.reset()
		z.begun = s[i].Begun
		z.remember(s[i].Window)
	}
}

func (c *Client) streams() []*zlibStream {
	return []*zlibStream{&c.tight[0], &c.tight[1], &c.tight[2], &c.tight[3], &c.zrle}
}
