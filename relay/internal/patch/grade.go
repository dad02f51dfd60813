package patch

import (
	"cmp"
	"math"

	"github.com/screenrelay/screenrelay/internal/picture"
)

// A Grade says how coarsely a photo is sent: at which quality, and with each side divided by how much. The zero value is exact.
type Grade struct{ quality, shrink uint8 }

// ladder has the grades that a link may need, best first. They are few, so that viewers on similar links share pieces.
var ladder = [...]struct {
	Grade
	bits float64 // for each pixel, in a typical photo, before it is shrunk
}{
	{Grade{100, 1}, 1.3}, // stands for the viewer's own quality
	{Grade{60, 1}, 0.8},
	{Grade{35, 1}, 0.55},
	{Grade{20, 1}, 0.4},
	{Grade{10, 1}, 0.27},
	{Grade{55, 2}, 0.75},
	{Grade{45, 2}, 0.65},
	{Grade{30, 2}, 0.5},
	{Grade{15, 2}, 0.33},
	{Grade{25, 3}, 0.45},
	{Grade{25, 4}, 0.45},
}

// readable is the lowest step of the ladder that leaves the detail of a photo recognisable.
const readable = 4

// gradeAt fits a step of the ladder to what a viewer can decode and show.
func gradeAt(step int, profile picture.Profile) Grade {
	if profile.Shrink == 0 {
		step = min(step, readable)
	}
	return Grade{min(ladder[step].quality, profile.Quality), max(ladder[step].shrink, profile.Shrink)}
}

func sharpest(profile picture.Profile) Grade { return gradeAt(0, profile) }

// typicalBytes is what pixels of a typical photo take at a step. A shrunk photo has more detail in each pixel.
func typicalBytes(step, pixels int, profile picture.Profile) float64 {
	return float64(pixels) * ladder[step].bits / 8 / math.Pow(float64(gradeAt(step, profile).shrink), 1.7)
}

// stepWithin returns the best step at which typical pixels fit in some bytes, or else the last.
func stepWithin(bytes float64, pixels int, profile picture.Profile) (step int) {
	for step < len(ladder)-1 && typicalBytes(step, pixels, profile) > bytes && (profile.Shrink > 0 || step < readable) {
		step++
	}
	return step
}

// Stills chooses the grade for one viewer's stills of a film, from the size of those before. The zero value is ready.
type Stills struct {
	detail  float64 // how many times larger than typical they have been; 0 before the first
	typical float64 // the bytes expected of the last
}

// Choose returns the best grade at which pixels are likely to fit in some bytes.
func (s *Stills) Choose(bytes float64, pixels int, profile picture.Profile) Grade {
	step := stepWithin(bytes/cmp.Or(s.detail, 1), pixels, profile)
	s.typical = typicalBytes(step, pixels, profile)
	return gradeAt(step, profile)
}

// Learn takes the size of the still last chosen.
func (s *Stills) Learn(bytes int) {
	detail := float64(bytes) / s.typical
	s.detail += (detail - s.detail) / 4
	if s.detail < detail/3 { // the first, or a cut to a far busier scene
		s.detail = detail
	}
}

// pixelsWithin is how many pixels of a photo are likely to fit in some bytes at this grade, or a better one of its size.
func (g Grade) pixelsWithin(bytes int) int {
	if g == (Grade{}) {
		return min(bytes/3, maxTextPixels)
	}
	return min(int(float64(8*bytes)/ladder[0].bits)*int(g.shrink), maxPhotoPixels)
}

// firstStep is that of new photos, with some times the typical detail. They are sharp at once only if that delays nothing.
// Otherwise they are as coarse as is still readable, unless even that would hold the link for long.
func firstStep(pixels int, detail float64, r *Request) int {
	const patience = 8 // budgets
	budget := float64(r.Budget) / detail
	return min(stepWithin(budget/2, pixels, r.Profile), max(readable, stepWithin(patience*budget, pixels, r.Profile)))
}
