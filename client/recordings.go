package client

import (
	"context"
	"io"
	"net/http"
	"net/url"
)

// RecordingList is what the setting `record` has stored of a screen, oldest first.
type RecordingList struct {
	Recordings []Recording `json:"recordings"`
}

// A Recording is one stored file.
type Recording struct {
	Name  string `json:"name"`
	Start Time   `json:"start"`
	End   Time   `json:"end"`
	Bytes int64  `json:"bytes"`
}

// Recordings returns the screen's stored recordings.
func (s Screen) Recordings(ctx context.Context) ([]Recording, error) {
	all, err := call[RecordingList](ctx, s.client, http.MethodGet, s.path+"/recordings", nil)
	return all.Recordings, err
}

// GetRecording returns one of them. Of the newest, which may still grow, it returns as much as there is.
func (s Screen) GetRecording(ctx context.Context, name string) (io.ReadCloser, error) {
	return s.client.Open(ctx, http.MethodGet, s.path+"/recordings/"+url.PathEscape(name), nil)
}
