package wire

import (
	"encoding/binary"
	"image"
	"slices"

	"github.com/screenrelay/screenrelay/internal/picture"
)

func appendRuns(out []byte, op byte, runs []picture.Run) []byte {
	if len(runs) == 0 {
		return out
	}
	out = binary.BigEndian.AppendUint16(append(out, op), uint16(len(runs)))
	for _, run := range runs {
		out = append(out, byte(run.Rect.Min.X/picture.TileSide), byte(run.Rect.Min.Y/picture.TileSide), byte(run.Tiles))
		out = binary.BigEndian.AppendUint16(out, uint16(run.Slot))
	}
	return out
}

// cacheConflict reports whether a's use of the tile cache touches slots or pixels that b uses.
func cacheConflict(a, b picture.Update) bool {
	for _, run := range a.Keep {
		if sharesSlots(run, b.Keep) || sharesSlots(run, b.Recall) || touches(b, run.Rect, false) {
			return true
		}
	}
	return slices.ContainsFunc(a.Recall, func(run picture.Run) bool { return touches(b, run.Rect, true) })
}

func sharesSlots(a picture.Run, others []picture.Run) bool {
	return slices.ContainsFunc(others, func(b picture.Run) bool { return a.Slot < b.Slot+b.Tiles && b.Slot < a.Slot+a.Tiles })
}

// touches reports whether an update writes to area or, if asked, copies from it.
func touches(u picture.Update, area image.Rectangle, orReads bool) bool {
	for _, op := range u.Ops() {
		if op.Rect.Overlaps(area) || orReads && source(&op).Overlaps(area) {
			return true
		}
	}
	return slices.ContainsFunc(u.Recall, func(run picture.Run) bool { return run.Rect.Overlaps(area) })
}
