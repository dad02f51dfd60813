package recording

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestASilenceEndsAFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &segment{archive: &Archive{Dir: t.TempDir(), Limit: 1e6}}
		defer s.Close()
		for _, silence := range []time.Duration{0, heartbeat, 4 * heartbeat, 6 * heartbeat} {
			time.Sleep(silence)
			if _, err := s.Write(stillness); errors.Is(err, errSegmentDone) != (silence == 6*heartbeat) {
				t.Errorf("after %v: %v", silence, err)
			}
		}
	})
}
