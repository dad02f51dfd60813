package session

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
)

// readyFileChooser prepares for xdg-desktop-portal, which the bus starts when the browser asks for it.
func (k *keeper) readyFileChooser(bus *exec.Cmd) error {
	// Before version 1.18 it drops the folder that the browser names, and opens in its working directory.
	if files := folder.In(string(k.dir)); files.Make() == nil {
		bus.Dir = string(files)
	}
	bus.Env = append(os.Environ(), "GSETTINGS_BACKEND=keyfile") // the skeleton has its size
	// It would mount a file system here, which only Flatpaks use, and which a crash would leave mounted.
	return os.WriteFile(filepath.Join(k.record.Runtime, "doc"), nil, 0o600)
}
