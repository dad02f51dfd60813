package analytics

import (
	"image"
	"math"
	"time"

	"github.com/screenrelay/screenrelay/relay/activity"
)

const (
	heatHalfLife = time.Minute
	// leastPeak keeps a single change from looking as hot as a video.
	leastPeak = 8
)

// heat counts real changes for each cell of the screen, old ones less and less.
type heat struct {
	size  image.Point // of the screen
	cells []float32
	at    time.Time // to which they have cooled
}

func cellsIn(pixels int) int { return (pixels + activity.HeatCell - 1) / activity.HeatCell }

func newHeat(size image.Point) heat {
	return heat{size: size, cells: make([]float32, cellsIn(size.X)*cellsIn(size.Y))}
}

func (h *heat) cool(now time.Time) {
	left := float32(math.Exp2(-float64(now.Sub(h.at)) / float64(heatHalfLife)))
	for i, v := range h.cells {
		if h.cells[i] = v * left; h.cells[i] < 0.01 {
			h.cells[i] = 0
		}
	}
	h.at = now
}

func (h *heat) add(r image.Rectangle) {
	for y := r.Min.Y / activity.HeatCell; y < cellsIn(r.Max.Y); y++ {
		row := h.cells[y*cellsIn(h.size.X):]
		for x := r.Min.X / activity.HeatCell; x < cellsIn(r.Max.X); x++ {
			row[x]++
		}
	}
}

func (h *heat) picture(now time.Time) activity.Heatmap {
	h.cool(now)
	peak := float32(leastPeak)
	for _, v := range h.cells {
		peak = max(peak, v)
	}
	levels := image.NewGray(image.Rect(0, 0, cellsIn(h.size.X), cellsIn(h.size.Y)))
	for i, v := range h.cells {
		levels.Pix[i] = uint8(255 * math.Sqrt(float64(v/peak)))
	}
	return activity.Heatmap{Levels: levels, Size: h.size}
}
