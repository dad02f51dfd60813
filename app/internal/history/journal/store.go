package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/screenrelay/screenrelay/app/internal/disk"
	"github.com/screenrelay/screenrelay/app/internal/history/logfile"
)

const (
	// A file is read whole, and erased whole. So it ends at these, or at a share of the journal's bounds.
	maxSegment   = 1 << 20
	longestSpan  = 24 * time.Hour
	segmentShare = 10
	// diskReserve is left free for the lease, without which nobody can take over, and for the audit log. It is far less
	// than recordings and uploads leave, so the journal goes on when they have stopped.
	diskReserve = 256 << 10
)

// A store is a journal's files: the one that grows, and a folder of finished ones. It is not safe for concurrent use.
type store struct {
	dir   string        // the screen's
	age   time.Duration // 0 for any
	limit int64         // 0 for any

	surveyed bool      // the rest is as the disk has it
	finished []segment // oldest first
	growing  segment
	last     uint64 // of the newest event that was ever stored
}

func (s *store) growingPath() string      { return filepath.Join(s.dir, "journal.jsonl") }
func (s *store) folder() string           { return filepath.Join(s.dir, "journal") }
func (s *store) pathOf(of segment) string { return filepath.Join(s.folder(), of.name()) }

// span is how long one file may grow, or 0 for any time.
func (s *store) span() time.Duration { return min(s.age/segmentShare, longestSpan) }

// horizon is the time before which events are forgotten.
func (s *store) horizon() time.Time {
	if s.age == 0 {
		return time.Time{}
	}
	return time.Now().Add(-s.age)
}

// survey reads what the disk has, unless that is known.
func (s *store) survey() error {
	if s.surveyed {
		return nil
	}
	files, listErr := os.ReadDir(s.folder())
	content, readErr := os.ReadFile(s.growingPath())
	if err := errors.Join(unlessMissing(listErr), unlessMissing(readErr)); err != nil {
		return err
	}
	s.surveyed, s.finished, s.growing = true, nil, segment{bytes: int64(len(content))}
	for _, file := range files {
		found, ours := segmentNamed(file.Name())
		if info, err := file.Info(); ours && err == nil {
			found.bytes = info.Size()
			s.finished, s.last = append(s.finished, found), max(s.last, found.last)
		}
	}
	for e := range entriesIn(content) {
		s.growing.include(e.Mark)
	}
	s.last = max(s.last, s.growing.last)
	return nil
}

// append writes the entries that are not stored yet. After an error, last tells how far it came.
func (s *store) append(entries []entry) error {
	if err := s.survey(); err != nil {
		return err
	}
	full := min(maxSegment, cmp.Or(s.limit, math.MaxInt64)/segmentShare)
	for entries = entries[countUpTo(entries, s.last):]; len(entries) > 0; {
		room, err := s.room(len(entries[0].line))
		if err == nil && s.growing.bytes >= full {
			err = s.finish()
		}
		if err != nil {
			return err
		}
		var lines []byte
		grown := s.growing
		for ; len(entries) > 0 && grown.bytes < full && int64(len(lines)+len(entries[0].line)) <= room; entries = entries[1:] {
			lines = append(lines, entries[0].line...)
			grown.include(entries[0].Mark)
			grown.bytes += int64(len(entries[0].line))
		}
		_ = s.erase(grown.bytes) // prune reports a file that stays, which is no reason to lose an event
		if err := logfile.AppendLines(s.growingPath(), lines); err != nil {
			s.surveyed = false
			_ = s.survey() // or the next call does
			return err
		}
		s.growing, s.last = grown, grown.last
	}
	return nil
}

// room returns how many bytes may be written, or an error if that is less than needed.
func (s *store) room(needed int) (int64, error) {
	free, _ := disk.RoomAt(s.dir) // if it does not say, the write will
	if free.Bytes < diskReserve+int64(needed) {
		return 0, fmt.Errorf("the disk of %s is full: %s is free, and the journal leaves %s", s.dir, humanize.IBytes(uint64(free.Bytes)), humanize.IBytes(diskReserve))
	}
	return free.Bytes - diskReserve, nil
}

// finish moves the growing file to the folder.
func (s *store) finish() error {
	if err := os.Mkdir(s.folder(), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := unlessMissing(os.Rename(s.growingPath(), s.pathOf(s.growing))); err != nil {
		return err
	}
	s.finished, s.growing = append(s.finished, s.growing), segment{}
	return nil
}

// prune erases what is out of bounds, whether or not events come.
func (s *store) prune() error {
	err := s.survey()
	if err != nil {
		return err
	}
	if s.age > 0 && s.growing.first > 0 && time.Since(time.UnixMilli(s.growing.earliest)) > s.span() {
		err = s.finish() // erasing may make the room that this lacks
	}
	return errors.Join(err, s.erase(s.growing.bytes))
}

// erase removes the finished files whose events are all too old, and the oldest until a growing one of that size fits.
func (s *store) erase(growing int64) (err error) {
	total, horizon := growing, s.horizon()
	for _, file := range s.finished {
		total += file.bytes
	}
	s.finished = slices.DeleteFunc(s.finished, func(file segment) bool {
		if !time.UnixMilli(file.latest).Before(horizon) && (s.limit == 0 || total <= s.limit) {
			return false
		}
		total -= file.bytes // even if it stays, or newer ones would go in its place
		failure := unlessMissing(os.Remove(s.pathOf(file)))
		err = cmp.Or(err, failure)
		return failure == nil
	})
	return err
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
