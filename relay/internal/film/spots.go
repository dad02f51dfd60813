package film

import (
	"image"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/region"
)

const (
	// A spot moves once it has changed in this many frames, with no pause between them.
	movingFrames = 3
	// memory is how long a part of a moving spot may keep still and yet belong to it.
	memory = 4 * time.Second
	// Changes within reach of each other are of one spot.
	reach = 6
	// maxSpots bounds the work on a screen that twinkles all over.
	maxSpots = 32
)

// A spot is a place where something like a film has changed lately.
type spot struct {
	rect, recent image.Rectangle // recent holds the changes since renewedAt
	frames       int             // in which it changed, before this one
	pixels       int             // that changed in this frame
	changedAt    time.Time
	renewedAt    time.Time
}

func (s *spot) moves() bool { return s.frames+min(s.pixels, 1) >= movingFrames }

// spots never overlap.
type spots []spot

func (ss *spots) nextFrame(now time.Time) {
	*ss = slices.DeleteFunc(*ss, func(s spot) bool {
		return now.Sub(s.changedAt) > memory || !s.moves() && now.Sub(s.changedAt) > pause
	})
	for i := range *ss {
		s := &(*ss)[i]
		s.frames, s.pixels = s.frames+min(s.pixels, 1), 0
		if now.Sub(s.renewedAt) > memory && !s.recent.Empty() {
			s.rect, s.recent, s.renewedAt = s.recent, image.Rectangle{}, now
		}
	}
}

func (ss *spots) add(change image.Rectangle, now time.Time) {
	joined := spot{rect: change, recent: change, pixels: region.Pixels(change), changedAt: now, renewedAt: now}
	for {
		near := joined.rect.Inset(-reach)
		i := slices.IndexFunc(*ss, func(s spot) bool { return s.rect.Overlaps(near) })
		if i < 0 {
			break
		}
		other := (*ss)[i]
		joined.rect, joined.recent = joined.rect.Union(other.rect), joined.recent.Union(other.recent)
		joined.frames, joined.pixels = max(joined.frames, other.frames), joined.pixels+other.pixels
		if other.renewedAt.Before(joined.renewedAt) {
			joined.renewedAt = other.renewedAt
		}
		*ss = slices.Delete(*ss, i, i+1)
	}
	if len(*ss) < maxSpots || joined.frames > 0 {
		*ss = append(*ss, joined)
	}
}

// moving returns the spots that move, and how many of their pixels this frame has changed.
func (ss spots) moving() (area region.Region, pixels int) {
	for _, s := range ss {
		if s.moves() {
			area, pixels = append(area, s.rect), pixels+s.pixels
		}
	}
	return area, pixels
}
