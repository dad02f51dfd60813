// Package film finds the part of a screen that plays like a film, and encodes it as video for the viewers that can decode that.
package film

import (
	"image"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/motion"
	"github.com/screenrelay/screenrelay/relay/internal/region"
	"github.com/screenrelay/screenrelay/relay/internal/texture"
)

const (
	// A film starts when this many pixels of a frame are new in places that have kept changing, and ends after a pause in which
	// no frame had even the smaller number. Less than that is cheap enough as ordinary changes.
	startPixels, sustainPixels = 24 << 10, 6 << 10
	pause                      = 400 * time.Millisecond
	// scrollCheck is how many frames of a film may pass before it is checked again for being only a scroll.
	scrollCheck = 8
	// captionCheck is how many may pass before new captions are looked for.
	captionCheck = 3
	// One tile in sampleEvery is judged where that is enough.
	sampleEvery = 5
	// maxMargin is how many times larger than what moves the encoded window may be.
	maxMargin = 4
)

// An Area is the moving part of one frame, which a viewer is sent whole. It is immutable.
type Area struct {
	Parts    region.Region   // what moves
	Captions region.Region   // text that lies among the parts, and stays exact
	Window   image.Rectangle // holds the parts, and seldom changes, since video must then start afresh
	Serial   uint64          // of the frame in which the parts or their pixels last changed
	Until    time.Time       // when the film is over, unless it moves again
}

// A Finder follows the frames of one screen. The zero value is ready; it is not safe for concurrent use.
type Finder struct {
	last     *frame.Frame
	earlier  [2]*frame.Frame // the frames before the film's last two changes, the older first
	changed  []image.Rectangle
	spots    spots
	captions region.Region
	area     *Area
	played   int // frames of the present film
}

// Observe takes the next frame, and returns its moving area, or nil if it has none.
func (s *Finder) Observe(f *frame.Frame) *Area {
	last := s.last
	if last == nil || last.Size != f.Size || s.area != nil && f.ReadAt.After(s.area.Until) {
		*s = Finder{last: f}
		return nil
	}
	s.last = f
	text := s.compare(last, f)
	moving, pixels := s.spots.moving()
	if s.area == nil && pixels < startPixels {
		return nil
	}
	if s.area != nil && pixels == 0 && !slices.ContainsFunc(s.changed, moving.Overlaps) {
		return s.area
	}
	// When the page scrolls under a film, all its photos seem to join that.
	doubtful := s.played%scrollCheck == 0 || 8*moving.Pixels() > 9*(s.area.Parts.Pixels()+s.area.Captions.Pixels())
	if 4*text > moving.Pixels() || doubtful && s.scrolled(last, f, moving, pixels) {
		*s = Finder{last: f}
		return nil
	}
	s.advance(last, f, moving, pixels >= sustainPixels)
	return s.area
}

// compare notes where each tile has changed, and makes spots of what may be film.
// It returns about how many pixels of text have appeared in the spots that were moving.
func (s *Finder) compare(last, f *frame.Frame) (text int) {
	s.spots.nextFrame(f.ReadAt)
	moving, _ := s.spots.moving()
	narrow := func(i int, r image.Rectangle) image.Rectangle { return f.Tiles[i].Pix.Difference(last.Tiles[i].Pix, r) }
	s.changed = slices.Grow(s.changed[:0], f.Len())[:f.Len()]
	unplaced := make([]image.Rectangle, f.Len())
	for i, tile := range f.Tiles {
		if s.changed[i] = (image.Rectangle{}); tile == last.Tiles[i] {
			continue
		}
		change := tile.Difference(last.Tiles[i], f.Cell(i))
		// Nearly all of a film's changes lie where it was, so a sample of those will do.
		if s.changed[i] = change; !slices.ContainsFunc(moving, change.In) {
			unplaced[i] = change
		} else if s.spots.add(change, f.ReadAt); i%sampleEvery == 0 && texture.Of(tile.Pix, change).Text() {
			text += sampleEvery * region.Pixels(change)
		}
	}
	if len(s.spots) == 0 && !sampleIsFilmic(f, unplaced) {
		return 0 // which spares a page of text the rest
	}
	for part := range texture.Cut(f, unplaced, narrow) {
		if filmic(part) {
			s.spots.add(part.Rect, f.ReadAt)
		} else if part.Text() {
			text += moving.Within(part.Rect).Pixels()
		}
	}
	return text
}

func sampleIsFilmic(f *frame.Frame, changes []image.Rectangle) bool {
	count := 0
	for i, change := range changes {
		if change.Empty() {
			continue
		}
		if count++; count%sampleEvery == 1 && filmic(texture.Part{Rect: change, Grain: texture.Of(f.Tiles[i].Pix, change)}) {
			return true
		}
	}
	return false
}

// filmic reports whether a change may be part of a film. The change of a single letter has no flat part, like a photo.
func filmic(p texture.Part) bool {
	const letterPixels = 512
	return p.Smooth() || p.Pictorial() && (p.Outline > 0 || region.Pixels(p.Rect) > letterPixels)
}

// scrolled reports whether part of what changed has only moved, which copies convey exactly and for less.
// In a film nothing moves exactly, and in a fast scroll most is new.
func (s *Finder) scrolled(last, f *frame.Frame, moving region.Region, pixels int) bool {
	var moved region.Region
	for _, m := range motion.Find(last, f, s.changed) {
		moved = append(moved, m.To)
	}
	return 8*overlap(moving, moved) > max(pixels, startPixels)
}

func (s *Finder) advance(last, f *frame.Frame, moving region.Region, sustained bool) {
	next := &Area{Serial: f.Serial, Until: f.ReadAt.Add(pause)}
	if s.area == nil {
		s.earlier[1] = last
	} else if next.Window = s.area.Window; !sustained {
		next.Until = s.area.Until
	}
	s.earlier = [2]*frame.Frame{s.earlier[1], last}
	if s.captions = keepCaptions(last, f, s.captions); s.played%captionCheck == 0 {
		captions := texture.Captions{Frame: f, Earlier: s.earlier[0], Found: s.captions}
		for _, spot := range moving {
			captions.Search(spot, spot)
		}
		s.captions = captions.Found
	}
	next.Parts, next.Captions = moving.Without(s.captions...), s.captions

	if bounds := moving.Bounds(); !bounds.In(next.Window) || region.Pixels(next.Window) > maxMargin*region.Pixels(bounds) {
		// What has not moved yet of the same picture is likely to.
		if next.Window = texture.Outline(f, bounds, f.Bounds()); region.Pixels(next.Window) > maxMargin*region.Pixels(bounds) {
			next.Window = bounds
		}
	}
	if s.area, s.played = next, s.played+1; len(next.Parts) == 0 {
		*s = Finder{last: f}
	}
}

func overlap(a, b region.Region) (pixels int) {
	for _, p := range a {
		for _, q := range b {
			pixels += region.Pixels(p.Intersect(q))
		}
	}
	return pixels
}

// keepCaptions returns those in which nothing but text has changed.
func keepCaptions(last, f *frame.Frame, captions region.Region) region.Region {
	return slices.DeleteFunc(slices.Clone(captions), func(caption image.Rectangle) bool {
		for i, part := range f.Cells(caption) {
			pix := f.Tiles[i].Pix
			if change := pix.Difference(last.Tiles[i].Pix, part); filmic(texture.Part{Rect: change, Grain: texture.Of(pix, change)}) {
				return true
			}
		}
		return false
	})
}
