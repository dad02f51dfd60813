package devtools

import (
	"cmp"
	"encoding/json"
	"fmt"
)

// The protocol's error codes.
const (
	codeRefused   = -32000
	codeNoSession = -32001
)

// Message is what the browser sends: an event if it has a Method, and otherwise an answer.
type Message struct {
	ID                    int64
	Method, SessionID     string
	Params, Result, Error json.RawMessage
}

func refusal(code int, why string) Message {
	return Message{Error: encode(map[string]any{"code": code, "message": why})}
}

var noSession = refusal(codeNoSession, "Session with given id not found.")

// encode keeps Chromium's order of fields, on which some clients rely.
func (m Message) encode(session string) []byte {
	switch {
	case m.Method != "" && m.Params == nil:
		return closeMessage(fmt.Appendf(nil, `{"method":%s`, encode(m.Method)), session)
	case m.Method != "":
		return closeMessage(fmt.Appendf(nil, `{"method":%s,"params":%s`, encode(m.Method), m.Params), session)
	case m.Error != nil:
		return closeMessage(fmt.Appendf(nil, `{"id":%d,"error":%s`, m.ID, m.Error), session)
	}
	return closeMessage(fmt.Appendf(nil, `{"id":%d,"result":%s`, m.ID, m.Result), session)
}

// details are the fields that the hub reads in an event's parameters or an answer's result.
type details struct {
	SessionID, BrowserContextID, TargetID, FrameID string
	dialog
	NavigationType     string
	Frame              frame
	FrameTree          struct{ Frame frame }
	WaitingForDebugger bool
	TargetInfo         targetInfo

	GUID, SuggestedFilename, State string // of a download
	ReceivedBytes                  float64
}

type targetInfo struct{ TargetID, Type, Subtype, URL string }

type frame struct{ ID, URL, URLFragment, UnreachableURL string }

// address is the one that was asked for, if the frame shows the browser's own error page.
func (f frame) address() string { return cmp.Or(f.UnreachableURL, f.URL+f.URLFragment) }

func detailsOf(object json.RawMessage) (d details) {
	_ = json.Unmarshal(object, &d) // an error has no result
	return d
}
