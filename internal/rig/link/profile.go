// Package link emulates network links packet by packet, for TCP and UDP alike. A Path is the model
// alone, for simulations. A Hub runs it between network namespaces, for real programs.
package link

import (
	"fmt"
	"time"
)

// Mbit is a megabit a second, in bytes a second.
const Mbit = 1e6 / 8

// A Profile describes a link, which is the same in each direction.
type Profile struct {
	Name      string
	Rate      float64 // bytes a second, IP headers included; 0 for no limit
	LowerRate float64 // after StepDown; 0 if it has no step
	RoundTrip time.Duration
	Loss      float64       // the share of packets lost at random
	Burst     time.Duration // how long each burst loses every packet
	BurstGap  time.Duration // the mean time between bursts; 0 for none
}

// The profiles that the benchmark uses.
var (
	Poor   = Profile{Name: "poor", Rate: 2 * Mbit, RoundTrip: 150 * time.Millisecond, Loss: 0.02}
	Thin   = Profile{Name: "thin", Rate: 0.5 * Mbit, RoundTrip: 300 * time.Millisecond, Loss: 0.01}
	Bursty = Profile{
		Name: "bursty", Rate: 10 * Mbit, LowerRate: Mbit, RoundTrip: 60 * time.Millisecond,
		Burst: 30 * time.Millisecond, BurstGap: 2 * time.Second,
	}
	Profiles = []Profile{Poor, Thin, Bursty}
)

// Floor is the link with its round trip and no other flaw.
func (p Profile) Floor() Profile { return Profile{Name: p.Name, RoundTrip: p.RoundTrip} }

// String describes the link in words.
func (p Profile) String() string {
	rate, loss := fmt.Sprint(p.Rate/Mbit), fmt.Sprintf("%v%% loss", 100*p.Loss)
	if p.LowerRate > 0 {
		rate += fmt.Sprint(", then ", p.LowerRate/Mbit)
	}
	if p.BurstGap > 0 {
		loss = "bursts of loss"
	}
	return fmt.Sprintf("%s Mbit/s, %d ms round trip, %s", rate, p.RoundTrip.Milliseconds(), loss)
}
