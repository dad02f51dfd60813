package lease

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	"github.com/screenrelay/screenrelay/internal/atomicfile"
)

// maxDisplaced bounds the list of displaced viewers that the file carries.
const maxDisplaced = 32

// Store reads and changes the lease in one directory. It is safe for concurrent use,
// and any number of stores and Hermes processes may share the directory.
type Store struct {
	dir string

	mu      sync.Mutex // held from a write until it is durable, so that Read announces nothing early
	file    reader
	current Lease
	seen    mark // current's; without a fingerprint until the first reading
	unsaved bool // seen is ahead of the mark on disk
}

// NewStore returns the store of dir, which need not exist before the first change.
func NewStore(dir string) *Store {
	return &Store{dir: dir, file: reader{path: filepath.Join(dir, leaseFile)}}
}

// Read returns the lease as the file has it now, except that the epoch rises with every change of the file,
// even one that deletes it, tears it or writes a lower number.
func (s *Store) Read() Lease {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file.read().fingerprint != s.seen.Fingerprint {
		s.reloadLocked()
	}
	s.saveMarkLocked()
	return s.current
}

// Uncleared reports whether a human has held the screen since the last call of MarkCleared, in any process.
func (s *Store) Uncleared() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen.Uncleared
}

// MarkCleared records that nothing a human left is on the screen, unless control has changed since epoch.
func (s *Store) MarkCleared(epoch uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current.Epoch == epoch && s.seen.Uncleared {
		s.seen.Uncleared, s.unsaved = false, true
		s.saveMarkLocked()
	}
}

// reloadLocked gives the file's content its epoch. Writers replace the mark after the lease,
// so reading them in the other order never pairs an old lease with a new mark.
func (s *Store) reloadLocked() {
	saved := readMark(s.dir)
	file := s.file.read()
	next := file.lease()
	next.Epoch = max(next.Epoch, saved.epochOf(file))
	if s.seen.Fingerprint != "" {
		next.Epoch = max(next.Epoch, s.seen.epochOf(file))
	}
	if next.Epoch == s.current.Epoch && file.fingerprint == s.seen.Fingerprint {
		return
	}
	// Stay private: a secret may be on the screen, and Hermes or damage drops the flag.
	if before := s.privacyBefore(saved); next.Human && before == private || next.Damage != "" && before != public {
		next.Private = true
	}
	if next.Human && next.Displaced == nil {
		next.Displaced = displacedBy(next.ViewerID, s.current)
	}
	uncleared := saved.Uncleared || next.ViewerID != ""
	if saved.Epoch < next.Epoch {
		uncleared = uncleared || s.seen.Uncleared
	}
	s.current, s.seen = next, mark{Epoch: next.Epoch, Fingerprint: file.fingerprint, Uncleared: uncleared, Privacy: privacyOf(next)}
	s.unsaved = s.seen != saved && next.Epoch > 0 // an untouched screen needs no files
}

// privacyBefore is that of the newest lease that this store or any other has announced.
func (s *Store) privacyBefore(saved mark) privacy {
	if s.seen.Fingerprint != "" && s.seen.Epoch >= saved.Epoch {
		return s.seen.Privacy
	}
	return saved.Privacy
}

// epochOf returns the lowest epoch that file may have, given that m was announced.
func (m mark) epochOf(file snapshot) uint64 {
	if m.Fingerprint == file.fingerprint {
		return m.Epoch
	}
	return m.Epoch + 1
}

// saveMarkLocked never waits for the lock and never fails a reading: the next one tries again.
func (s *Store) saveMarkLocked() {
	if !s.unsaved {
		return
	}
	lock := s.newLock()
	if locked, _ := lock.TryLock(); !locked {
		return
	}
	defer unlock(lock)
	if readMark(s.dir).Epoch > s.seen.Epoch {
		s.unsaved = false
		return
	}
	s.unsaved = atomicfile.Replace(s.seen.fileIn(s.dir)) != nil
}

// newLock opens the lock file anew each time, so that it also excludes this process's other goroutines.
func (s *Store) newLock() *flock.Flock {
	return flock.New(filepath.Join(s.dir, lockFile), flock.SetPermissions(0o600))
}

func unlock(lock *flock.Flock) {
	_ = lock.Unlock() // flock(2) cannot fail to unlock a descriptor that it locked
}

// displacedBy lists who has lost control to another human once viewerID takes it from before's holder.
func displacedBy(viewerID string, before Lease) []string {
	displaced := slices.Clone(before.Displaced)
	if before.ViewerID != "" {
		displaced = append(displaced, Hash(before.ViewerID))
	}
	taker := Hash(viewerID)
	displaced = slices.DeleteFunc(displaced, func(hash string) bool { return hash == taker })
	return displaced[max(0, len(displaced)-maxDisplaced):]
}
