// Package dialect translates the actions that a vendor's model emits into the agent's own. docs/dialects.md lists them.
package dialect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"

	"github.com/screenrelay/screenrelay/client"
)

// settlePatience is the duration of a vendor's screenshot, in seconds. No model names one, and each wants to see its result.
const settlePatience = 2.0

// A Dialect is one vendor's way of writing actions.
type Dialect struct {
	// AimsAtScreen says that translated coordinates are the screen's, whatever the size of the pictures.
	AimsAtScreen bool
	// WantsURL says that the model must be told the page's address after each call.
	WantsURL bool

	translate func(*reader)
}

var dialects = map[string]Dialect{
	"anthropic": {translate: anthropic},
	"openai":    {translate: openAI},
	"gemini":    {translate: gemini, AimsAtScreen: true, WantsURL: true},
}

// Named returns a dialect. The name "" is Anthropic's.
func Named(name string) (Dialect, error) {
	d, known := dialects[cmp.Or(name, "anthropic")]
	if !known {
		return d, fmt.Errorf("%.40q is not a dialect; the dialects are %s", name, namesIn(dialects))
	}
	return d, nil
}

// Screen is what a translation must know of the screen and its agent.
type Screen struct {
	Size    image.Point
	Picture image.Point // the size at which the model sees it
	// IsChord reports whether the action key takes that text as one chord.
	IsChord func(text string) bool
	// The agent's limits are checked here too, so that an error can name the vendor's field.
	MaxNotches int
	MaxSeconds float64
}

// A Call is one action of a model's, which may take several of ours.
type Call struct {
	Name    string // the vendor's
	Actions []client.Action
	// Count is how many actions it stands for in a batch's limit.
	Count int
	// Concerns are the vendor's reasons why a person must agree first.
	Concerns []string
}

// Translate reads one action. An error names the vendor's fields, and never a key or typed text.
// It comes with the call's Name, if that is one of the dialect's.
func (d Dialect) Translate(action json.RawMessage, screen Screen) (Call, error) {
	r := &reader{translation: &translation{screen: screen, call: Call{Count: 1}}}
	r.within("an action", action, d.translate)
	return r.call, r.err
}

// A vocabulary has the translator of each of a vendor's actions.
type vocabulary map[string]func(*reader)

func (v vocabulary) translate(r *reader, name string) {
	translate, known := v[name]
	if !known {
		r.fail("%.40q is not an action of this dialect; its actions are %s", name, namesIn(v))
		return
	}
	if r.err == nil {
		r.call.Name = cmp.Or(r.call.Name, name)
		translate(r)
	}
}

func namesIn[T any](table map[string]T) string {
	return strings.Join(slices.Sorted(maps.Keys(table)), ", ")
}

// always translates an action that has no fields.
func always(action client.Action) func(*reader) { return func(r *reader) { r.do(action) } }

func screenshot() client.Action {
	return client.Action{Action: "screenshot", Duration: new(settlePatience)}
}

func pause(seconds float64) client.Action { return client.Action{Action: "wait", Duration: &seconds} }

func press(chord string) client.Action { return client.Action{Action: "key", Text: chord} }

// The chords that go through the history of a browser or a file manager.
const back, forward = "alt+Left", "alt+Right"
