// Package atomicfile writes private files so that neither a reader nor a crash finds one half written.
package atomicfile

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

// A File is the content that a path is to have.
type File struct {
	Path string
	Data []byte
}

// Replace puts files of one directory in place, in order, and returns once that would survive a power cut.
// It writes them all before it replaces any, so that a full disk changes nothing. Writers of one path must take turns.
func Replace(files ...File) error { return write(files, ".tmp", os.Rename) }

// Contend is Replace without a lock. Pass os.Rename for the last writer to win, or os.Link for the first.
func Contend(file File, putInPlace func(draft, path string) error) error {
	suffix := "." + rand.Text() + ".tmp"
	defer os.Remove(file.Path + suffix)
	return write([]File{file}, suffix, putInPlace)
}

// ReplaceJSON is Replace for one line of JSON.
func ReplaceJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return Replace(File{path, append(data, '\n')})
}

func write(files []File, draftSuffix string, putInPlace func(draft, path string) error) error {
	for _, file := range files {
		draft, err := os.OpenFile(file.Path+draftSuffix, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return err
		}
		if _, err = draft.Write(file.Data); err == nil {
			err = draft.Sync()
		}
		if err := errors.Join(err, draft.Close()); err != nil {
			return err
		}
	}
	for _, file := range files {
		if err := putInPlace(file.Path+draftSuffix, file.Path); err != nil {
			return err
		}
	}
	return SyncDir(filepath.Dir(files[0].Path))
}

// SyncDir returns once the names that a directory has gained and lost would survive a power cut.
func SyncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
