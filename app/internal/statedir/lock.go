package statedir

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/gofrs/flock"
)

// ErrTaken is why Lock fails while a relay runs.
var ErrTaken = errors.New("another relay is serving from the state directory")

// Lock claims the directory for one relay, until the result is closed or the
// process ends.
func (d Dir) Lock() (*Claim, error) {
	lock := flock.New(d.join("relay.lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the state directory: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("%w %s; stop it, or give this one its own --state-dir", ErrTaken, d)
	}
	return &Claim{lock}, nil
}

// A Claim is one relay's hold on a state directory.
type Claim struct{ lock *flock.Flock }

// Close gives the directory up.
func (c *Claim) Close() error { return c.lock.Close() }

// Check returns an error, which names no path, unless the directory is still the one that was claimed.
func (c *Claim) Check() error {
	held, heldErr := c.lock.Stat()
	named, err := os.Stat(c.lock.Path())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("the state directory was deleted, moved or emptied; restart the relay")
	case err != nil || heldErr != nil:
		return fmt.Errorf("the state directory cannot be read: %w", errors.Unwrap(cmp.Or(err, heldErr)))
	case !os.SameFile(held, named):
		return errors.New("the state directory was deleted and made anew, and another relay may be serving from it; stop or restart this one")
	}
	return nil
}
