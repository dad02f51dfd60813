package folder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// A directory is open, so that it stays the same one whatever becomes of its path.
type directory struct{ *os.File }

func openDirectory(path string) (directory, error) {
	_ = os.MkdirAll(path, 0o700) // a failure shows in the opening
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) {
		err = fmt.Errorf("%s is a link or a file, and must be a directory; move it away", path)
	}
	return directory{file}, err
}

func (d directory) fd() int { return int(d.Fd()) }

// An entry is a regular file in a directory.
type entry struct {
	name     string
	inode    uint64
	size     int64
	modified time.Time
}

func entryOf(name string, stat unix.Stat_t) (entry, error) {
	if stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return entry{}, refuse(CodeNoFile, "%q is a link, a directory or a device, and only plain files can be used", name)
	}
	return entry{name, stat.Ino, stat.Size, time.Unix(stat.Mtim.Unix())}, nil
}

func (d directory) find(name string) (entry, error) {
	var stat unix.Stat_t
	switch err := unix.Fstatat(d.fd(), name, &stat, unix.AT_SYMLINK_NOFOLLOW); {
	case errors.Is(err, fs.ErrNotExist):
		return entry{}, refuse(CodeNoFile, "the screen's folder has no file %q; list its files for their names", name)
	case err != nil:
		return entry{}, err
	}
	return entryOf(name, stat)
}

func (d directory) entries() (all []entry, err error) {
	if _, err := d.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	names, err := d.Readdirnames(0)
	for _, name := range names {
		if found, err := d.find(name); err == nil {
			all = append(all, found)
		}
	}
	return all, err
}

// open never blocks, as it would if the name had just become a pipe's.
func (d directory) open(name string, flags int) (*os.File, entry, error) {
	fd, err := unix.Openat(d.fd(), name, flags|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return nil, entry{}, err
	}
	var stat unix.Stat_t
	var opened entry
	if err = unix.Fstat(fd, &stat); err == nil {
		opened, err = entryOf(name, stat)
	}
	if err != nil {
		return nil, entry{}, errors.Join(err, unix.Close(fd))
	}
	return os.NewFile(uintptr(fd), name), opened, nil
}

// remove succeeds if the name has gone already.
func (d directory) remove(name string) error {
	if err := unix.Unlinkat(d.fd(), name, 0); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// link gives a file a further name, and fails with fs.ErrExist if that is taken.
func (d directory) link(name string, to directory, as string) error {
	return unix.Linkat(d.fd(), name, to.fd(), as, 0)
}
