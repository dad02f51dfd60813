package folder

import (
	"crypto/rand"
	"errors"
	"slices"

	"github.com/screenrelay/screenrelay/client"
)

func (f folder) isPrivate(e entry) bool {
	marks, _ := f.private.entries() // if they cannot be read, nothing is replaced
	return slices.ContainsFunc(marks, e.same)
}

func (f folder) mark(name string, private bool) (client.File, error) {
	if err := f.lock(); err != nil {
		return client.File{}, err
	}
	found, err := f.files.find(name)
	switch {
	case err != nil:
	case private:
		err = f.files.link(name, f.private, rand.Text())
	default:
		err = f.unmark(found)
	}
	return found.describe(private), err
}

func (f folder) unmark(e entry) error { return f.private.removeEach(e.same) }

// erasePrivate removes the marks last, so that a crash leaves no private file without one.
func (f folder) erasePrivate() error {
	if err := f.lock(); err != nil {
		return err
	}
	marks, err := f.private.entries()
	if err != nil {
		return err
	}
	marked := func(e entry) bool { return slices.ContainsFunc(marks, e.same) }
	if err := errors.Join(f.files.removeEach(marked), f.incoming.removeEach(marked)); err != nil {
		return err
	}
	return f.private.removeEach(marked)
}

func (d directory) removeEach(chosen func(entry) bool) error {
	entries, err := d.entries()
	for _, e := range entries {
		if chosen(e) {
			err = errors.Join(err, d.remove(e.name))
		}
	}
	return errors.Join(err, d.Sync())
}
