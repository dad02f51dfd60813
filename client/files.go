package client

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// MaxFile is the most bytes that can be put in one file.
const MaxFile = 1 << 30

// Folder is what a screen's folder of files holds.
type Folder struct {
	Files       []File `json:"files"`                 // newest first
	Downloading int    `json:"downloading,omitempty"` // downloads in progress, which Files leaves out
	Path        string `json:"path"`                  // on the desktop's machine
}

// File is one whole file in the folder.
type File struct {
	Name     string    `json:"name"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
	Private  bool      `json:"private,omitempty"` // it is erased when the takeover ends
}

// Files lists the screen's folder.
func (s Screen) Files(ctx context.Context) (Folder, error) {
	return call[Folder](ctx, s.client, http.MethodGet, s.path+"/files", nil)
}

// GetFile returns a file's content. Reading fails if the relay cuts it short, as it does at a takeover.
func (s Screen) GetFile(ctx context.Context, name string) (io.ReadCloser, error) {
	return s.client.Open(ctx, http.MethodGet, s.filePath(name), nil)
}

// PutFile stores a file, in place of any of that name.
func (s Screen) PutFile(ctx context.Context, name string, content io.Reader) (File, error) {
	return decoded[File](s.client.send(ctx, http.MethodPut, s.filePath(name), content, nil))
}

// DeleteFile erases a file.
func (s Screen) DeleteFile(ctx context.Context, name string) error {
	return discarded(s.client.Open(ctx, http.MethodDelete, s.filePath(name), nil))
}

// filePath escapes dots too, or the name .. would be a step up in the path.
func (s Screen) filePath(name string) string {
	return s.path + "/files/" + strings.ReplaceAll(url.PathEscape(name), ".", "%2E")
}
