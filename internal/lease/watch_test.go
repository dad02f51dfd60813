package lease

import (
	"context"
	"encoding/binary"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestWatchSeesEachKindOfChangeWithoutARecheck(t *testing.T) {
	const human, bot = `{"holder": "human", "viewer_id": "v"}`, `{"holder": "agent"}`
	dir := filepath.Join(t.TempDir(), "late")
	file, store, seen := filepath.Join(dir, leaseFile), NewStore(dir), make(chan bool)
	ctx, stop := context.WithCancel(t.Context())
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer stop()
	watcher.Go(func() {
		watch(ctx, dir, time.Hour, func() {
			select {
			case seen <- store.Read().Human:
			case <-ctx.Done():
			}
		})
	})
	<-seen
	for _, step := range []struct {
		name   string
		change func()
		human  bool
	}{
		{"the directory is made", func() { must(t, os.Mkdir(dir, 0o700)); put(t, dir, leaseFile, human) }, true},
		{"the file is rewritten", func() { put(t, dir, leaseFile, bot) }, false},
		{"the file is replaced", func() { put(t, dir, "new", human); must(t, os.Rename(filepath.Join(dir, "new"), file)) }, true},
		{"the file is deleted", func() { must(t, os.Remove(file)) }, false},
		{"the file is written", func() { put(t, dir, leaseFile, human) }, true},
		{"the file is rewritten and kept open", func() {
			open, err := os.Create(file)
			must(t, err)
			t.Cleanup(func() { open.Close() })
			_, err = open.WriteString(bot)
			must(t, err)
		}, false},
		{"the file is written again", func() { put(t, dir, leaseFile, human) }, true},
		{"the directory is moved", func() { must(t, os.Rename(dir, dir+".old")) }, false},
	} {
		for busy := true; busy; { // a reading that the last step still owes could see this one too
			select {
			case <-seen:
			case <-time.After(pollEvery / 2):
				busy = false
			}
		}
		step.change()
		for human, patience := !step.human, time.After(10*time.Second); human != step.human; {
			select {
			case human = <-seen:
			case <-patience:
				t.Fatalf("not seen: %s", step.name)
			}
		}
	}
}

func TestOtherFilesDoNotConcernTheLease(t *testing.T) {
	event := func(name string) []byte {
		padded := append([]byte(name), make([]byte, 32-len(name))...)
		head, _ := binary.Append(nil, binary.NativeEndian, unix.InotifyEvent{Mask: unix.IN_CLOSE_WRITE, Len: 32})
		return append(head, padded...)
	}
	others := append(event(markFile), event(leaseFile+".new")...)
	if toLease(others) != 0 || toLease(append(others, event(leaseFile)...)) != unix.IN_CLOSE_WRITE {
		t.Error("events are not told apart by their file")
	}
}
