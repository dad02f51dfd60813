package video_test

import (
	"errors"
	"os"
	"testing"

	"github.com/screenrelay/screenrelay/app/internal/history/video"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestADraftLeavesRoomForTheRecorder(t *testing.T) {
	disk := rig.NewDisk(t, 257<<20)
	draft, err := video.NewDraft(disk.Path)
	rig.Check(t, err)
	defer draft.Close()
	part := make([]byte, 600<<10)
	_, err = draft.WriteAt(part, 0)
	rig.Check(t, err)
	if _, err := draft.WriteAt(part, int64(len(part))); !errors.Is(err, video.ErrDiskFull) {
		t.Errorf("writing into the reserve: %v", err)
	}
	if left, _ := os.ReadDir(disk.Path); len(left) > 0 {
		t.Errorf("a crash would leave %v", left)
	}
}
