package playback

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/internal/wait"
)

const (
	// maxEffort is how much decoding may lie between two snapshots. It is estimated, so that a busy machine makes no more of them.
	maxEffort                  = 100 * time.Millisecond
	perStep, perByte, perPixel = 10 * time.Microsecond, 25 * time.Nanosecond, 2 * time.Nanosecond

	maxRest = time.Second

	// A file's snapshots may take minSnapshots and a share of its size. A tangled one has no shortcuts, and so needs more.
	minSnapshots, snapshotShare, tangledShare = 1 << 20, 32, 2
)

// A survey is what only decoding tells of a file that is not packed.
type survey struct {
	Until     int64 // the offset up to which it has been made
	Snapshots []snapshot
	Notices   spans
	Lost      spans // to damage
}

// A snapshot is a key picture that the index holds for a file that has none.
type snapshot struct {
	Mark     mark
	Place    extent // in the tape's file of snapshots
	Checksum uint32
}

type extent struct{ Offset, Length int64 }

func (s survey) bytes() int64 {
	if len(s.Snapshots) == 0 {
		return 0
	}
	last := s.Snapshots[len(s.Snapshots)-1].Place
	return last.Offset + last.Length
}

// A surveyor continues a survey from its last snapshot.
type surveyor struct {
	survey
	tape    *tape
	outline *outline
	reel    *reel
	effort  time.Duration // since the last snapshot
	wokeAt  time.Time
}

func (t *tape) survey(ctx context.Context, file io.ReaderAt, o *outline) (err error) {
	from, picture := t.snapshotBefore(o, never)
	s := surveyor{tape: t, outline: o, wokeAt: time.Now()}
	if picture != nil {
		s.Snapshots, s.Notices = slices.Clone(o.Survey.Snapshots), o.Survey.Notices.within(span{0, from.At})
	}
	if s.reel, err = resumeReel(file, o, picture, from); err != nil {
		return err
	}
	s.noteNotice(from.At)
	for b, ok := s.reel.upcoming(); ok; b, ok = s.reel.upcoming() {
		if s.play(b); s.effort >= maxEffort && !s.reel.broken && s.reel.player.AtBlockEnd() {
			if err := s.pause(ctx); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	if err := s.reel.blocks.err; err != nil {
		return err
	}
	s.Until = o.End.Offset
	t.publish(o, s.survey)
	return nil
}

func (s *surveyor) play(b block) {
	changed := s.reel.step()
	if s.reel.broken {
		s.Lost = spans{{b.at, never}}
	} else if !changed.Empty() {
		s.reel.since = b.at
		s.noteNotice(b.at)
	}
	s.effort += perStep + perByte*time.Duration(len(b.data)) + perPixel*time.Duration(changed.Dx()*changed.Dy())
}

func (s *surveyor) noteNotice(at instant) { s.Notices = s.Notices.switched(at, s.reel.showsNotice()) }

// pause takes a snapshot if there is room for one, and rests for twice the time worked.
func (s *surveyor) pause(ctx context.Context) error {
	s.effort = 0
	in, share := s.reel.blocks, int64(snapshotShare)
	if s.outline.Tangled {
		share = tangledShare
	}
	if s.bytes() < minSnapshots+in.offset/share {
		taken, err := s.tape.library.index.storeSnapshot(s.tape.name, s.reel.player.Snapshot(), s.bytes())
		if err != nil {
			return err
		}
		taken.Mark = mark{Offset: in.offset, At: in.at, Since: s.reel.since, Size: s.reel.player.Picture().Size}
		s.Snapshots = append(s.Snapshots, taken)
		s.tape.publish(s.outline, s.survey)
	}
	defer func() { s.wokeAt = time.Now() }()
	if s.outline.Tangled {
		return nil // seeking in it is slow until this is done
	}
	return wait.For(ctx, min(2*time.Since(s.wokeAt), maxRest))
}
