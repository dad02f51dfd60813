package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/internal/wait"
)

// A sandbox's command can hang for ever, as when its link dies, and work there can take minutes. To tell the two apart,
// the helper writes a pulse while it works, and a command that has been silent for too long is ended.
const (
	pulse      = "\x00"
	pulseEvery = time.Second
	// replySilence is as long as the relay waits for a VNC server's greeting.
	replySilence = 10 * time.Second
	// workSilence is for an upload, which may be waiting in a slow link's buffers, and an install, which is best not cut short.
	workSilence = 30 * time.Second
)

// beat writes pulses until stop has returned.
func beat(out io.Writer) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var writer sync.WaitGroup
	writer.Go(func() {
		for range wait.Every(ctx, pulseEvery) {
			_, _ = io.WriteString(out, pulse) // the work goes on without a listener
		}
	})
	return func() { cancel(); writer.Wait() }
}

// withoutPulses is for a command's text.
type withoutPulses struct{ io.Writer }

func (w withoutPulses) Write(p []byte) (int, error) {
	_, err := w.Writer.Write(bytes.ReplaceAll(p, []byte(pulse), nil))
	return len(p), err
}

// watchedConn's reads fail once no byte has passed either way for the length of its silence, unless that is 0.
type watchedConn struct {
	net.Conn
	silence time.Duration
}

func (c *watchedConn) allowSilence(silence time.Duration) {
	c.silence = silence
	_ = c.SetReadDeadline(time.Time{}) // if it fails, so does the next read
}

func (c *watchedConn) extend() {
	if c.silence > 0 {
		_ = c.SetReadDeadline(time.Now().Add(c.silence)) // likewise
	}
}

func (c *watchedConn) Read(p []byte) (int, error) {
	c.extend()
	n, err := c.Conn.Read(p)
	if c.silence > 0 && errors.Is(err, os.ErrDeadlineExceeded) {
		err = fmt.Errorf("%w for %v", errSilent, c.silence)
	}
	return n, err
}

func (c *watchedConn) Write(p []byte) (int, error) {
	defer c.extend()
	return c.Conn.Write(p)
}

var errSilent = errors.New("its command showed no sign of life")
