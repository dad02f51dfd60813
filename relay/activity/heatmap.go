package activity

import (
	"image"
	"image/color"
)

// HeatCell is the side of the square of pixels that one level of a heatmap stands for.
const HeatCell = 16

// Heatmap says where a screen has changed lately.
type Heatmap struct {
	Levels *image.Gray // one for each cell
	Size   image.Point // of the screen
}

// Image colours the heatmap, at the screen's size or with a pixel for each cell. It copies nothing.
func (h Heatmap) Image(cells bool) image.PalettedImage {
	if cells {
		return coloured{h.Levels, h.Levels.Rect, 1}
	}
	return coloured{h.Levels, image.Rectangle{Max: h.Size}, HeatCell}
}

type coloured struct {
	levels *image.Gray
	bounds image.Rectangle
	scale  int
}

func (c coloured) ColorModel() color.Model     { return heatColours }
func (c coloured) Bounds() image.Rectangle     { return c.bounds }
func (c coloured) At(x, y int) color.Color     { return heatColours[c.ColorIndexAt(x, y)] }
func (c coloured) ColorIndexAt(x, y int) uint8 { return c.levels.GrayAt(x/c.scale, y/c.scale).Y }

// heatColours run from clear through yellow and orange to red. The viewer's legend repeats the stops.
var heatColours = func() (palette color.Palette) {
	stops := [][4]int{{255, 214, 10, 0}, {255, 214, 10, 55}, {247, 127, 0, 115}, {217, 38, 54, 160}}
	for level := range 256 {
		n := min(level/85, 2)
		mix := func(c int) uint8 { return uint8(stops[n][c] + (stops[n+1][c]-stops[n][c])*(level-85*n)/85) }
		palette = append(palette, color.NRGBA{mix(0), mix(1), mix(2), mix(3)})
	}
	return palette
}()
