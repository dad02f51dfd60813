package client

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
)

// MaxActions is the most that a batch may have.
const MaxActions = 1000

// Batch is actions to do in order. Their coordinates are those of a capture with the same Box.
type Batch struct {
	Actions Actions `json:"actions"`
	Epoch   *uint64 `json:"epoch,omitempty"` // the batch is refused under any other
	Run     string  `json:"run,omitempty"`
	Box
}

// VendorBatch is a Batch as a vendor's model wrote it. docs/dialects.md lists the dialects.
type VendorBatch struct {
	Dialect string        `json:"dialect,omitempty"` // anthropic, the default, openai or gemini
	Actions VendorActions `json:"actions"`
	// Confirmed says that a person has agreed to the actions that the vendor marked as needing that.
	Confirmed bool    `json:"confirmed,omitempty"`
	Epoch     *uint64 `json:"epoch,omitempty"`
	Run       string  `json:"run,omitempty"`
	Box
}

// Box is the size that pictures must fit in. A side of 0 sets no bound.
type Box struct {
	Width  int `json:"width,omitempty"`
	Height int `json:"height,omitempty"`
}

// Action is one thing that the bot does. docs/agents.md lists the actions.
type Action struct {
	Action          string      `json:"action"`
	Coordinate      []float64   `json:"coordinate,omitempty" jsonschema:"[x, y] in the capture. Clicks and scroll use the pointer's place without it. For left_click_drag, where to drop"`
	StartCoordinate []float64   `json:"start_coordinate,omitempty" jsonschema:"left_click_drag: [x, y] where to begin"`
	Text            string      `json:"text,omitempty" jsonschema:"type: any text. key, hold_key, key_down and key_up: xdotool names, such as Return or ctrl+shift+t. Clicks, drags and scroll: keys to hold meanwhile"`
	ScrollDirection string      `json:"scroll_direction,omitempty" jsonschema:"scroll: up, down, left or right"`
	ScrollAmount    *int        `json:"scroll_amount,omitempty" jsonschema:"scroll: notches of the wheel, 3 by default"`
	Duration        *float64    `json:"duration,omitempty" jsonschema:"wait, hold_key and left_click_drag: seconds, up to 100. screenshot and zoom: the longest to wait for the screen to settle first"`
	Region          []float64   `json:"region,omitempty" jsonschema:"zoom: [left, top, right, bottom] in the capture"`
	Via             [][]float64 `json:"via,omitempty" jsonschema:"left_click_drag: points [x, y] to pass through on the way"`
	Repeat          *int        `json:"repeat,omitempty" jsonschema:"key: how many times, 1 by default"`
	URL             string      `json:"url,omitempty" jsonschema:"open_url: the address to show in the browser"`
}

// Actions are the actions of a batch.
type Actions []Action

// VendorActions are actions in any dialect.
type VendorActions []json.RawMessage

// UnmarshalJSON counts before it decodes, since a body full of "{}," would take many times its size in memory.
func (a *VendorActions) UnmarshalJSON(list []byte) error {
	var counted []struct{}
	_ = json.Unmarshal(list, &counted) // the decoding below reports any fault
	if len(counted) > MaxActions {
		return fmt.Errorf("a batch has at most %d actions", MaxActions)
	}
	return json.Unmarshal(list, (*[]json.RawMessage)(a))
}

// ActAs performs actions as a vendor's model wrote them.
func (s Screen) ActAs(ctx context.Context, batch VendorBatch) (Outcome, error) {
	return call[Outcome](ctx, s.client, http.MethodPost, s.path+"/actions", batch)
}

// Outcome has a result for each action of a batch.
type Outcome struct {
	Epoch   uint64   `json:"epoch"`
	Results []Result `json:"results"`
}

// Result is what one action found, if anything.
type Result struct {
	Action     string `json:"action"`
	Coordinate []int  `json:"coordinate,omitempty"`
	// Changed says whether the screen changed after the action before. Only a picture has it.
	Changed *bool  `json:"changed,omitempty"`
	URL     string `json:"url,omitempty"` // of the page that the browser shows
	*Picture
}

// Picture is a capture.
type Picture struct {
	ID     string `json:"capture"` // for asking what has changed since
	PNG    []byte `json:"png"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}
