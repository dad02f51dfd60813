package statedir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// readOrCreate returns the line in the file at path. Processes that find it
// missing at the same moment all end up with the first one's line.
func readOrCreate(path string, generate func() string) (string, error) {
	line, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		// Unlike a rename, a link never replaces the winner's file.
		if err := publish(path, generate(), os.Link); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		line, err = os.ReadFile(path)
	}
	return strings.TrimSpace(string(line)), err
}

// Replace puts a line in a private file, all at once.
func Replace(path, line string) error { return publish(path, line, os.Rename) }

// publish writes a line to a private file and only then gives it its name, so
// that no reader and no crash finds it half written.
func publish(path, line string, name func(from, to string) error) error {
	dir := filepath.Dir(path)
	draft, err := os.CreateTemp(dir, ".draft-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(line + "\n")
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := name(draft.Name(), path); err != nil {
		return err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
