package client

import (
	"context"
	"net/http"
)

// HelpRequest asks for a person. The jsonschema tags of this package are what a model reads over MCP.
type HelpRequest struct {
	Reason string `json:"reason" jsonschema:"What the person should do, in a sentence or two"`
}

// Help is the bot's standing request for a person.
type Help struct {
	ID      string `json:"id"`
	Reason  string `json:"reason"`
	AskedAt Time   `json:"asked_at"`
	URL     string `json:"url,omitempty"` // the help link; only in the answer to the request
}

// A HelpOutcome says how a request for help has ended.
type HelpOutcome string

// The outcomes.
const (
	Pending   HelpOutcome = "pending" // it has not ended
	Done      HelpOutcome = "done"
	Declined  HelpOutcome = "declined"
	Dismissed HelpOutcome = "dismissed" // without a person's answer
)

// An Answer is what the bot learns of its request.
type Answer struct {
	Outcome HelpOutcome `json:"outcome,omitempty"`
	Note    string      `json:"note,omitempty"`
}

// HelpWait asks to wait for the end of a request.
type HelpWait struct {
	ID      string   `json:"id,omitempty" jsonschema:"The request to wait for; by default the latest"`
	Timeout *float64 `json:"timeout,omitempty" jsonschema:"The longest to wait, in seconds"`
}

// HelpResult is how a request stands.
type HelpResult struct {
	ID      string      `json:"id"`
	Outcome HelpOutcome `json:"outcome"`
	Note    string      `json:"note"`
	URL     string      `json:"url,omitempty"` // the help link, while nobody has taken over
}

// AskForHelp shows the bot's request to the screen's viewers, and tells its webhooks.
func (s Screen) AskForHelp(ctx context.Context, request HelpRequest) (State, error) {
	return call[State](ctx, s.client, http.MethodPost, s.path+"/help", request)
}

// WaitForHelp returns once a request has ended, or the time is up. It works during a takeover.
func (s Screen) WaitForHelp(ctx context.Context, wait HelpWait) (HelpResult, error) {
	return call[HelpResult](ctx, s.client, http.MethodPost, s.path+"/help/wait", wait)
}

// DismissHelp ends the request with that id or, given "", whichever stands.
func (s Screen) DismissHelp(ctx context.Context, id string) (State, error) {
	return call[State](ctx, s.client, http.MethodDelete, withQuery(s.path+"/help", "id", id), nil)
}
