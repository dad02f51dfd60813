package chromium

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/internal/atomicfile"
)

// newPreferences turns the password manager off, because its offer to save a person's password outlasts the
// hand-back and has a button that shows it.
const newPreferences = `{"credentials_enable_service": false}`

type preference struct{ group, key string }

// The preferences that name the screen's folder: where the file chooser opens, and where downloads go. The program
// that shares a profile looks for downloads where they always were, so those are copied instead.
var (
	sharedProfile = []preference{{"selectfile", "last_directory"}}
	ownProfile    = append([]preference{{"download", "default_directory"}, {"savefile", "default_directory"}}, sharedProfile...)
)

// screenFolder is empty if the browser has none.
func screenFolder() folder.Path { return folder.Path(os.Getenv(folder.Variable)) }

// prepare gives a new profile its settings, and points any profile at the screen's folder of files, which may have
// moved. The browser must not be running.
func (p Profile) prepare(toFolder []preference) error {
	path := p.file("Default/Preferences")
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	preferences := decodeObject(text)
	if preferences == nil { // Chromium too would start afresh, but with the password manager on
		preferences = decodeObject([]byte(newPreferences))
	}
	// Without the folder the browser is still of use, and the routes for files say what is wrong.
	if files := screenFolder(); files != "" && files.Make() == nil {
		_ = os.RemoveAll(files.Landing()) // what is left there takes only room
		for _, named := range toFolder {
			settings, isObject := preferences[named.group].(map[string]any)
			if !isObject {
				settings = map[string]any{}
			}
			settings[named.key], preferences[named.group] = files, settings
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.ReplaceJSON(path, preferences)
}

// decodeObject returns nil for anything but a JSON object.
func decodeObject(text []byte) (object map[string]any) {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff"))))
	decoder.UseNumber() // so that each is written back as it was
	if decoder.Decode(&object) != nil {
		return nil
	}
	return object
}
