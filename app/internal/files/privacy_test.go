package files

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/relay"
)

type sandbox struct {
	Here
	reachedBy string
}

func (s sandbox) Place() string { return s.reachedBy }

func TestPrivateFilesAreErasedWhereverTheSettingsHaveMovedTheFolder(t *testing.T) {
	ctx, dir, box, host := t.Context(), t.TempDir(), Here(folder.In(t.TempDir())), Here(folder.In(t.TempDir()))
	screen := offlineScreen(t, dir)
	restart := func(at Folder) *Store { return Open(Options{Screen: screen, Folder: at, Touch: func() {}, Dir: dir}) }
	for name, moves := range map[string][]Folder{"away and back": {host, sandbox{box, "ssh box"}}, "to another name": {sandbox{box, "ssh -C box"}}} {
		_, err := screen.TakeOver(ctx, relay.Takeover{ViewerID: "ada", Private: true})
		rig.Check(t, err)
		rig.Check(t, restart(sandbox{box, "ssh box"}).AsHolder(ctx, "ada", func(a *Access) error {
			_, err := a.Put("passport", strings.NewReader("secret"), PutOptions{})
			return err
		}))
		_, err = screen.HandBack(ctx, "ada", true)
		rig.Check(t, err)
		for _, place := range moves {
			rig.Check(t, restart(place).Clear(ctx))
		}
		if _, err := os.Stat(filepath.Join(string(box), "passport")); err == nil {
			t.Errorf("moved %s, the file is left", name)
		}
	}
}
