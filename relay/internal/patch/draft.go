package patch

import (
	"image"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay/internal/film"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/motion"
	"github.com/screenrelay/screenrelay/relay/internal/region"
)

// A draft is a patch being put together, with an account of what the viewer will hold after it.
// Every operation writes the target's pixels, which keeps that account simple.
type draft struct {
	*Request
	now time.Time

	missing  []image.Rectangle // for each tile, around where it still differs from the target
	painted  region.Region     // by the operations; these may overlap
	blurs    blurs
	film     *film.Area
	ops      []picture.Op
	cost     int
	recalled []int
}

func newDraft(r *Request, now time.Time) *draft {
	d := &draft{Request: r, now: now, missing: make([]image.Rectangle, r.To.Len()), blurs: r.From.blurs, film: r.From.film}
	for i, tile := range r.From.Tiles() {
		switch tile {
		case r.To.Tiles[i]:
		case nil:
			d.missing[i] = r.To.Cell(i)
		default:
			d.missing[i] = r.To.Tiles[i].Difference(tile, r.To.Cell(i))
		}
	}
	return d
}

// copy adds copies from a holding: the viewer's own, which must come before any other operation, or that on a shelf.
func (d *draft) copy(moves []motion.Move, source *Holding, op picture.Op) {
	for _, m := range moves {
		op.Rect, op.From = m.To, m.From
		d.add(op, Grade{})
		d.blurs.copyFrom(&source.blurs, m.To, m.From)
	}
	if len(moves) > 0 {
		d.tighten()
	}
}

// tighten finds what is really still missing of the tiles that have been painted in part.
func (d *draft) tighten() {
	var scratch frame.Pixels
	for i, missing := range d.missing {
		if d.painted.Overlaps(missing) {
			d.missing[i] = d.lacking(&scratch, i, missing)
		}
	}
}

// lacking returns the smallest rectangle around what the viewer still lacks of a part of tile i.
func (d *draft) lacking(scratch *frame.Pixels, i int, part image.Rectangle) image.Rectangle {
	*scratch = *d.held(i) // Paste would clear the bits that mark the unknown
	d.replay(scratch, i)
	return scratch.Difference(d.To.Tiles[i].Pix, part)
}

// unknown stands for a tile that the viewer has never had. No pixel of a frame has these bits set.
var unknown = (*frame.Pixels)(slices.Repeat([]uint32{0xFF000000}, len(frame.Pixels{})))

func (d *draft) held(i int) *frame.Pixels {
	if tile := d.From.Tiles()[i]; tile != nil {
		return tile.Pix
	}
	return unknown
}

// minRecalledPixels leaves a caret to the encoder, so that it need not wait for the message that cached its tile.
const minRecalledPixels = 64

// recall leaves to the viewer's cache the tiles that it has there. They are painted last, over any operation.
func (d *draft) recall() {
	for i, has := range d.Cached {
		if cell := d.To.Cell(i); has != 0 && region.Pixels(d.missing[i])+d.blurs.pixelsIn(cell) >= minRecalledPixels {
			d.recalled, d.missing[i] = append(d.recalled, i), image.Rectangle{}
			d.blurs.clear(cell)
		}
	}
}

// add appends an operation, with the grade at which it was made if it is lossy.
func (d *draft) add(op picture.Op, grade Grade) {
	d.ops = append(d.ops, op)
	d.cost += op.Cost()
	for _, r := range op.Painted() {
		d.painted = append(d.painted, r)
		for i, part := range d.To.Cells(r) {
			if d.missing[i].In(part) {
				d.missing[i] = image.Rectangle{}
			}
		}
		if op.Lossy() {
			d.blurs.set(r, grade.blur(d.Profile))
		} else {
			d.blurs.clear(r)
		}
	}
}

// replay does to a copy of tile i what the operations do to it.
func (d *draft) replay(pix *frame.Pixels, i int) {
	cell := d.To.Cell(i)
	for _, r := range d.painted {
		if r.Overlaps(cell) {
			pix.Paste(d.To.Tiles[i].Pix, r.Intersect(cell))
		}
	}
}

// holding is what the viewer has once it has applied the operations.
func (d *draft) holding() *Holding {
	d.tighten()
	tiles := slices.Clone(d.To.Tiles)
	h := &Holding{picture: frame.Frame{Grid: d.To.Grid, Tiles: tiles}, blurs: d.blurs, film: d.film, matches: d.To.Serial}
	for _, i := range d.recalled {
		h.blurs.clear(d.To.Cell(i))
	}
	for i, missing := range d.missing {
		if missing.Empty() {
			continue
		}
		if h.due == nil {
			h.due, h.matches = make([]time.Time, len(tiles)), 0
		}
		h.due[i] = d.From.dueSince(i, d.now)
		if tiles[i] = d.From.Tiles()[i]; d.painted.Overlaps(d.To.Cell(i)) {
			tiles[i] = frame.NewTile(d.held(i).Clone(), d.To.Tiles[i].Born)
			d.replay(tiles[i].Pix, i)
		}
	}
	return h.seal()
}
