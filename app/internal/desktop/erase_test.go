package desktop

import (
	"errors"
	"os"
	"testing"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestErasingNeedsNoRoomOnTheDisk(t *testing.T) {
	d, err := New(statedir.Dir(t.TempDir()), config.Default().Screen("desk"), false)
	rig.Check(t, err)
	// A folder in the draft's place fails each write of the note, as a full disk does.
	rig.Check(t, errors.Join(os.MkdirAll(d.site.dir, 0o700), d.site.saveNote(note{}), os.Mkdir(d.site.file(noteFile+".tmp"), 0o700)))
	rig.Check(t, d.Erase(t.Context()))
}
