package patch

import (
	"image"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/motion"
)

// A draft is a patch being put together, with an account of what the viewer will hold after it.
// Every operation writes the target's pixels, which keeps that account simple.
type draft struct {
	held, target *frame.Frame
	missing      []image.Rectangle // for each tile, where it still differs from the target
	lossy        []lossyPart
	ops          []picture.Op
	cost         int
	recalled     []int
}

func newDraft(from *Holding, target *frame.Frame) *draft {
	d := &draft{held: &from.picture, target: target, missing: make([]image.Rectangle, len(target.Tiles)), lossy: from.lossyCopy()}
	for i, tile := range d.held.Tiles {
		switch tile {
		case target.Tiles[i]:
		case nil:
			d.missing[i] = target.Cell(i)
		default:
			d.missing[i] = tile.Pix.Difference(target.Tiles[i].Pix, target.Cell(i))
		}
	}
	return d
}

// move adds copies, which must come before any other operation.
func (d *draft) move(moves []motion.Move) {
	if len(moves) == 0 {
		return
	}
	before := slices.Clone(d.lossy)
	for _, m := range moves {
		d.add(picture.Op{Kind: picture.Copy, Rect: m.To, From: m.From}, 0)
		for i, part := range d.held.Cells(m.Source()) {
			d.markLossy(before[i].area.Intersect(part).Add(m.To.Min.Sub(m.From)), before[i].quality)
		}
	}
	var scratch frame.Pixels
	for i, missing := range d.missing {
		if d.held.Tiles[i] != nil && d.touches(missing) {
			scratch.Paste(d.held.Tiles[i].Pix, missing)
			d.replay(&scratch, i)
			d.missing[i] = scratch.Difference(d.target.Tiles[i].Pix, missing)
		}
	}
}

// minRecalledPixels leaves a caret to the encoder, so that it need not wait for the message that cached its tile.
const minRecalledPixels = 64

// recall leaves to the viewer's cache the tiles that it has there. They are painted last, over any operation.
func (d *draft) recall(cached []byte) {
	for i, has := range cached {
		if has != 0 && area(d.missing[i])+area(d.lossy[i].area) >= minRecalledPixels {
			d.recalled = append(d.recalled, i)
			d.missing[i], d.lossy[i] = image.Rectangle{}, lossyPart{}
		}
	}
}

// add appends an operation, with the quality at which it was made or 0 if it is exact.
func (d *draft) add(op picture.Op, quality uint8) {
	d.ops = append(d.ops, op)
	d.cost += op.Cost()
	for i, part := range d.target.Cells(op.Rect) {
		if d.missing[i].In(part) {
			d.missing[i] = image.Rectangle{}
		}
		d.lossy[i].remove(part)
	}
	if picture.LossyEncoders[op.Kind] != nil {
		d.markLossy(op.Rect, quality)
	}
}

func (d *draft) markLossy(area image.Rectangle, quality uint8) {
	for i, part := range d.target.Cells(area) {
		d.lossy[i].add(part, quality)
	}
}

func (d *draft) touches(area image.Rectangle) bool {
	return !area.Empty() && slices.ContainsFunc(d.ops, func(op picture.Op) bool { return op.Rect.Overlaps(area) })
}

// replay does to a copy of tile i what the operations do to it.
func (d *draft) replay(pix *frame.Pixels, i int) {
	cell := d.target.Cell(i)
	for _, op := range d.ops {
		pix.Paste(d.target.Tiles[i].Pix, op.Rect.Intersect(cell))
	}
}

// holding is what the viewer has once it has applied the operations.
func (d *draft) holding(from *Holding, now time.Time) *Holding {
	tiles, matches := slices.Clone(d.target.Tiles), d.target.Serial
	for _, i := range d.recalled {
		d.lossy[i] = lossyPart{}
	}
	var due []time.Time
	for i, missing := range d.missing {
		if missing.Empty() {
			continue
		}
		if due == nil {
			due, matches = make([]time.Time, len(tiles)), 0
		}
		due[i] = from.dueSince(i, now)
		held := d.held.Tiles[i]
		tiles[i] = held
		if held == nil {
			d.lossy[i] = lossyPart{}
		} else if d.touches(d.target.Cell(i)) {
			tiles[i] = frame.NewTile(held.Pix.Clone(), held.Born)
			d.replay(tiles[i].Pix, i)
		}
	}
	h := newHolding(d.target.Grid, tiles, d.lossy, matches)
	h.due = due
	return h
}
