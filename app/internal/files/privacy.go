package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/internal/atomicfile"
	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay"
)

const (
	ownerFile  = "files.owner"
	clearRetry = 6 * time.Second // as for a sandbox that has failed
)

// ErrNotErased keeps everyone from the folder, and the bot from the screen, while someone's private files remain.
var ErrNotErased = errors.New("the files of a private takeover that has ended could not be erased")

// A takeover names one, from its start to its end. It is empty for the bot's control.
type takeover string

func takeoverOf(lease relay.Lease) takeover {
	if !lease.Human {
		return ""
	}
	return takeover(fmt.Sprint(lease.ViewerHash, "@", lease.Since.UnixMilli()))
}

// privacy knows whose private files the folder may hold. It notes that on this machine before the first one arrives,
// so that they are erased after a crash too, and no sandbox is asked without need.
type privacy struct {
	note   string
	adding sync.RWMutex // read-locked while a private file arrives, so that none lands after the erasing

	mu    sync.Mutex
	owner takeover
}

func (p *privacy) load(dir string) {
	p.note = filepath.Join(dir, ownerFile)
	if owner, err := os.ReadFile(p.note); !errors.Is(err, fs.ErrNotExist) {
		p.owner = cmp.Or(takeover(owner), "unknown")
	}
}

// begin notes that a takeover is adding a private file, provided that it lasts.
func (p *privacy) begin(owner takeover, lasts func() error) (done func(), err error) {
	p.adding.RLock()
	p.mu.Lock()
	defer p.mu.Unlock()
	if err = lasts(); err == nil && p.owner != owner {
		if err = atomicfile.Replace(atomicfile.File{Path: p.note, Data: []byte(owner)}); err == nil {
			p.owner = owner
		}
	}
	if err != nil {
		p.adding.RUnlock()
		return nil, err
	}
	return p.adding.RUnlock, nil
}

// overdue reports whether the files' takeover has ended.
func (p *privacy) overdue(lease func() relay.Lease) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.owner != "" && p.owner != takeoverOf(lease())
}

func (p *privacy) forget() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := os.RemoveAll(p.note); err != nil {
		return err
	}
	p.owner = ""
	return nil
}

// Clear returns once the folder has no private file of a takeover that has ended. It is cheap when it has none.
func (s *Store) Clear(ctx context.Context) error {
	p := &s.privacy
	if !p.overdue(s.Screen.Lease) {
		return nil
	}
	p.adding.Lock()
	defer p.adding.Unlock()
	if !p.overdue(s.Screen.Lease) {
		return nil
	}
	_, err := s.Folder(ctx, folder.Request{Op: folder.ErasePrivate}, nil)
	if err == nil {
		err = p.forget()
	}
	if err != nil {
		return fmt.Errorf("%w: %s", ErrNotErased, err.Error())
	}
	return nil
}

// Run erases private files as each takeover ends, whichever process ends it, until ctx ends.
func (s *Store) Run(ctx context.Context) {
	for failing := false; ctx.Err() == nil; {
		changed := s.Screen.Changed()
		err := s.Clear(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.Log.Warn("the bot is locked out", "err", err)
		}
		if failing = err != nil; failing {
			_ = wait.For(ctx, clearRetry) // the loop sees its end
			continue
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}
