// Package transports carries a screen's bytes: from the VNC server, which a
// [Source] dials, and to viewers, over a socket or a WebSocket. It checks no
// token or origin: the caller decides who may connect, and as whom.
package transports
