// Package compat_test checks that today's binary opens whole what earlier releases wrote. Each folder testdata/vN
// holds the files of one format version, what that release said of them, and the script that made both.
package compat_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// A release is a copy of one version's folder, which a test may change.
type release struct {
	*testing.T
	dir string
}

func forEachRelease(t *testing.T, test func(release)) {
	t.Parallel()
	folders, _ := filepath.Glob("testdata/v*")
	if len(folders) == 0 {
		t.Fatal("testdata has no version")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			r := release{t, rig.Dir(t)}
			rig.Check(t, os.CopyFS(r.dir, os.DirFS(folder)))
			// Git does not keep the modes, which let in the owner alone.
			rig.Check(t, filepath.WalkDir(r.path("state"), func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.IsDir() {
					return os.Chmod(path, 0o700)
				}
				return errors.Join(err, os.Chmod(path, 0o600))
			}))
			test(r)
		})
	}
}

func (r release) path(name string) string { return filepath.Join(r.dir, name) }

func (r release) read(name string) string {
	r.Helper()
	text, err := os.ReadFile(r.path(name))
	rig.Check(r, err)
	return string(text)
}

// token returns the token that the release issued for a role.
func (r release) token(role string) string { return strings.TrimSpace(r.read("tokens/" + role)) }

// lastState returns a screen's state as the release last told it.
func (r release) lastState(screen string) client.State {
	r.Helper()
	var states []client.State
	rig.Check(r, json.Unmarshal([]byte(r.read("answers/screens.json")), &states))
	return r.find(states, screen)
}

func (r release) find(states []client.State, screen string) client.State {
	r.Helper()
	for _, state := range states {
		if state.Name == screen {
			return state
		}
	}
	r.Fatalf("%s is not among %+v", screen, states)
	return client.State{}
}

// await returns a screen's state once it is as wanted.
func (r release) await(screen client.Screen, what string, holds func(client.State) bool) (state client.State) {
	r.Helper()
	rig.Retry(r, what, func() (err error) {
		if state, err = screen.State(r.Context()); err == nil && !holds(state) {
			text, _ := json.Marshal(state)
			return errors.New(string(text))
		}
		return err
	})
	return state
}

func live(state client.State) bool { return state.Freshness.State == "live" }

func (r release) wantRefusal(what, code string, err error) {
	r.Helper()
	if rig.Refusal(err).Code != code {
		r.Errorf("%s: got %v, want %s", what, err, code)
	}
}
