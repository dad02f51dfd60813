package patch

import (
	"image"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/screenrelay/screenrelay/internal/codec/hextile"
	"github.com/screenrelay/screenrelay/internal/codec/lossless"
	"github.com/screenrelay/screenrelay/internal/codec/zrle"
	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/internal/scale"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/region"
	"github.com/screenrelay/screenrelay/rfb"
)

// pixelsPerWorker is the least work that pays for waking another core.
const pixelsPerWorker = 128 << 10

var scratchPixels = sync.Pool{New: func() any { return new([]uint32) }}

// addAll encodes pieces on as many cores as they can keep busy. The grade is for those that are photos.
func (p *Planner) addAll(d *draft, pieces []piece, grade Grade) {
	ops := make([]picture.Op, len(pieces))
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < len(pieces); i = int(next.Add(1)) - 1 {
			ops[i] = p.encode(d.Request, pieces[i], grade)
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(pieces), pixelsOf(pieces)/pixelsPerWorker) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	for _, op := range ops {
		d.add(op, grade)
	}
}

// encode returns the piece as an operation, from the cache if the same pixels were encoded before, anywhere on the screen.
func (p *Planner) encode(r *Request, piece piece, grade Grade) picture.Op {
	f, profile := r.To, r.Profile
	if profile.Only == picture.Bare && !piece.photo {
		return picture.Op{Kind: picture.Bare, Rect: piece.rect, Source: f, Photo: piece.plain}
	}
	scratch := scratchPixels.Get().(*[]uint32)
	defer scratchPixels.Put(scratch)
	if profile.Glyphs && !piece.photo && !piece.plain {
		if op, ok := p.encodeText(f, piece.rect, scratch); ok {
			return op
		}
	}
	*scratch = slices.Grow((*scratch)[:0], region.Pixels(piece.rect))
	pix := (*scratch)[:region.Pixels(piece.rect)]
	f.Read(pix, piece.rect)

	if profile.Only == picture.Raw { // no more work than finding it in the cache
		return picture.Op{Kind: picture.Raw, Rect: piece.rect, Data: profile.Format.AppendPixels(nil, pix)}
	}
	key := pieceKey{content: xxh3.Hash128(frame.Bytes(pix)), width: piece.rect.Dx(), kind: profile.Only, format: profile.Format}
	if piece.photo {
		key.kind, key.grade = r.photoKind(), grade
	}
	op, cached := p.pieces.get(key)
	if cached {
		p.Counters.PieceHits.Add(1)
	} else {
		op = compress(pix, piece.rect.Size(), key)
		p.pieces.put(key, op)
		p.Counters.PieceMisses.Add(1)
	}
	op.Rect = piece.rect
	return op
}

func (r *Request) photoKind() picture.Kind {
	if r.Budget > 0 && r.Profile.Photo != 0 {
		return r.Profile.Photo
	}
	return picture.JPEG
}

func compress(pix []uint32, size image.Point, key pieceKey) picture.Op {
	if encode, shrink := picture.LossyEncoders[key.kind], int(key.grade.shrink); encode != nil {
		return picture.Op{Kind: key.kind, Data: encode(scale.Divide(pix, size, shrink), scale.Divided(size, shrink), int(key.grade.quality))}
	}
	switch key.kind {
	case picture.ZRLE:
		return picture.Op{Kind: key.kind, Data: zrle.Encode(pix, size, key.format)}
	case picture.Hextile:
		return picture.Op{Kind: key.kind, Data: hextile.Encode(pix, size, key.format)}
	}
	piece := lossless.Encode(pix, size.X, size.X, size.Y)
	switch {
	case len(piece.Palette) == 1:
		return picture.Op{Kind: picture.Fill, Palette: piece.Palette}
	case len(piece.Palette) > 1:
		return picture.Op{Kind: picture.Indexed, Palette: piece.Palette, Data: piece.Data}
	case key.format != rfb.PixelFormat{}:
		return picture.Op{Kind: picture.Direct, Data: lossless.Deflate(key.format.AppendTightPixels(nil, pix))}
	default:
		return picture.Op{Kind: picture.Direct, Data: piece.Data}
	}
}
