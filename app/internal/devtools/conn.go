package devtools

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/screenrelay/screenrelay/internal/wait"
)

// maxMessage is in bytes, as many as Chromium buffers for a client of its port.
const maxMessage = 256 << 20

var errTooLarge = fmt.Errorf("a DevTools message is over %d MiB", maxMessage>>20)

// Transport carries whole messages. One goroutine may read while another writes.
type Transport interface {
	Read() ([]byte, error)
	Write(message []byte) error
	Close() error
}

// Conn is a Transport on a stream in which a zero byte ends each message, as in Chromium's pipe.
type Conn struct {
	stream io.ReadWriteCloser
	in     *bufio.Reader
}

// NewConn takes the stream over.
func NewConn(stream io.ReadWriteCloser) *Conn {
	return &Conn{stream, bufio.NewReaderSize(stream, 64<<10)}
}

func (c *Conn) Read() (message []byte, err error) {
	for size := 0; ; {
		part, err := c.in.ReadSlice(0)
		if size += len(part); size <= maxMessage {
			message = append(message, part...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case err != nil:
			return nil, err
		case size > maxMessage:
			return message[:1<<10], errTooLarge // its beginning tells what it was
		default:
			return message[:size-1], nil
		}
	}
}

func (c *Conn) Write(message []byte) error {
	_, err := c.stream.Write(append(message, 0))
	return err
}

// Close closes the stream.
func (c *Conn) Close() error { return c.stream.Close() }

// outbox lets the hub write without waiting for the reader.
type outbox struct {
	to   Transport
	wake chan struct{}

	mu      sync.Mutex
	queue   [][]byte
	waiting int // bytes
}

func newOutbox(to Transport) *outbox {
	o := &outbox{to: to, wake: make(chan struct{}, 1)}
	go o.drain()
	return o
}

// put returns how many bytes were waiting before. It must not follow close.
func (o *outbox) put(message []byte) (waiting int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queue, o.waiting = append(o.queue, message), o.waiting+len(message)
	wait.Nudge(o.wake)
	return o.waiting - len(message)
}

func (o *outbox) drain() {
	for range o.wake {
		o.mu.Lock()
		queue := o.queue
		o.queue = nil
		o.mu.Unlock()
		for i, message := range queue {
			_ = o.to.Write(message) // whoever reads the transport learns that it is broken
			queue[i] = nil
			o.mu.Lock()
			o.waiting -= len(message)
			o.mu.Unlock()
		}
	}
}

// close drops what is waiting, and closes the transport.
func (o *outbox) close() {
	close(o.wake)
	o.to.Close()
}
