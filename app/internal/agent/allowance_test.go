package agent

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

func TestALoopingPageUsesUpOnlyItsAllowance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAllowance()
		want := func(want int, tab func(i int) string) {
			t.Helper()
			got := 0
			for i := range 1000 {
				if a.take(tab(i)) {
					got++
				}
			}
			if got != want {
				t.Errorf("%d entries, want %d", got, want)
			}
		}
		looping := func(int) string { return "loop" }
		want(tabEntries, looping)
		want(browserEntries-tabEntries, func(i int) string { return fmt.Sprint("popup", i) })
		time.Sleep(entryGap)
		want(1, looping)
	})
}
