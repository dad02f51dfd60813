package replay

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/history/montage"
	"github.com/screenrelay/screenrelay/app/internal/history/playback"
)

// absences are in the order of their codes.
var absences = []playback.Absence{"", playback.Gap, playback.Takeover, playback.Stale}

// theEnd follows the last cue, so that the page can tell the end from a lost link.
var theEnd = []byte{0, 0, 0, 0}

// appendCue writes one message of the stream, as docs/protocol.md describes it.
func appendCue(out []byte, shot montage.Shot, exact bool, operations []byte) []byte {
	const fields = 8 + 4 + 3*8 + 2
	out = binary.BigEndian.AppendUint32(out, uint32(fields+len(operations)))
	out = binary.BigEndian.AppendUint64(out, uint64(shot.Start.Milliseconds()))
	out = binary.BigEndian.AppendUint32(out, uint32(shot.Length.Milliseconds()))
	for _, t := range []time.Time{shot.At, shot.Since, shot.Next} {
		// Rounding up keeps the time within the picture that it begins.
		out = binary.BigEndian.AppendUint64(out, uint64(max(0, t.Add(time.Millisecond-1).UnixMilli())))
	}
	out = append(out, byte(slices.Index(absences, shot.Absent)), 0)
	if exact {
		out[len(out)-1] = 1
	}
	return append(out, operations...)
}
