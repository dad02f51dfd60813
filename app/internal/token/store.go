package token

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/screenrelay/screenrelay/internal/atomicfile"
)

const lockPatience, lockRetry = 10 * time.Second, 5 * time.Millisecond

// A kind says what an entry stands for, and ends the name of its file.
type kind string

const (
	listedToken    kind = ".token" // which is good only while the file exists
	listedPassword kind = ".vnc"   // likewise
	voidedToken    kind = ".void"  // one that was never listed here, and is good unless the file exists
	draft          kind = ".tmp"   // of a write that was cut short
)

// An entry holds no secret: tokens and passwords take the key to make.
type entry struct {
	ID      string        `json:"id"`
	Role    Role          `json:"role,omitempty"`
	Screen  string        `json:"screen,omitempty"`
	Name    string        `json:"name,omitempty"`
	Created time.Time     `json:"created_at,omitzero"`
	Expires time.Time     `json:"expires_at"`
	TTL     time.Duration `json:"ttl_ns,omitempty"` // as first asked for
	KeyID   string        `json:"key_id,omitempty"` // or a rotation would give it a new password, which nobody knows but anyone could guess

	kind kind
	path string // from which it was read
}

// A store is a folder with a file for each entry, which the relay and the commands share. So a check is one stat that
// takes no lock, and a listed token can be voided on a full disk.
type store struct {
	path string
	turn chan struct{} // queues this process's writers, which would otherwise race for the lock
}

func newStore(path string) store { return store{path, make(chan struct{}, 1)} }

// file hashes the ID, so that none can name another path.
func (s store) file(id string, k kind) string {
	sum := sha256.Sum256([]byte(id))
	return filepath.Join(s.path, fmt.Sprintf("%x%s", sum[:16], k))
}

func (s store) has(id string, k kind) (bool, error) {
	_, err := os.Stat(s.file(id, k))
	return err == nil, unlessMissing(err)
}

// files returns the paths of those kinds.
func (s store) files(kinds ...kind) (paths []string, err error) {
	all, err := os.ReadDir(s.path)
	for _, file := range all {
		if slices.Contains(kinds, kind(filepath.Ext(file.Name()))) {
			paths = append(paths, filepath.Join(s.path, file.Name()))
		}
	}
	return paths, unlessMissing(err)
}

func (s store) all(kinds ...kind) ([]entry, error) {
	paths, err := s.files(kinds...)
	if err != nil {
		return nil, err
	}
	return readEntries(paths...)
}

// readEntries skips the files that do not exist.
func readEntries(paths ...string) (entries []entry, err error) {
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		e := entry{kind: kind(filepath.Ext(path)), path: path}
		if err := json.Unmarshal(content, &e); err != nil {
			return nil, fmt.Errorf("%s is damaged; restore or delete it: %w", path, err)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// change runs work, which may write, in turn with all other writers.
func (s store) change(ctx context.Context, work func() error) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	lock := flock.New(s.path, flock.SetFlag(os.O_RDONLY)) // the folder itself, since a new file would need room
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return fmt.Errorf("cannot lock %s: %w", s.path, err)
	}
	defer lock.Close()
	return work()
}

// create makes the folder if there is none.
func (s store) create() error {
	err := os.Mkdir(s.path, 0o700)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return asFull(err)
	}
	return errors.Join(leaveToOwner(s.path), atomicfile.SyncDir(filepath.Dir(s.path)))
}

func (s store) put(e entry) error {
	path := s.file(e.ID, e.kind)
	if err := atomicfile.ReplaceJSON(path, e); err != nil {
		return asFull(err)
	}
	return leaveToOwner(path)
}

// remove returns once it would survive a power cut.
func (s store) remove(entries ...entry) error {
	for _, e := range entries {
		if err := unlessMissing(os.Remove(e.path)); err != nil {
			return err
		}
	}
	return atomicfile.SyncDir(s.path)
}

// sweep removes the entries that it is told to, and all drafts.
func (s store) sweep(unwanted func(entry) bool) error {
	drafts, err := s.files(draft)
	for _, path := range drafts {
		err = errors.Join(err, os.Remove(path))
	}
	entries, readErr := s.all(listedToken, listedPassword, voidedToken)
	return errors.Join(err, readErr, s.remove(slices.DeleteFunc(entries, func(e entry) bool { return !unwanted(e) })...))
}

// leaveToOwner gives what root has made to the owner of its folder, or a command under sudo would lock the relay out.
func leaveToOwner(path string) error {
	folder, err := os.Stat(filepath.Dir(path))
	if err != nil || os.Geteuid() != 0 {
		return err
	}
	if owner := folder.Sys().(*syscall.Stat_t).Uid; owner != 0 {
		return os.Lchown(path, int(owner), -1)
	}
	return nil
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func asFull(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return ErrDiskFull
	}
	return err
}
