package frame

import (
	"cmp"
	"image"
	"slices"
	"time"
)

// A Builder applies an upstream's drawing to the last frame and keeps what really changed. It is an rfb.Canvas.
type Builder struct {
	base    *Frame
	draft   Frame // shares base's tiles, except those listed in written
	written []int
	started time.Time
	scratch []uint32
	storage storage
}

func NewBuilder(base *Frame) *Builder {
	b := &Builder{}
	b.restart(base)
	return b
}

func (b *Builder) restart(base *Frame) {
	b.base = base
	b.draft = Frame{Grid: base.Grid, Tiles: slices.Clone(base.Tiles)}
	b.written = b.written[:0]
}

// Resize keeps the pixels that both sizes share, as the X server does.
func (b *Builder) Resize(size image.Point) {
	if size == b.draft.Size {
		return
	}
	old := b.draft
	b.restart(Black(size))
	b.Blit(old.Bounds().Intersect(b.draft.Bounds()), &old, image.Point{})
}

// Paint sets r to pix, whose top bytes may hold anything.
func (b *Builder) Paint(r image.Rectangle, pix []uint32) { b.paint(r, pix, r.Dx()) }

func (b *Builder) Fill(r image.Rectangle, colour uint32) {
	row := b.borrow(r.Dx())
	for i := range row {
		row[i] = colour
	}
	b.paint(r, row, 0)
}

func (b *Builder) Copy(r image.Rectangle, from image.Point) { b.Blit(r, &b.draft, from) }

// Blit sets r to the pixels of src at from. It goes tile by tile, which stays in the processor's cache, and away from the overlap.
func (b *Builder) Blit(r image.Rectangle, src *Frame, from image.Point) {
	offset := from.Sub(r.Min)
	var parts []image.Rectangle
	for _, part := range b.draft.Cells(r) {
		parts = append(parts, part)
	}
	slices.SortFunc(parts, func(p, q image.Rectangle) int {
		return cmp.Or((p.Min.Y-q.Min.Y)*offset.Y, (p.Min.X-q.Min.X)*offset.X)
	})
	for _, part := range parts {
		pix := b.borrow(part.Dx() * part.Dy())
		src.Read(pix, part.Add(offset))
		b.Paint(part, pix)
	}
}

func (b *Builder) borrow(pixels int) []uint32 {
	b.scratch = slices.Grow(b.scratch[:0], pixels)
	return b.scratch[:pixels]
}

func (b *Builder) paint(r image.Rectangle, pix []uint32, stride int) {
	if b.started.IsZero() {
		b.started = time.Now()
	}
	for i, part := range b.draft.Cells(r) {
		src := pix[(part.Min.Y-r.Min.Y)*stride+part.Min.X-r.Min.X:]
		at := part.Min.Y%Side*Side + part.Min.X%Side
		tile := b.draft.Tiles[i]
		if tile == b.base.Tiles[i] {
			if blockEqual(tile.Pix[at:], src, stride, part.Dx(), part.Dy()) {
				continue
			}
			tile = b.own(i, part.Size() == image.Pt(Side, Side))
		}
		blockCopy(tile.Pix[at:], src, stride, part.Dx(), part.Dy())
		// Now is the cheap time to compare, with both tiles in the processor's cache.
		if part.Overlaps(tile.changed) {
			part, tile.changed = part.Union(tile.changed), image.Rectangle{}
		}
		tile.changed = tile.changed.Union(tile.Pix.Difference(b.base.Tiles[i].Pix, part))
	}
}

// own gives the draft a private version of tile i.
func (b *Builder) own(i int, overwritten bool) *Tile {
	b.draft.Tiles[i] = NewTile(b.storage.take(b.base.Tiles[i].Pix, overwritten), b.started)
	b.draft.Tiles[i].parent = b.base.Tiles[i].Serial
	b.written = append(b.written, i)
	return b.draft.Tiles[i]
}

// Commit returns the picture so far: the same *Frame as last time if no pixel differs.
func (b *Builder) Commit() *Frame {
	changed := false
	for _, i := range b.written {
		if tile := b.draft.Tiles[i]; tile.changed.Empty() {
			b.storage.giveBack(tile.Pix)
			b.draft.Tiles[i] = b.base.Tiles[i] // painted over and back within one update
		} else {
			tile.Pix, changed = b.storage.share(tile.Pix), true
		}
	}
	if changed {
		b.base = &Frame{Grid: b.draft.Grid, Tiles: slices.Clone(b.draft.Tiles), Serial: serials.Add(1), ReadAt: b.started}
	}
	b.written, b.started = b.written[:0], time.Time{}
	return b.base
}
