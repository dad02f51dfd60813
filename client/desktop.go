package client

import (
	"context"
	"net/http"
)

// InstallLog is the end of what the latest install has printed.
type InstallLog struct {
	Log string `json:"log"`
}

// BrowserVersion is spelt as Chromium's own port spells it.
type BrowserVersion struct {
	Browser              string `json:"Browser"`
	ProtocolVersion      string `json:"Protocol-Version"`
	UserAgent            string `json:"User-Agent"`
	V8Version            string `json:"V8-Version"`
	WebSocketDebuggerURL string `json:"webSocketDebuggerUrl"`
}

// Start starts the screen's desktop, unless it runs.
func (s Screen) Start(ctx context.Context) (State, error) {
	return call[State](ctx, s.client, http.MethodPost, s.path+"/start", nil)
}

// Stop ends the desktop and its programs.
func (s Screen) Stop(ctx context.Context, override Override) (State, error) {
	return call[State](ctx, s.client, http.MethodPost, s.route("/stop"), override)
}

// Install begins to install what the desktop lacks. The state tells when that has ended.
func (s Screen) Install(ctx context.Context) (State, error) {
	return call[State](ctx, s.client, http.MethodPost, s.path+"/install", nil)
}

// InstallLog returns the end of what the latest install has printed.
func (s Screen) InstallLog(ctx context.Context) (InstallLog, error) {
	return call[InstallLog](ctx, s.client, http.MethodGet, s.path+"/install", nil)
}

// BrowserVersion starts the browser if need be.
func (s Screen) BrowserVersion(ctx context.Context) (BrowserVersion, error) {
	return call[BrowserVersion](ctx, s.client, http.MethodGet, s.path+"/cdp/json/version", nil)
}
