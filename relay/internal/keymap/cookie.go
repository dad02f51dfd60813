package keymap

import (
	"encoding/binary"
	"io"
	"net"

	"github.com/jezek/xgb"
)

// greeting is X11's connection setup request, little-endian as xgb speaks.
func greeting(cookie []byte) []byte {
	name := ""
	if len(cookie) > 0 {
		name = "MIT-MAGIC-COOKIE-1"
	}
	b := make([]byte, 12+xgb.Pad(len(name))+xgb.Pad(len(cookie)))
	b[0], b[2], b[6] = 'l', 11, byte(len(name))
	binary.LittleEndian.PutUint16(b[8:], uint16(len(cookie)))
	copy(b[12:], name)
	copy(b[12+xgb.Pad(len(name)):], cookie)
	return b
}

// cookieConn replaces xgb's greeting, which can only carry the cookie of this process's own $XAUTHORITY.
type cookieConn struct {
	net.Conn // nil: xgb only reads, writes and closes
	stream   io.ReadWriteCloser
	greeting []byte
}

func (c *cookieConn) Read(p []byte) (int, error) { return c.stream.Read(p) }

func (c *cookieConn) Close() error { return c.stream.Close() }

func (c *cookieConn) Write(p []byte) (int, error) {
	if c.greeting == nil {
		return c.stream.Write(p)
	}
	_, err := c.stream.Write(c.greeting)
	c.greeting = nil
	return len(p), err
}
