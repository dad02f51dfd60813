// Package disk tells how much room a file system has.
package disk

import (
	"math"
	"os"

	"golang.org/x/sys/unix"
)

// Reserve is what uploads and recordings leave free: on a full disk the lease cannot be stored, so nobody can take over.
const Reserve = 64 << 20

// Room is what a disk has free. One that sets no limit, or cannot be asked, has all there is: then only a write can tell.
type Room struct{ Bytes, Files int64 }

// RoomAt returns the room on the disk of a path. It can be used despite an error.
func RoomAt(path string) (Room, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(path, &stat)
	return roomIn(stat), err
}

// RoomFor returns the room on the disk of an open file, which need have no name.
func RoomFor(file *os.File) Room {
	var stat unix.Statfs_t
	_ = unix.Fstatfs(int(file.Fd()), &stat) // or stat stays empty
	return roomIn(stat)
}

func roomIn(stat unix.Statfs_t) Room {
	free := Room{math.MaxInt64, math.MaxInt64}
	if stat.Blocks > 0 {
		free.Bytes = int64(min(stat.Bavail*uint64(stat.Bsize), math.MaxInt64))
	}
	if stat.Files > 0 {
		free.Files = int64(min(stat.Ffree, math.MaxInt64))
	}
	return free
}
