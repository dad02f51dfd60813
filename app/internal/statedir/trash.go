package statedir

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// trash holds directories that are being put together or erased, so that a crash leaves none half made in its place.
func (d Dir) trash() string { return d.join("trash") }

// Assemble makes the directory at path appear with all that fill has put in it. It fails if one is there.
func (d Dir) Assemble(path string, fill func(draft string) error) error {
	draft := filepath.Join(d.trash(), rand.Text())
	if err := errors.Join(os.MkdirAll(draft, 0o700), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	if err := fill(draft); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// Discard erases the directory at path, which disappears at once and whole. After an error, it may be called again.
func (d Dir) Discard(path string) error {
	// Named after its origin, so that another try finds it.
	spot := filepath.Join(d.trash(), filepath.Base(filepath.Dir(path))+"."+filepath.Base(path))
	if err := errors.Join(os.MkdirAll(d.trash(), 0o700), remove(spot)); err != nil {
		return err
	}
	if err := os.Rename(path, spot); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return remove(spot)
}

// EmptyTrash erases what a crash has left. Only the relay that has the lock may call it, before it assembles anything.
// The folder itself stays, since a full disk would have no room to make it for a deletion.
func (d Dir) EmptyTrash() error {
	left, err := os.ReadDir(d.trash())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range left {
		err = errors.Join(err, remove(filepath.Join(d.trash(), entry.Name())))
	}
	return err
}

// remove also erases folders that their owner has made read-only, as Go's module cache is.
func remove(path string) error {
	if err := os.RemoveAll(path); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, _ error) error { // which follows no link
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // a failure shows in the removal
		}
		return nil
	})
	return os.RemoveAll(path)
}
