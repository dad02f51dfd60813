package playback

import (
	"context"
	"io/fs"
	"os"
	"sync"
)

// A tape is one file of the archive.
type tape struct {
	library *Library
	name    string
	start   instant

	mu      sync.Mutex
	info    fs.FileInfo // of the file as outlined
	current *outline
}

func (t *tape) open() (*os.File, error) { return t.library.folder.Open(t.name) }

// outline returns that of the file as it is now.
func (t *tape) outline(ctx context.Context, file *os.File) (*outline, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if t.info == nil || !os.SameFile(info, t.info) || info.Size() < t.info.Size() {
		t.current = &outline{}
	}
	o, err := t.current.extended(ctx, file, info.Size())
	if err == nil {
		t.info, t.current = info, o
	}
	return o, err
}

func (t *tape) look(ctx context.Context) (*outline, error) {
	file, err := t.open()
	if os.IsNotExist(err) {
		return &outline{}, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	return t.outline(ctx, file)
}
