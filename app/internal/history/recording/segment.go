package recording

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	segmentName = "20060102T150405.000Z.fbs"
	// A segment ends at an hour or at this share of the limit, so that making room loses little at a time.
	segmentTime    = time.Hour
	segmentShare   = 8
	longestSilence = 5 * heartbeat
)

var errSegmentDone = errors.New("it is time for the next file")

// A segment is one file of an archive. It is made at the first Write.
type segment struct {
	archive *Archive
	older   []fs.FileInfo // the archive's other files, oldest first
	file    *os.File
	began   time.Time
	wroteAt time.Time // by the wall clock
	bytes   int64
	largest int64 // block; not counted, or the first picture alone could end every segment
}

func (s *segment) Write(block []byte) (int, error) {
	size := int64(len(block))
	if s.file == nil {
		s.began = time.Now() // before any slow step, since the file's name dates its pictures
		if err := s.survey(); err != nil {
			return 0, err
		}
	} else if s.interrupted() || time.Since(s.began) > segmentTime || s.bytes-s.largest > s.archive.Limit/segmentShare {
		return 0, errSegmentDone
	}
	if err := s.makeRoom(size); err != nil {
		return 0, err
	}
	if s.file == nil {
		if err := s.create(); err != nil {
			return 0, err
		}
	}
	s.wroteAt = time.Now().Round(0)
	n, err := s.file.Write(block)
	s.bytes, s.largest = s.bytes+int64(n), max(s.largest, size)
	if err == nil {
		s.archive.noteWritten(n)
	}
	return n, err
}

// interrupted reports whether the machine has slept, the relay was held up or the clock was set. A new file then gets its times
// right, and leaves a gap where nothing was seen.
func (s *segment) interrupted() bool {
	silence := time.Since(s.wroteAt)
	return silence < 0 || silence > longestSilence
}

// survey lists the archive's files.
func (s *segment) survey() (err error) {
	if err := os.MkdirAll(s.archive.Dir, 0o700); err != nil {
		return err
	}
	s.older, err = Folder(s.archive.Dir).List()
	var total int64
	for _, file := range s.older {
		total += file.Size()
	}
	s.archive.bytes.Store(total)
	return err
}

func (s *segment) create() (err error) {
	s.file, err = os.OpenFile(filepath.Join(s.archive.Dir, s.began.UTC().Format(segmentName)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	return err
}

func (s *segment) makeRoom(size int64) error {
	a := s.archive
	if s.bytes+size > a.Limit {
		return fmt.Errorf("record_limit, %s, is too small for this screen's pictures", humanize.Bytes(uint64(a.Limit)))
	}
	for ; a.Bytes()+size > a.Limit; s.older = s.older[1:] {
		if err := os.Remove(filepath.Join(a.Dir, s.older[0].Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		a.bytes.Add(-s.older[0].Size())
	}
	return CheckRoom(a.Dir, size)
}

func (s *segment) Close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}
