package film

import "time"

// A rung is a range of rates. Viewers whose links are on the same one share an encoding.
type rung struct {
	least    float64       // bytes a second
	interval time.Duration // between frames, on average and at the least
}

// The interval is a little under a film's usual one, so that a frame that comes early is not skipped.
var rungs = [...]rung{
	{0, time.Second / 13},
	{25e3, time.Second / 25},
	{70e3, time.Second / 33},
	{200e3, time.Second / 33},
	{500e3, time.Second / 33},
	{least: 1500e3}, // no video: such a link carries sharp stills, which take less work
}

const (
	stillsRung = len(rungs) - 1
	// A viewer stays on its rung until its rate is outside it by this factor, since a change costs a key frame.
	stickiness = 1.4

	minRate = 10e3
	// With fewer bits than this for each pixel of each frame, a smaller picture looks better.
	minBitsPerPixel = 0.028
	// maxPixels bounds the work of encoding one frame, and of decoding it.
	maxPixels = 1_400_000
)

func rungFor(rate float64) (rung int) {
	for rung < stillsRung && rate >= rungs[rung+1].least {
		rung++
	}
	return rung
}

// suits reports whether a viewer with a rate may stay on a rung.
func suits(rung int, rate float64) bool {
	return rungFor(rate/stickiness) <= rung && rung <= rungFor(rate*stickiness)
}

// shrinkFor returns by how much a rung divides each side of a window in which some pixels move.
func (r rung) shrinkFor(window, moving int) (shrink int) {
	affordable := 8 * max(r.least, minRate) * r.interval.Seconds() / minBitsPerPixel
	for shrink = 1; window > maxPixels*shrink*shrink || float64(moving) > affordable*float64(shrink*shrink); {
		shrink++
	}
	return shrink
}
