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
	Answer        // to the bot's request for help: Done by default, or Declined
	HelpID string `json:"help_id,omitempty"` // of the request that is answered; by default whichever stands
}

// Override says whether a hand-back or a stop may end someone else's takeover.
type Override struct {
	Force bool    `json:"force,omitempty"`
	Epoch *uint64 `json:"epoch,omitempty"` // of the only takeover that the call may end
}

// Wait asks to wait for the screen.
type Wait struct {
	activity.Wait
	Epoch *uint64 `json:"epoch,omitempty"` // the call is refused under any other
}

// Caller names one of a token's viewers.
type Caller struct {
	Viewer string `json:"viewer,omitempty"`
}

// A Ticket stands for a token in the URL of one connection or download, within 30 s.
type Ticket struct {
	Ticket     string `json:"ticket"`
	ViewerHash string `json:"viewer_hash"`
}

// A ResumeToken is a guest's token for one viewer and one takeover.
type ResumeToken struct {
	Token string `json:"token"`
}
