package lease

import (
	"bytes"
	"context"
	"encoding/binary"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/internal/wait"
)

const (
	// pollEvery is how soon a change is seen where the kernel does not tell of it.
	pollEvery = 40 * time.Millisecond
	// recheckEvery covers what inotify leaves out, such as a directory further up that is replaced.
	recheckEvery = 250 * time.Millisecond
	watched      = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_MOVE | unix.IN_DELETE | unix.IN_ATTRIB | unix.IN_DELETE_SELF | unix.IN_MOVE_SELF
)

// localFileSystems are written only through this kernel, so inotify hears of every change.
var localFileSystems = []uint32{unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC}

// Poll calls reread whenever the lease may have changed, until ctx ends.
func Poll(ctx context.Context, reread func()) {
	for range wait.Every(ctx, pollEvery) {
		reread()
	}
}

// Watch is Poll for a relay that should sleep while nothing happens: polling was a third of its CPU with one viewer.
// It still polls a directory that does not exist yet, or that another machine may write.
func Watch(ctx context.Context, dir string, reread func()) { watch(ctx, dir, recheckEvery, reread) }

func watch(ctx context.Context, dir string, recheck time.Duration, reread func()) {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		Poll(ctx, reread) // a user may have only so many
		return
	}
	events := os.NewFile(uintptr(fd), "inotify")
	defer events.Close()
	defer context.AfterFunc(ctx, func() { _ = events.SetReadDeadline(time.Now()) })()
	for buffer := make([]byte, 1024); ; {
		period := pollEvery
		if _, err := unix.InotifyAddWatch(fd, dir, watched); err == nil && isLocal(dir) {
			period = recheck
		}
		reread()
		_ = events.SetReadDeadline(time.Now().Add(wait.UntilTick(period))) // fails only once it is closed
		if ctx.Err() != nil {
			return
		}
		for writing := false; ; {
			n, err := events.Read(buffer)
			happened := toLease(buffer[:n])
			if err != nil || happened&^unix.IN_MODIFY != 0 {
				break
			}
			// In the middle of a write the file would seem torn, but its writer may never close it.
			if happened != 0 && !writing {
				writing, _ = true, events.SetReadDeadline(time.Now().Add(pollEvery/2))
			}
		}
	}
}

func isLocal(dir string) bool {
	var system unix.Statfs_t
	return unix.Statfs(dir, &system) == nil && slices.Contains(localFileSystems, uint32(system.Type))
}

// toLease returns the kinds of event that are about the lease or its directory. A reading may write other files there.
func toLease(events []byte) (happened uint32) {
	for len(events) > 0 {
		end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[unix.SizeofInotifyEvent-4:]))
		if name := bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00"); len(name) == 0 || string(name) == leaseFile {
			happened |= binary.NativeEndian.Uint32(events[4:])
		}
		events = events[end:]
	}
	return happened
}
