package chromium

import (
	"os"
	"path/filepath"
)

// Prepare gives a new profile its settings. The password manager is off, because its offer to save a person's
// password outlasts the hand-back and has a button that shows it.
func (p Profile) Prepare() error {
	preferences := p.file("Default/Preferences")
	if _, err := os.Stat(preferences); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(preferences), 0o700); err != nil {
		return err
	}
	return os.WriteFile(preferences, []byte(`{"credentials_enable_service": false}`), 0o600)
}
