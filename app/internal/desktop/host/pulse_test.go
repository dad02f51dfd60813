package host

import (
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestSlowWorkIsToldFromAHang(t *testing.T) {
	const work = 10 * time.Minute
	for name, c := range map[string]struct {
		command func(net.Conn)
		input   int
		want    error
		after   time.Duration
	}{
		"slow work": {func(far net.Conn) { stop := beat(far); time.Sleep(work); stop(); far.Close() }, 0, nil, work},
		"a hang":    {func(net.Conn) {}, 0, errSilent, workSilence},
		"a hang after a while": {func(far net.Conn) {
			defer beat(far)()
			time.Sleep(work + pulseEvery/2)
		}, 0, errSilent, work + workSilence},
		"a slow upload": {func(far net.Conn) {
			for range 60 {
				time.Sleep(work / 60)
				_, _ = far.Read(make([]byte, 1))
			}
			far.Close()
		}, 60, nil, work},
		"a hung upload": {func(net.Conn) {}, 60, errSilent, workSilence},
	} {
		synctest.Test(t, func(t *testing.T) {
			near, far := net.Pipe()
			defer near.Close()
			conn, began := &watchedConn{near, workSilence}, time.Now()
			go c.command(far)
			go func() {
				for range c.input {
					_, _ = conn.Write([]byte{1})
				}
			}()
			var shown strings.Builder
			if _, err := io.Copy(withoutPulses{&shown}, conn); !errors.Is(err, c.want) || time.Since(began) != c.after || shown.Len() > 0 {
				t.Errorf("%s: %v after %v, showing %q", name, err, time.Since(began), &shown)
			}
		})
	}
}
