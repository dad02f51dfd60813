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
	return call[Folder](ctx, s.client, http.MethodGet, s.route("/files"), nil)
}

// GetFile returns a file's content. Reading fails if the relay cuts it short, as it does at a takeover.
func (s Screen) GetFile(ctx context.Context, name string) (io.ReadCloser, error) {
	return s.client.Open(ctx, http.MethodGet, s.filePath(name), nil)
}

// PutFile stores a file, in place of any of that name.
func (s Screen) PutFile(ctx context.Context, name string, content io.Reader) (File, error) {
	return s.PutFileWith(ctx, name, content, PutOptions{})
}

// PutOptions say how a file is stored.
type PutOptions struct {
	Keep   bool // it outlasts the caller's private takeover
	Beside bool // a name that is taken gets a number
}

// PutFileWith is PutFile with options.
func (s Screen) PutFileWith(ctx context.Context, name string, content io.Reader, o PutOptions) (File, error) {
	path := s.filePath(name, "keep", unlessZero(o.Keep), "beside", unlessZero(o.Beside))
	return decoded[File](bodyOf(s.client.send(ctx, http.MethodPut, path, content, http.Header{"Content-Type": {"application/octet-stream"}})))
}

// FileChange says whether a file outlasts the private takeover in which it was added.
type FileChange struct {
	Keep *bool `json:"keep"`
}

// KeepFile sends a FileChange. It is for the holder.
func (s Screen) KeepFile(ctx context.Context, name string, keep bool) (File, error) {
	return call[File](ctx, s.client, http.MethodPatch, s.filePath(name), FileChange{Keep: &keep})
}

// DeleteFile erases a file.
func (s Screen) DeleteFile(ctx context.Context, name string) error {
	return discarded(s.client.Open(ctx, http.MethodDelete, s.filePath(name), nil))
}

// filePath escapes dots too, or the name .. would be a step up in the path.
func (s Screen) filePath(name string, parameters ...string) string {
	return s.route("/files/"+strings.ReplaceAll(url.PathEscape(name), ".", "%2E"), parameters...)
}
