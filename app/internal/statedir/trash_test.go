package statedir

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestAssembleMakesADirectoryWholeOrNotAtAll(t *testing.T) {
	dir, failure := Dir(t.TempDir()), errors.New("the disk is full")
	fill := func(text string, err error) func(string) error {
		return func(draft string) error {
			return errors.Join(os.WriteFile(filepath.Join(draft, "note"), []byte(text), 0o600), err)
		}
	}
	if err := dir.Assemble(dir.Screen("desk"), fill("half", failure)); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	rig.Check(t, dir.Assemble(dir.Screen("desk"), fill("first", nil)))
	if dir.Assemble(dir.Screen("desk"), fill("second", nil)) == nil {
		t.Error("a directory was replaced")
	}
	text, _ := os.ReadFile(filepath.Join(dir.Screen("desk"), "note"))
	if drafts, _ := os.ReadDir(dir.trash()); string(text) != "first" || len(drafts) > 0 {
		t.Errorf("it holds %q, and the trash %v", text, drafts)
	}
}

func TestDiscardErasesLockedFoldersAndFollowsNoLink(t *testing.T) {
	dir, elsewhere := Dir(t.TempDir()), t.TempDir()
	kept, locked := filepath.Join(elsewhere, "kept"), filepath.Join(dir.Screen("desk"), "locked")
	rig.Check(t, errors.Join(os.WriteFile(kept, nil, 0o600), os.MkdirAll(locked, 0o700),
		os.Symlink(elsewhere, filepath.Join(locked, "link")), os.Chmod(locked, 0)))
	for range 2 {
		rig.Check(t, dir.Discard(dir.Screen("desk")))
		if left, _ := filepath.Glob(dir.join("*", "*")); len(left) > 0 {
			t.Errorf("%q is left", left)
		}
	}
	_, err := os.Stat(kept)
	rig.Check(t, err)
}

func TestTheTrashIsEmptiedAndStays(t *testing.T) {
	dir := Dir(t.TempDir())
	rig.Check(t, errors.Join(dir.EmptyTrash(), os.MkdirAll(filepath.Join(dir.trash(), "half", "made"), 0o700), dir.EmptyTrash()))
	if left, err := os.ReadDir(dir.trash()); err != nil || len(left) > 0 {
		t.Errorf("it holds %v: %v", left, err)
	}
}
