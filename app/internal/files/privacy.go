package files

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/internal/atomicfile"
	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay"
)

const (
	noteFile   = "files.json"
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

// privacy knows whose private files there may be, and where. It notes that on this machine before the first one arrives,
// so that they are erased after a crash too, and no sandbox is asked without need.
type privacy struct {
	file   string
	place  func() string
	adding sync.RWMutex // read-locked while a private file arrives, so that none lands after the erasing

	mu       sync.Mutex
	note     note
	erasedAt string // the place that has had no private file since it was last cleared
}

// A note keeps a place until that has been cleared, since the settings may move the folder away and back.
type note struct {
	Owner  takeover `json:"owner"`
	Places []string `json:"places"`
}

func (p *privacy) load(dir string, place func() string) {
	p.file, p.place = filepath.Join(dir, noteFile), place
	if text, err := os.ReadFile(p.file); !errors.Is(err, fs.ErrNotExist) && json.Unmarshal(text, &p.note) != nil {
		p.note = note{Places: []string{place()}}
	}
}

// begin notes that a takeover is adding a private file, provided that it lasts.
func (p *privacy) begin(owner takeover, lasts func() error) (done func(), err error) {
	p.adding.RLock()
	if err := p.claim(owner, lasts); err != nil {
		p.adding.RUnlock()
		return nil, err
	}
	return p.adding.RUnlock, nil
}

func (p *privacy) claim(owner takeover, lasts func() error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := lasts(); err != nil {
		return err
	}
	place := p.place()
	next := note{owner, append(p.note.without(place), place)}
	if err := atomicfile.ReplaceJSON(p.file, next); err != nil {
		return folder.AsError(err)
	}
	p.note, p.erasedAt = next, ""
	return nil
}

func (n note) without(place string) []string {
	return slices.DeleteFunc(slices.Clone(n.Places), func(other string) bool { return other == place })
}

// overdue returns the folder's place if that must be cleared, and otherwise "". A place that the note does not name
// is cleared too, as it may be the same one reached in another way.
func (p *privacy) overdue(lease func() relay.Lease) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.note.Places) == 0 || p.note.Owner != "" && p.note.Owner == takeoverOf(lease()) {
		return ""
	}
	if place := p.place(); place != p.erasedAt {
		return place
	}
	return ""
}

// forget needs no disk: a note that stays only has the place cleared again.
func (p *privacy) forget(place string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.note, p.erasedAt = note{Places: p.note.without(place)}, place
	_ = atomicfile.ReplaceJSON(p.file, p.note)
}

// Clear returns once the folder has no private file of a takeover that has ended. It is cheap when it has none.
func (s *Store) Clear(ctx context.Context) error {
	p := &s.privacy
	if p.overdue(s.Screen.Lease) == "" {
		return nil
	}
	p.adding.Lock()
	defer p.adding.Unlock()
	place := p.overdue(s.Screen.Lease)
	if place == "" {
		return nil
	}
	if _, err := s.Folder.Files(ctx, folder.Request{Op: folder.ErasePrivate}, nil); err != nil {
		return fmt.Errorf("%w: %s", ErrNotErased, err.Error())
	}
	p.forget(place)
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
