package rfb

// Buffered is the number of bytes that have been read from the connection, but not yet by Receive.
// It is for Receive's goroutine.
func (c *Client) Buffered() int { return c.in.buf.Buffered() }
