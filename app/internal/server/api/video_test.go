package api

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyASlowVideoSendsItsBeginningAhead(t *testing.T) {
	for took, want := range map[time.Duration]string{time.Second: "", 50 * time.Second: "ab", time.Hour: "abc"} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			stop := trickle(&out, []byte("abc"))
			time.Sleep(took)
			if sent := stop(); out.String() != want || sent != int64(len(want)) {
				t.Errorf("after %v: %q, counted as %d", took, out.String(), sent)
			}
		})
	}
}
