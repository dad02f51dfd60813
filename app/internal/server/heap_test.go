package server

import "testing"

func TestOnlyASmallHeapGetsMoreRoom(t *testing.T) {
	for live, want := range map[uint64]int{0: 200, 10 << 20: 200, 14 << 20: 150, minHeadroom: 100, 1 << 30: 100} {
		if got := gcPercent(live); got != want {
			t.Errorf("with %d bytes live: %d%%, want %d%%", live, got, want)
		}
	}
}
