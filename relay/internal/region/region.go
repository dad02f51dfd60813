// Package region does arithmetic on parts of a screen that are not rectangles.
package region

import (
	"image"
	"slices"
)

// A Region is a set of pixels, as rectangles that do not overlap. Its methods change no region, so one can be shared.
type Region []image.Rectangle

// Pixels counts those of one rectangle.
func Pixels(r image.Rectangle) int { return r.Dx() * r.Dy() }

func (g Region) Pixels() (count int) {
	for _, r := range g {
		count += Pixels(r)
	}
	return count
}

func (g Region) Bounds() (bounds image.Rectangle) {
	for _, r := range g {
		bounds = bounds.Union(r)
	}
	return bounds
}

func (g Region) Overlaps(r image.Rectangle) bool { return slices.ContainsFunc(g, r.Overlaps) }

// Within returns the part of the region that lies in a rectangle.
func (g Region) Within(frame image.Rectangle) (part Region) {
	for _, r := range g {
		if r.Overlaps(frame) {
			part = append(part, r.Intersect(frame))
		}
	}
	return part
}

// Without cuts holes out of the region.
func (g Region) Without(holes ...image.Rectangle) Region {
	for _, hole := range holes {
		if g.Overlaps(hole) {
			g = g.cut(hole)
		}
	}
	return g
}

func (g Region) cut(hole image.Rectangle) Region {
	rest := make(Region, 0, len(g)+3)
	for _, r := range g {
		gone := r.Intersect(hole)
		if gone.Empty() {
			rest = append(rest, r)
			continue
		}
		for _, side := range [...]image.Rectangle{
			image.Rect(r.Min.X, r.Min.Y, r.Max.X, gone.Min.Y), image.Rect(r.Min.X, gone.Min.Y, gone.Min.X, gone.Max.Y),
			image.Rect(gone.Max.X, gone.Min.Y, r.Max.X, gone.Max.Y), image.Rect(r.Min.X, gone.Max.Y, r.Max.X, r.Max.Y),
		} {
			if !side.Empty() {
				rest = append(rest, side)
			}
		}
	}
	return rest
}

// With adds a rectangle, and joins it to those with which it shares a whole side.
func (g Region) With(added image.Rectangle) Region {
	if added.Empty() {
		return g
	}
	rest := g.cut(added)
	for {
		i := slices.IndexFunc(rest, func(r image.Rectangle) bool { return Pixels(r.Union(added)) == Pixels(r)+Pixels(added) })
		if i < 0 {
			return append(rest, added)
		}
		added = added.Union(rest[i])
		rest = slices.Delete(rest, i, i+1)
	}
}

// Grow moves each side of a rectangle outwards, within a limit, for as long as the next line of pixels is wanted.
// A side that has stopped is asked again once its line has become longer.
func Grow(r, limit image.Rectangle, wanted func(line image.Rectangle) bool) image.Rectangle {
	for before := (image.Rectangle{}); r != before; {
		before = r
		for r.Max.Y < limit.Max.Y && wanted(image.Rect(r.Min.X, r.Max.Y, r.Max.X, r.Max.Y+1)) {
			r.Max.Y++
		}
		for r.Min.Y > limit.Min.Y && wanted(image.Rect(r.Min.X, r.Min.Y-1, r.Max.X, r.Min.Y)) {
			r.Min.Y--
		}
		for r.Max.X < limit.Max.X && wanted(image.Rect(r.Max.X, r.Min.Y, r.Max.X+1, r.Max.Y)) {
			r.Max.X++
		}
		for r.Min.X > limit.Min.X && wanted(image.Rect(r.Min.X-1, r.Min.Y, r.Min.X, r.Max.Y)) {
			r.Min.X--
		}
	}
	return r
}
