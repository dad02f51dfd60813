package disk

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestRoomFollowsTheDisk(t *testing.T) {
	const size = 1 << 20
	small := rig.NewDisk(t, size)
	file, err := os.Create(filepath.Join(small.Path, "file"))
	rig.Check(t, err)
	defer file.Close()
	want := func(bytes int64) {
		t.Helper()
		byPath, err := RoomAt(small.Path)
		if byFile := RoomFor(file); err != nil || byPath.Bytes != bytes || byFile != byPath {
			t.Errorf("the room is %v by path (%v) and %v by file, want %d bytes", byPath, err, byFile, bytes)
		}
	}
	want(size)
	small.Fill()
	want(0)
}

func TestADiskThatCannotBeAskedStopsNoWrite(t *testing.T) {
	free, err := RoomAt(filepath.Join(t.TempDir(), "missing"))
	if !errors.Is(err, fs.ErrNotExist) || free != (Room{math.MaxInt64, math.MaxInt64}) {
		t.Errorf("the room is %v, with the error %v", free, err)
	}
}
