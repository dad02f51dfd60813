package link

import (
	"math"
	"slices"
	"testing"
	"time"
)

// offer sends packets of 1,000 bytes for 200 s at a rate, and returns the delays of those that arrive.
func offer(path *Path, rate float64) (delays []time.Duration) {
	began := time.Unix(0, 0)
	for sent := 0.0; sent < 200*rate; sent += 1000 {
		now := began.Add(time.Duration(sent / rate * float64(time.Second)))
		if arrival, arrives := path.Carry(1000, now); arrives {
			delays = append(delays, arrival.Sub(now))
		}
	}
	return delays
}

func TestPathLosesItsShareAndRepeatsItself(t *testing.T) {
	for profile, want := range map[Profile]float64{Poor: 0.02, Thin: 0.01, Bursty: 0.015, Poor.Floor(): 0} {
		path := NewPath(profile, 1)
		delays := offer(path, Mbit/4)
		counts := path.Take()
		if lost := 1 - float64(len(delays))/float64(counts.Packets); math.Abs(lost-want) > want/3 || counts.Dropped > 0 {
			t.Errorf("%s lost %.3f and dropped %d, want %.3f and none", profile.Name, lost, counts.Dropped, want)
		}
		if !slices.Equal(delays, offer(NewPath(profile, 1), Mbit/4)) {
			t.Errorf("%s differs on the same seed", profile.Name)
		}
	}
}

func TestFloodedPathDropsTheExcess(t *testing.T) {
	path := NewPath(Poor, 1)
	delays := offer(path, 2*Poor.Rate)
	if share := path.Take().DroppedShare(); math.Abs(share-0.5) > 0.01 {
		t.Errorf("it dropped %.3f of twice its rate", share)
	}
	empty := Poor.RoundTrip/2 + 4*time.Millisecond
	if least, most := slices.Min(delays), slices.Max(delays); least != empty || (most-empty-queueLimit).Abs() > 4*time.Millisecond {
		t.Errorf("delays were from %v to %v", least, most)
	}
}
