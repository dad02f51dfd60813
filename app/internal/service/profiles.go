package service

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/desktop"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/atomicfile"
)

// In a saved profile's directory. A desktop is given only the second.
const labelFile, browserDir = "profile.json", "browser"

// A label is what the relay knows of a saved profile.
type label struct {
	CreatedAt client.Time    `json:"created_at"`
	UsedAt    client.Time    `json:"used_at"`
	Desktop   config.Desktop `json:"desktop"` // of its last screen, which says where it is kept
}

func savedProfile(dir statedir.Dir, name string) config.SavedProfile {
	return config.SavedProfile{Name: name, Dir: filepath.Join(dir.Profile(name), browserDir)}
}

func readLabel(dir statedir.Dir, name string) (l label, err error) {
	path := filepath.Join(dir.Profile(name), labelFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return l, err
	}
	if err := json.Unmarshal(text, &l); err != nil {
		return l, fmt.Errorf("%s is damaged; restore it, or remove its folder: %w", path, err)
	}
	return l, nil
}

func inUse(profile, screen string) error {
	return refuse(http.StatusConflict, "profile_in_use", "the screen %s is using the profile %s; delete that screen first", screen, profile)
}

// userLocked returns the screen that uses a profile, or nil.
func (s *Service) userLocked(profile string) *tenant {
	for _, t := range s.tenants {
		if profile != "" && t.Profile == profile {
			return t
		}
	}
	return nil
}

// vetProfileLocked says why a new screen cannot have its profile, and notes whether that is new too.
func (s *Service) vetProfileLocked(t *tenant) error {
	if t.Profile == "" {
		return nil
	}
	l, err := readLabel(s.set.Dir, t.Profile)
	switch t.NewProfile = errors.Is(err, fs.ErrNotExist); {
	case s.erasing[t.Profile]:
		return refuse(http.StatusConflict, "profile_in_use", "the profile %s is being deleted; try again", t.Profile)
	case t.NewProfile:
		return nil
	case err == nil && l.Desktop.Backend != t.Settings.Backend: // where it would start empty, and never be erased
		return badRequest("the profile %s is kept by the backend %s, and the template %s has %s; choose another template or profile",
			t.Profile, l.Desktop.Backend, t.Template, t.Settings.Backend)
	}
	return err
}

// takeProfile notes that a screen uses its profile, which it makes if need be.
func (s *Service) takeProfile(r record) error {
	if r.Profile == "" {
		return nil
	}
	dir, l := s.set.Dir.Profile(r.Profile), label{CreatedAt: r.CreatedAt, UsedAt: r.CreatedAt, Desktop: r.Settings.Desktop}
	if r.NewProfile {
		return s.set.Dir.Assemble(dir, func(draft string) error {
			return errors.Join(os.Mkdir(filepath.Join(draft, browserDir), 0o700), atomicfile.ReplaceJSON(filepath.Join(draft, labelFile), l))
		})
	}
	earlier, err := readLabel(s.set.Dir, r.Profile)
	if err != nil {
		return err
	}
	l.CreatedAt = earlier.CreatedAt
	return atomicfile.ReplaceJSON(filepath.Join(dir, labelFile), l)
}

// Profiles returns the saved profiles, by name.
func (s *Service) Profiles() ([]client.Profile, error) {
	folders, err := os.ReadDir(s.set.Dir.Profile(""))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	users := map[string]string{}
	s.mu.Lock()
	for name, t := range s.tenants {
		users[t.Profile] = name
	}
	s.mu.Unlock()
	all := []client.Profile{}
	for _, folder := range folders {
		// One whose label is damaged is listed without its times.
		if l, err := readLabel(s.set.Dir, folder.Name()); folder.IsDir() && !errors.Is(err, fs.ErrNotExist) {
			all = append(all, client.Profile{Name: folder.Name(), Screen: users[folder.Name()], CreatedAt: l.CreatedAt, UsedAt: l.UsedAt})
		}
	}
	return all, nil
}

// DeleteProfile erases a saved profile that no screen uses.
func (s *Service) DeleteProfile(name string) error {
	if err := s.claimProfile(name); err != nil {
		return err
	}
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.erasing, name)
	}()
	return s.eraseProfile(name)
}

// claimProfile keeps screens from taking a profile that is to be erased.
func (s *Service) claimProfile(name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.userLocked(name); t != nil {
		return inUse(name, t.name())
	}
	if err := config.CheckName("profile", name); err != nil {
		return badRequest("%v", err)
	}
	if _, err := readLabel(s.set.Dir, name); errors.Is(err, fs.ErrNotExist) {
		return refuse(http.StatusNotFound, "no_such_profile", "there is no saved profile %.64q; GET /api/v1/profiles lists them", name)
	}
	if s.erasing[name] {
		return refuse(http.StatusConflict, "profile_in_use", "the profile %s is already being deleted", name)
	}
	s.erasing[name] = true
	return nil
}

func (s *Service) eraseProfile(name string) error {
	l, err := readLabel(s.set.Dir, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	l.Desktop.Profile = savedProfile(s.set.Dir, name)
	if err := desktop.EraseProfile(s.life, l.Desktop); err != nil {
		return err
	}
	return s.set.Dir.Discard(s.set.Dir.Profile(name))
}
