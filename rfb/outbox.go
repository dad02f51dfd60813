package rfb

import (
	"fmt"
	"io"
	"sync"
)

const (
	// maxBacklog bounds the answers owed to a server that asks and never reads.
	maxBacklog = 4 << 20
	// maxKeptBuffer stops one large clipboard from pinning its buffer.
	maxKeptBuffer = 4 << 10
)

// outbox orders a client's writes. A server may stop reading until it has
// finished writing, so the goroutine that reads must never wait for a write,
// its own or another's: it posts, and everyone else sends.
type outbox struct {
	conn io.Writer

	writing sync.Mutex // held across Write; guards spare
	spare   []byte

	mu       sync.Mutex // guards the rest; never held across I/O
	queue    []byte
	flushing bool // a goroutine has been started to take the queue
	err      error
}

// send writes message after whatever was posted before it, and waits.
func (o *outbox) send(message []byte) error {
	o.writing.Lock()
	defer o.writing.Unlock()
	return named(o.writeLocked(message))
}

// post queues message and returns at once.
func (o *outbox) post(message []byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err != nil {
		return nil // reading goes on: what the server sent before it left may say why
	}
	if size := len(o.queue) + len(message); size > maxBacklog {
		return fmt.Errorf("the server is not reading: %w", tooLarge("a backlog", int64(size), maxBacklog))
	}
	o.queue = append(o.queue, message...)
	if !o.flushing {
		o.flushing = true
		go o.flush()
	}
	return nil
}

func (o *outbox) flush() {
	o.writing.Lock()
	defer o.writing.Unlock()
	o.mu.Lock()
	o.flushing = false
	o.mu.Unlock()
	_ = o.writeLocked(nil) // the next send reports it
}

// writeLocked writes the queue and then message, in one call. A failure sticks,
// since the stream may have been cut inside a message.
func (o *outbox) writeLocked(message []byte) error {
	o.mu.Lock()
	batch, err := o.queue, o.err
	o.queue, o.spare = o.spare[:0], nil
	o.mu.Unlock()

	batch = append(batch, message...)
	if err == nil && len(batch) > 0 {
		if _, err = o.conn.Write(batch); err != nil {
			o.mu.Lock()
			o.err = err
			o.mu.Unlock()
		}
	}
	if cap(batch) <= maxKeptBuffer {
		o.spare = batch
	}
	return err
}
