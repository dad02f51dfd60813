package analytics

import (
	"image"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/relay/activity"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/motion"
	"github.com/screenrelay/screenrelay/relay/internal/texture"
)

const (
	// A tile is in motion once it has changed for motionTime, with no rest as long as slack.
	motionTime = 1400 * time.Millisecond
	// bandTiles is the width of the band that is searched for a scroll. The whole screen would cost several times more.
	bandTiles = 3
	// leastScrolled is the part of the band's change that must be found again. Page Down keeps an eighth.
	leastScrolled = 16
	// oddTiles is how many tiles of a blank screen the pointer can cover.
	oddTiles = 4
)

// A streak is a tile's latest run of changes.
type streak struct{ began, last time.Time }

// classify counts the pixels of the real changes by content.
func classify(old, cur *frame.Frame, d difference, regions []region, streaks []streak, now time.Time) (pixels activity.Content) {
	var tiles []int
	for _, r := range regions {
		if r.kind.real() {
			tiles = append(tiles, r.tiles...)
		}
	}
	scrolled := old.Size == cur.Size && scrolls(old, cur, d, tiles)
	for _, r := range regions {
		if !r.kind.real() {
			continue
		}
		for _, i := range r.tiles {
			rect, s := d.rects[i], &streaks[i]
			if now.Sub(s.last) > slack || scrolled {
				s.began = now
			}
			s.last = now
			switch n := float64(area(rect)); {
			case scrolled:
				pixels.Scroll += n
			case r.kind == playing, !small(r.bounds) && now.Sub(s.began) >= motionTime:
				pixels.Motion += n
			case texture.Of(cur.Tiles[i].Pix, rect).Photo():
				pixels.Photo += n
			default:
				pixels.Text += n
			}
		}
	}
	return pixels
}

// scrolls reports whether the tiles show earlier pixels, moved straight up, down or sideways.
func scrolls(old, cur *frame.Frame, d difference, tiles []int) bool {
	column := func(i int) int { return i % d.Columns() }
	row := func(i int) int { return i / d.Columns() }
	return movedIn(old, cur, busiestBand(d, tiles, column), func(by image.Point) bool { return by.X == 0 }) ||
		movedIn(old, cur, busiestBand(d, tiles, row), func(by image.Point) bool { return by.Y == 0 })
}

// busiestBand returns the part of the tiles' difference that lies in the few lines of tiles with most of it.
func busiestBand(d difference, tiles []int, line func(tile int) int) []image.Rectangle {
	// sums[n] covers the band that ends at line n.
	sums := make([]int, line(d.Len()-1)+bandTiles)
	for _, i := range tiles {
		for n := range bandTiles {
			sums[line(i)+n] += area(d.rects[i])
		}
	}
	end := slices.Index(sums, slices.Max(sums))
	band := make([]image.Rectangle, len(d.rects))
	for _, i := range tiles {
		if line(i) <= end && line(i) > end-bandTiles {
			band[i] = d.rects[i]
		}
	}
	return band
}

func movedIn(old, cur *frame.Frame, band []image.Rectangle, straight func(by image.Point) bool) bool {
	changed := 0
	for _, r := range band {
		changed += area(r)
	}
	for _, m := range motion.Find(old, cur, band) {
		if straight(m.To.Min.Sub(m.From)) && leastScrolled*area(m.To) >= changed {
			return true
		}
	}
	return false
}

// isBlank reports whether the picture has one colour, but for what could be the pointer.
func isBlank(f *frame.Frame) bool {
	// The pointer cannot cover both ends, so one of them has the colour.
	last := f.Run(f.Size.X-1, f.Size.X, f.Size.Y-1)[0]
	return mostly(f, f.Tiles[0].Pix[0]) || mostly(f, last)
}

func mostly(f *frame.Frame, colour uint32) bool {
	spare := min(oddTiles, f.Len()/4)
	for i, tile := range f.Tiles {
		cell := f.Cell(i)
		for y := cell.Min.Y; y < cell.Max.Y; y++ {
			if row := tile.Pix.Row(cell.Min.X, cell.Max.X, y); row[0] != colour || !frame.Flat(row) {
				spare--
				break
			}
		}
		if spare < 0 {
			return false
		}
	}
	return true
}
