package video

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/app/internal/disk"
)

const (
	maxDraft = 1 << 30
	// diskReserve is well above what the recorder needs to go on.
	diskReserve = 256 << 20
)

// Why a draft takes no more.
var (
	ErrTooLarge = errors.New("the video would be over the limit of 1 GiB; ask for a shorter span or a higher speed")
	ErrDiskFull = errors.New("the relay's disk has no room to make the video, which must leave 256 MiB")
)

// A Draft is a file without a name, so that not even a crash leaves it behind. Its WriteAt keeps within limits.
type Draft struct{ *os.File }

// NewDraft makes one on the disk of a directory.
func NewDraft(dir string) (Draft, error) {
	file, err := os.CreateTemp(dir, "video-*.part")
	if errors.Is(err, unix.ENOSPC) {
		err = ErrDiskFull
	}
	if err != nil {
		return Draft{}, err
	}
	if err := os.Remove(file.Name()); err != nil {
		file.Close()
		return Draft{}, err
	}
	return Draft{file}, nil
}

func (d Draft) WriteAt(p []byte, at int64) (int, error) {
	if at+int64(len(p)) > maxDraft {
		return 0, ErrTooLarge
	}
	if disk.RoomFor(d.File).Bytes < diskReserve+int64(len(p)) {
		return 0, ErrDiskFull
	}
	return d.File.WriteAt(p, at)
}
