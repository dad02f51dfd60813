package service

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/atomicfile"
)

// A phase is where a created screen is in its life.
type phase string

const (
	starting phase = "starting" // its caller has had no answer
	serving  phase = "serving"
	ending   phase = "ending" // it is to be erased, whoever holds control
)

// A record is what the state directory says of a created screen. It holds the settings themselves, so that a
// change of the template leaves the screen as it was made.
type record struct {
	client.Creation
	Settings   config.Screen `json:"settings"`
	Browser    bool          `json:"browser,omitempty"`
	NewProfile bool          `json:"new_profile,omitempty"` // made for this screen, so it goes if the creation fails
	Key        string        `json:"key,omitempty"`         // a digest of the request's idempotency key
	Request    string        `json:"request,omitempty"`     // a digest of the rest
	Phase      phase         `json:"phase"`
	Cause      string        `json:"cause,omitempty"` // of its ending
}

func (r record) name() string { return r.Settings.Name }

// spec derives the profile's path anew, since the state directory may have moved.
func (r record) spec(dir statedir.Dir) screens.Spec {
	spec := screens.Spec{Screen: r.Settings, Creation: r.Creation}
	if r.Profile != "" {
		spec.Profile = savedProfile(dir, r.Profile)
	}
	return spec
}

func (r record) write(path string) error { return atomicfile.ReplaceJSON(path, r) }

// settle gives the screen its directory, which is never there without the record.
func (r record) settle(dir statedir.Dir) error {
	return dir.Assemble(dir.Screen(r.name()), func(draft string) error {
		return r.write(filepath.Join(draft, filepath.Base(dir.Creation(r.name()))))
	})
}

func readRecord(dir statedir.Dir, name string) (r record, err error) {
	text, err := os.ReadFile(dir.Creation(name))
	if err != nil {
		return r, err
	}
	if json.Unmarshal(text, &r) != nil || r.name() != name || !slices.Contains([]phase{starting, serving, ending}, r.Phase) {
		return r, fmt.Errorf("%s is damaged, or was made for another name; restore it, or delete the screen", dir.Creation(name))
	}
	return r, nil
}

// standIn takes the place of a record that cannot be read, so that its screen can still be deleted.
// A desktop that runs is found by its own note.
func standIn(cfg config.Config, name string) record {
	r := record{Settings: cfg.Shared, Phase: serving}
	r.Settings.Name, r.Settings.Isolate = name, true
	return r
}

// Names returns the names of the created screens in a state directory.
func Names(dir statedir.Dir) (names []string) {
	folders, _ := os.ReadDir(dir.Screen("")) // at first there is none
	for _, folder := range folders {
		if dir.IsCreated(folder.Name()) {
			names = append(names, folder.Name())
		}
	}
	return names
}

// Settings returns those that a screen was created with or, for any other screen, those that cfg gives it.
func Settings(dir statedir.Dir, cfg config.Config, name string) (config.Screen, error) {
	r, err := readRecord(dir, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return cfg.Screen(name), nil
	case err == nil && r.Phase == ending:
		return config.Screen{}, errors.New("the screen is being deleted")
	}
	return r.spec(dir).Screen, err
}
