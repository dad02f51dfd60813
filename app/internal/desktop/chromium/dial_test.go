package chromium

import (
	"errors"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/unixsock"
)

func TestALaunchIsTriedTwice(t *testing.T) {
	errEnded := errors.New("it ended")
	for failures, want := range map[int]error{1: nil, 2: errEnded} {
		p := Profile(t.TempDir())
		conn, err := p.Dial(t.Context(), func() (func() error, error) {
			if failures--; failures >= 0 {
				return func() error { return errEnded }, nil
			}
			hub, err := unixsock.Listen(p.file(socketFile))
			rig.Check(t, err)
			t.Cleanup(func() { hub.Close() })
			return func() error { return nil }, nil
		})
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		if err == nil {
			conn.Close()
		}
	}
}
