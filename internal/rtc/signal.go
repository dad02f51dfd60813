// Package rtc opens the WebRTC data channel between the relay and a built-in viewer. The channel is unordered and unreliable,
// since package shard repairs losses sooner than SCTP would.
package rtc

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/pion/stun/v4"
	"github.com/pion/webrtc/v4"
)

// The messages about the channel, which travel on the session's WebSocket.
const (
	TypeReport = 0x30 // from the relay: a Report
	TypeAnswer = 0x31 // from the relay: an Answer
	TypeOffer  = 0x32 // from the viewer: SDP
	TypeAsk    = 0x33 // from the viewer: asks for a Report
)

// A Report tells a viewer how its pictures travel. Times are in milliseconds, and 0 while unknown.
type Report struct {
	Transport string   `json:"transport"`
	Why       string   `json:"why"`
	Invited   bool     `json:"invited"` // an offer is welcome
	Servers   []Server `json:"servers,omitempty"`
	RoundTrip float64  `json:"roundTrip"`
	Delay     float64  `json:"delay"`
	Rate      float64  `json:"rate"` // bytes a second
	Loss      float64  `json:"loss"`
}

// An Answer has one of its fields set.
type Answer struct {
	SDP     string `json:"sdp,omitempty"`
	Problem string `json:"problem,omitempty"`
}

func (r Report) Message() []byte { return message(TypeReport, r) }

func (a Answer) Message() []byte { return message(TypeAnswer, a) }

func message(kind byte, body any) []byte {
	encoded, _ := json.Marshal(body) // strings, booleans and finite numbers always encode
	return append([]byte{kind}, encoded...)
}

// A Server is a STUN or TURN server. Its JSON is a browser's RTCIceServer.
type Server struct {
	URL      string `json:"urls"`
	User     string `json:"username,omitempty"`
	Password string `json:"credential,omitempty"`
}

// ParseServer reads a URL of RFC 7064 or 7065, with USER:PASSWORD@ before a TURN server's host.
// Its errors never quote the text, which may hold a password.
func ParseServer(text string) (Server, error) {
	server := Server{URL: text}
	scheme, rest, _ := strings.Cut(text, ":")
	if at := strings.LastIndex(rest, "@"); at >= 0 {
		server.URL = scheme + ":" + rest[at+1:]
		// The user of a time-limited credential holds a colon.
		if colon := strings.LastIndex(rest[:at], ":"); colon >= 0 {
			server.User, server.Password = rest[:colon], rest[colon+1:at]
		}
	}
	if _, err := stun.ParseURI(server.URL); err != nil || strings.HasPrefix(rest, "//") {
		return Server{}, errors.New("write a server as stun:HOST:PORT or turn:USER:PASSWORD@HOST:PORT")
	}
	if strings.HasPrefix(scheme, "turn") && (server.User == "" || server.Password == "") {
		return Server{}, errors.New("a TURN server needs credentials, as in turn:USER:PASSWORD@HOST:PORT")
	}
	return server, nil
}

func iceServers(servers []Server) (converted []webrtc.ICEServer) {
	for _, s := range servers {
		converted = append(converted, webrtc.ICEServer{URLs: []string{s.URL}, Username: s.User, Credential: s.Password})
	}
	return converted
}
