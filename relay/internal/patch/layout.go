package patch

import (
	"image"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

// A piece is a rectangle that is encoded as one operation.
type piece struct {
	rect   image.Rectangle
	photo  bool
	pixels int       // how many of them need sending
	since  time.Time // since when its oldest tile has waited to be sent
}

// Small changes are joined into wide pieces, because each piece pays for a header, a palette and a cold compressor. Text pieces
// stay small enough for one palette, and all stay small enough to share out among cores.
const (
	maxPieceWidth  = 2048 // Tight's limit
	maxTextPixels  = 512 * frame.Side
	maxPhotoPixels = 256 << 10
	minPhotoPixels = 1024 // below it, JPEG's tables outweigh its gain
	freeWaste      = 1024 // unchanged pixels that are cheaper to resend than a second header
)

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }

// layOut joins pieces of single tiles, given in tile order, first along rows and then down.
func layOut(tiles []piece, maxPixels int) []piece {
	var rows, pieces []piece
	for _, p := range tiles {
		last := len(rows) - 1
		if last < 0 || rows[last].rect.Min.Y/frame.Side != p.rect.Min.Y/frame.Side || !rows[last].absorb(p, maxPixels) {
			rows = append(rows, p)
		}
	}
	open := 0 // pieces before it end too far up to be joined
rows:
	for _, p := range rows {
		for open < len(pieces) && pieces[open].rect.Max.Y < p.rect.Min.Y-2*frame.Side {
			open++
		}
		for i := open; i < len(pieces); i++ {
			if pieces[i].rect.Max.Y <= p.rect.Min.Y && pieces[i].absorb(p, maxPixels) {
				continue rows
			}
		}
		pieces = append(pieces, p)
	}
	for i := range pieces {
		pieces[i].photo = pieces[i].photo && area(pieces[i].rect) >= minPhotoPixels
	}
	return pieces
}

// absorb grows p over other if the two are alike and little else comes along.
func (p *piece) absorb(other piece, maxPixels int) bool {
	union, pixels := p.rect.Union(other.rect), p.pixels+other.pixels
	waste := freeWaste + pixels/4
	if p.photo {
		waste = pixels / 16 // what comes along would be blurred
	} else {
		maxPixels = min(maxPixels, maxTextPixels)
	}
	if p.photo != other.photo || union.Dx() > maxPieceWidth || area(union) > maxPixels || area(union)-pixels > waste {
		return false
	}
	p.merge(other)
	return true
}

func (p *piece) merge(other piece) {
	p.rect, p.pixels = p.rect.Union(other.rect), p.pixels+other.pixels
	if other.since.Before(p.since) {
		p.since = other.since
	}
}
