package chromium

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestPreferencesFollowTheFolderAndKeepTheRest(t *testing.T) {
	const chooser = `"selectfile":{"last_directory":"FILES"}`
	for _, c := range []struct {
		before   string
		toFolder []preference
		want     string
	}{
		{`{"download": {"default_directory": "/moved", "prompt_for_download": true}, "id": 12345678901234567891, "savefile": 1}`, ownProfile,
			`{"download":{"default_directory":"FILES","prompt_for_download":true},"id":12345678901234567891,"savefile":{"default_directory":"FILES"},` + chooser + `}`},
		{`{"download": {"default_directory": "/hermes"}}`, sharedProfile, `{"download":{"default_directory":"/hermes"},` + chooser + `}`},
		{`{"cut sho`, sharedProfile, `{"credentials_enable_service":false,` + chooser + `}`},
	} {
		p, files := Profile(t.TempDir()), filepath.Join(t.TempDir(), "files")
		t.Setenv(folder.Variable, files)
		rig.Check(t, os.Mkdir(p.file("Default"), 0o700))
		rig.Check(t, os.WriteFile(p.file("Default/Preferences"), []byte(c.before), 0o600))
		rig.Check(t, p.prepare(c.toFolder))
		if after, _ := os.ReadFile(p.file("Default/Preferences")); strings.ReplaceAll(string(after), files, "FILES") != c.want+"\n" {
			t.Errorf("%s became %s", c.before, after)
		}
	}
}
