package service

import (
	"errors"
	"syscall"

	"github.com/screenrelay/screenrelay/app/internal/admission"
	"github.com/screenrelay/screenrelay/app/internal/desktop/host"
	"github.com/screenrelay/screenrelay/app/internal/desktop/memory"
)

// About what a desktop and its browser take once they have started, which the machine's free memory does not show until then.
const desktopMemory, browserMemory = 100 << 20, 300 << 20

// A new screen needs room for its browser's profile, beside the 64 MiB that uploads and recordings leave for takeovers.
const diskBytes, diskFiles = 128 << 20, 2000

func full(format string, args ...any) error {
	return host.Refuse(host.CodeHostFull, format+"; try again once a screen has ended", args...)
}

// reserveLocked finds room for one more screen, or says what is lacking.
func (s *Service) reserveLocked(t *tenant, here bool) error {
	if len(s.tenants) >= s.cfg.MaxScreens {
		return full("there are %d created screens, and max_screens allows %d", len(s.tenants), s.cfg.MaxScreens)
	}
	if s.set.Door.Room(admission.Watcher) <= len(s.tenants) {
		return full("the relay's `ulimit -n` would leave no viewer for another screen")
	}
	// A disk that cannot be asked fails the screen later, with the cause.
	if free, _ := s.diskRoom(string(s.set.Dir)); free.Bytes < diskBytes {
		return full("the state directory's disk has %d MiB free, and a new screen needs %d", free.Bytes>>20, diskBytes>>20)
	} else if free.Files < diskFiles {
		return full("the state directory's disk has room for %d files, and a new screen needs %d", free.Files, diskFiles)
	}
	if !here {
		return nil
	}
	free := memory.Free()
	for _, other := range s.tenants {
		free -= other.reserved
	}
	if needed := int64(t.Settings.MinFreeMemoryMB); needed > 0 && free>>20 < needed {
		return full("only %d MB of memory is free beside the screens that are starting, and min_free_memory_mb asks for %d", max(0, free>>20), needed)
	}
	if t.reserved = desktopMemory; t.Browser {
		t.reserved += browserMemory
	}
	return nil
}

// asFull gives one code to every lack of room, wherever it showed.
func asFull(err error) error {
	if refusal, ok := errors.AsType[*host.Refusal](err); ok && refusal.Code == host.CodeLowMemory {
		return host.Refuse(host.CodeHostFull, "%s", refusal.Message)
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return full("the state directory's disk is full")
	}
	return err
}
