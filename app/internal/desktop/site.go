package desktop

import (
	"context"
	"encoding/json"
	"image"
	"os"
	"path/filepath"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/desktop/host"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/internal/atomicfile"
)

const (
	noteFile     = "managed.json"
	lookPatience = 20 * time.Second
)

// A site knows where a desktop is: from its settings, and from the note of its last start.
type site struct {
	name, dir, instance string
	state               statedir.Dir
	settings            config.Desktop
	adopted             bool
}

// note is how the desktop was last started. It is on this machine, wherever the desktop is.
type note struct {
	Place    host.Place  `json:"place"`
	Geometry image.Point `json:"geometry"`
	Started  bool        `json:"started"` // and not stopped since
	Stopping bool        `json:"stopping"`
	Idle     bool        `json:"idle"` // stopped for want of use
}

// Known returns the names of the screens that have ever had a desktop started, except those that were created over HTTP.
func Known(dir statedir.Dir) (names []string) {
	folders, _ := os.ReadDir(dir.Screen("")) // at first there is none
	for _, folder := range folders {
		if dir.IsCreated(folder.Name()) { // first, or one that is erased meanwhile would be listed
			continue
		}
		if _, err := os.Stat(filepath.Join(dir.Screen(folder.Name()), noteFile)); err == nil {
			names = append(names, folder.Name())
		}
	}
	return names
}

func (s *site) file(name string) string { return filepath.Join(s.dir, name) }

func (s *site) note() (n note) {
	text, _ := os.ReadFile(s.file(noteFile))
	_ = json.Unmarshal(text, &n) // without one, it was never started
	return n
}

func (s *site) saveNote(n note) error { return atomicfile.ReplaceJSON(s.file(noteFile), n) }

// writtenAt is zero for a file that does not exist.
func (s *site) writtenAt(name string) time.Time {
	info, err := os.Stat(s.file(name))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// meantOff reports whether the desktop was never started, has been stopped, or is being stopped.
func (s *site) meantOff() bool {
	n := s.note()
	return !n.Started || n.Stopping
}

// place returns where the desktop was started, until it is stopped, whatever the settings say by now.
func (s *site) place() (host.Place, error) {
	if note := s.note(); note.Started {
		return note.Place, nil
	}
	return s.nextPlace()
}

// nextPlace returns where a start would put the desktop.
func (s *site) nextPlace() (host.Place, error) {
	unplaced := s.settings.Backend == "local" && s.settings.Placement != "gateway" && !s.settings.Isolate
	if last := s.note().Place; s.adopted && last.Enclosed() && unplaced {
		return last, nil
	}
	return host.PlaceFor(s.settings)
}

func (s *site) sandboxed() bool {
	p, err := s.place()
	return err == nil && p.Sandboxed()
}

func (s *site) hostAt(p host.Place) host.Host {
	return p.Host(host.Site{State: string(s.state), Dir: s.dir, Instance: s.instance, Screen: s.name, Profile: s.settings.Profile})
}

func (s *site) inspect(ctx context.Context, p host.Place) (host.Report, error) {
	ctx, cancel := context.WithTimeout(ctx, lookPatience)
	defer cancel()
	return s.hostAt(p).Inspect(ctx)
}
