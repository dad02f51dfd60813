package recording

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/screenrelay/screenrelay/app/internal/disk"
)

// A Folder is where an archive keeps its files. Any other in it is neither counted, served nor deleted.
type Folder string

// List returns the archive's files, oldest first.
func (f Folder) List() (files []fs.FileInfo, err error) {
	entries, err := os.ReadDir(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && isSegment(entry.Name()) {
			files = append(files, info)
		}
	}
	return files, err
}

// Open returns one of them, which may still be growing.
func (f Folder) Open(name string) (*os.File, error) {
	if !isSegment(name) {
		return nil, fs.ErrNotExist
	}
	return os.Open(filepath.Join(string(f), name))
}

func isSegment(name string) bool {
	_, err := time.Parse(segmentName, name)
	return err == nil
}

// StartOf returns when one of the archive's files begins, which its name tells.
func StartOf(name string) time.Time {
	start, _ := time.Parse(segmentName, name)
	return start
}

// CheckRoom fails unless the disk of dir can take size bytes and still have its reserve.
func CheckRoom(dir string, size int64) error {
	free, err := disk.RoomAt(dir)
	if err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	if free.Bytes < disk.Reserve+size {
		return fmt.Errorf("the disk of %s is full: %s is free, and recordings leave %s", dir, humanize.IBytes(uint64(free.Bytes)), humanize.IBytes(disk.Reserve))
	}
	return nil
}
