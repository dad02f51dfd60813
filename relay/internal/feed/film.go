package feed

import (
	"math"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/film"
	"github.com/screenrelay/screenrelay/relay/internal/patch"
)

const (
	// filmShare of the link's rate goes to a film. The rest is for parity, for other changes, and for keeping queues empty.
	// While the person is typing or pointing it gets less, since an echo waits behind the frame that is on the link.
	filmShare, busyFilmShare = 0.75, 0.5
	// A film's rate follows the link down at once, and up by doubling in this time: one estimate that is too high would
	// otherwise fill the link's queue for a second.
	doublingTime = time.Second
	// Stills are made coarser until this many fit in a second. A viewer that cannot stretch them would lose too much for more.
	stretchedStills, plainStills = 27, 12
)

// A projector is how one viewer gets a film: as video if it can, and otherwise as stills.
type projector struct {
	seat    film.Seat
	stills  patch.Stills
	rate    float64 // bytes a second
	ratedAt time.Time
}

func (p *projector) follow(link float64, now time.Time) float64 {
	if p.rate > 0 {
		link = min(link, p.rate*math.Exp2(now.Sub(p.ratedAt).Seconds()/doublingTime.Seconds()))
	}
	p.rate, p.ratedAt = link, now
	return link
}

// projectLocked adds to a request the means to paint the film, or says how long to wait for them.
func (f *Feed) projectLocked(r *patch.Request, reels *film.Library, now time.Time) (wait time.Duration) {
	r.Clip, r.Still = film.Clip{}, patch.Grade{}
	if !f.holding.Lacks(r.Film) || f.holding.Shows(r.To) {
		return 0
	}
	share := filmShare
	if f.expectsEcho(now) {
		share = busyFilmShare
	}
	rate := f.projector.follow(share*f.pacer.Rate(), now)
	if f.options.Video {
		if r.Clip, wait = reels.Next(&f.projector.seat, r.To, r.Film, film.Demand{Rate: rate, Shrink: int(r.Profile.Shrink)}); wait > 0 || r.Clip.ID != (film.ClipID{}) {
			return wait
		}
	}
	switch {
	case r.Budget == 0:
		rate = math.Inf(1)
	case r.Profile.Shrink > 0:
		rate /= stretchedStills
	default:
		rate /= plainStills
	}
	r.Still = f.projector.stills.Choose(rate, r.Film.Parts.Pixels(), r.Profile)
	return 0
}
