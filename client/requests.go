package client

import "github.com/screenrelay/screenrelay/relay/activity"

// Takeover asks for control.
type Takeover struct {
	Viewer  string `json:"viewer,omitempty"` // tells apart the tabs or programs that share a token
	Reason  string `json:"reason,omitempty"`
	Private bool   `json:"private,omitempty"` // other viewers see a curtain
}

// Handback asks to return control to the bot.
type Handback struct {
	Viewer string `json:"viewer,omitempty"`
	Override
}

// Override says whether a hand-back or a stop may end someone else's takeover.
type Override struct {
	Force bool    `json:"force,omitempty"`
	Epoch *uint64 `json:"epoch,omitempty"` // of the only takeover that the call may end
}

// HelpRequest asks for a person. The jsonschema tags of this package are what a model reads over MCP.
type HelpRequest struct {
	Reason string `json:"reason" jsonschema:"What the person should do, in a sentence or two"`
}

// Wait asks to wait for the screen.
type Wait struct {
	activity.Wait
	Epoch *uint64 `json:"epoch,omitempty"` // the call is refused under any other
}
