package dialect

import (
	"encoding/json"
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/client"
)

var halved = Screen{
	Size: image.Pt(2000, 1000), Picture: image.Pt(1000, 500), MaxNotches: 100, MaxSeconds: 100,
	IsChord: func(text string) bool { return !strings.Contains(text, "hunter2") },
}

// translated writes a call as the values of its actions' fields, or else its error.
func translated(t *testing.T, dialect, action string) string {
	d, err := Named(dialect)
	if err != nil {
		t.Fatal(err)
	}
	call, err := d.Translate(json.RawMessage(action), halved)
	if err != nil {
		return fmt.Sprintf("error in %q: %v", call.Name, err)
	}
	var parts []string
	for _, a := range call.Actions {
		text, _ := json.Marshal(a)
		parts = append(parts, strings.NewReplacer(`{"action":`, "", `"`, "", ",\"", " ", "}", "").Replace(string(text)))
	}
	for _, why := range call.Concerns {
		parts = append(parts, "confirm "+why)
	}
	return strings.Join(parts, "; ")
}

func wantTranslations(t *testing.T, dialect string, cases map[string]string) {
	for action, want := range cases {
		got := translated(t, dialect, action)
		if start, cut := strings.CutSuffix(want, "…"); got != want && (!cut || !strings.HasPrefix(got, start)) {
			t.Errorf("%.200s\n got %s\nwant %s", action, got, want)
		}
	}
}

func TestAnthropic(t *testing.T) {
	wantTranslations(t, "", map[string]string{
		`{"action": "left_click", "text": null, "coordinate": null}`:                   "left_click",
		`{"action": "screenshot"}`:                                                     "screenshot",
		`{"action": "key", "text": "meta+A", "repeat": 2}`:                             "key text:meta+A repeat:2",
		`{"type": "tool_use", "name": "computer", "input": {"action": "screenshot"}}`:  "screenshot duration:2",
		`{"name": "zoom", "toolset_name": "computer", "input": {"region": [1,2,3,4]}}`: "zoom duration:2 region:[1,2,3,4]",
		`{"name": "left_click", "toolset_name": "browser", "input": {}}`:               `error in "": toolset_name must be "computer"`,
		`{"name": "wait", "input": {"action": "left_click"}}`:                          `error in "": input takes no action…`,
		`{"action": "left_click", "coordinate": "1,2"}`:                                `error in "": coordinate cannot be a JSON string`,
		`{"action": "left_click", "x": 1}`:                                             `error in "": unknown field "x"`,
		`"left_click"`:                                                                 `error in "": an action must be a JSON object`,
	})
}

func TestOpenAI(t *testing.T) {
	wantTranslations(t, "openai", map[string]string{
		`{"type": "keypress", "keys": ["META", "SHIFT", "A"]}`:                     "key text:super+SHIFT+a",
		`{"type": "keypress", "keys": ["CTRL", "+"]}`:                              "key text:CTRL+plus",
		`{"type": "keypress", "keys": ["CTRL+L"]}`:                                 "key text:CTRL+l",
		`{"type": "keypress", "keys": [" ", "Page Down"]}`:                         "key text:space+PageDown",
		`{"type": "drag", "path": [[1, 2], {"x": 3, "y": 4}, [5, 6]]}`:             "left_click_drag coordinate:[5,6] start_coordinate:[1,2] via:[[3,4]]",
		`{"type": "scroll", "x": 1, "y": 2, "scroll_x": 0, "scroll_y": 0}`:         "mouse_move coordinate:[1,2]",
		`{"type": "scroll", "x": 1, "y": 2, "scroll_x": -6000, "keys": ["SHIFT"]}`: "mouse_move coordinate:[1,2]; scroll coordinate:[1,2] text:SHIFT scroll_direction:left scroll_amount:100",
		`{"type": "wait", "x": null}`:                                              "wait duration:2",
		`{"type": "computer_call", "actions": [{"type": "screenshot"}, {"type": "wait"}], "pending_safety_checks": [{"id": "1", "code": "odd"}]}`: "wait duration:2; screenshot duration:2; confirm odd",

		`{"action": "left_click"}`:                                                   `error in "": type is missing`,
		`{"type": "left_click"}`:                                                     `error in "": "left_click" is not an action of this dialect; its actions are click, double_click…`,
		`{"type": "click", "x": 1}`:                                                  `error in "click": y is missing`,
		`{"type": "click", "x": "1", "y": 1}`:                                        `error in "click": x cannot be a JSON string`,
		`{"type": "click", "x": 1, "y": 500}`:                                        `error in "click": x 1, y 500 is outside the picture of 1000x500`,
		`{"type": "click", "x": 1, "y": 1, "button": "top"}`:                         `error in "click": button must be…`,
		`{"type": "click", "x": 1, "y": 1, "button": "back", "keys": ["CTRL"]}`:      `error in "click": keys cannot be held with the button back…`,
		`{"type": "type", "text": "a", "x": 1}`:                                      `error in "type": "x" is not one of its fields`,
		`{"type": "keypress", "keys": []}`:                                           `error in "keypress": keys must name…`,
		`{"type": "keypress", "keys": ["hunter2"]}`:                                  `error in "keypress": keys must name…`,
		`{"type": "drag", "path": [[1, 2]]}`:                                         `error in "drag": path must have 2 to…`,
		`{"type": "drag", "path": [[1, 2], {"x": 3}]}`:                               `error in "drag": path[1]: y is missing`,
		`{"type": "scroll", "x": 1, "y": 2}`:                                         `error in "scroll": scroll_x and scroll_y are missing`,
		`{"type": "scroll", "x": 1, "y": 2, "scroll_y": 1e300}`:                      `error in "scroll": scroll_y goes further than 6000 pixels…`,
		`{"type": "computer_call", "actions": [{"type": "wait"}, {"type": "move"}]}`: `error in "computer_call": move at actions[1]: x is missing`,
		`{"type": "computer_call", "actions": [{"type": "computer_call"}]}`:          `error in "computer_call": action at actions[0]: "computer_call" is not an action…`,
	})
}

func TestGemini(t *testing.T) {
	const at = `"x": 500, "y": 999`
	wantTranslations(t, "gemini", map[string]string{
		`{"name": "wait_5_seconds", "args": null, "will_continue": null}`:                         "wait duration:5",
		`{"functionCall": {"name": "wait"}, "thoughtSignature": "c2ln"}`:                          "wait duration:1",
		`{"name": "search", "args": {}}`:                                                          "open_url url:https://www.google.com/",
		`{"name": "move", "args": {"x": 0, "y": 1.0}}`:                                            "mouse_move coordinate:[0,1]",
		`{"name": "double_click", "args": {` + at + `}}`:                                          "double_click coordinate:[1000,999]",
		`{"name": "triple_click", "args": {` + at + `}}`:                                          "triple_click coordinate:[1000,999]",
		`{"name": "long_press", "args": {` + at + `}}`:                                            "left_mouse_down coordinate:[1000,999]; wait duration:2; left_mouse_up",
		`{"name": "type", "args": {` + at + `, "text": "A", "press_enter": true}}`:                "left_click coordinate:[1000,999]; type text:A; key text:Return",
		`{"name": "key_combination", "args": {"keys": "ControlOrMeta++"}}`:                        "key text:ctrl+plus",
		`{"name": "scroll_document", "args": {"direction": "up"}}`:                                "key text:Page_Up",
		`{"name": "scroll", "args": {` + at + `, "direction": "up"}}`:                             "scroll coordinate:[1000,999] scroll_direction:up scroll_amount:5",
		`{"name": "scroll", "args": {` + at + `, "direction": "up", "magnitude": 240}}`:           "scroll coordinate:[1000,999] scroll_direction:up scroll_amount:2",
		`{"name": "scroll_at", "args": {` + at + `, "direction": "left", "magnitude": 240}}`:      "scroll coordinate:[1000,999] scroll_direction:left scroll_amount:4",
		`{"name": "drag_and_drop", "args": {"start_x": 1, "start_y": 2, "end_x": 3, "end_y": 4}}`: "left_click_drag coordinate:[6,4] start_coordinate:[2,2]",

		`{"name": "go_back", "args": {"safety_decision": {"decision": "regular"}}}`:                      "key text:alt+Left",
		`{"name": "go_back", "args": {"safety_decision": {"decision": "novel"}}}`:                        "key text:alt+Left; confirm novel",
		`{"name": "go_back", "args": {"safety_decision": {"decision": "blocked", "explanation": "No"}}}`: `error in "go_back": safety_decision forbids it: "No"`,
		`{"name": "go_back", "args": {"safety_decision": "require_confirmation"}}`:                       `error in "go_back": safety_decision must be a JSON object`,
		`{"name": "go_back", "safety_decision": {}}`:                                                     `error in "go_back": "safety_decision" is not one of its fields`,

		`{"name": "open_app", "args": {"app_name": "Maps"}}`:                                     `error in "": "open_app" is not an action of this dialect…`,
		`{"name": "click", "willContinue": true}`:                                                `error in "": this is a piece of a streamed call…`,
		`{"name": "click_at", "args": {"x": 1000, "y": 1}}`:                                      `error in "click_at": x is 1000, and must be 0 to 999`,
		`{"name": "type_text_at", "args": {"text": "a"}}`:                                        `error in "type_text_at": x is missing`,
		`{"name": "drag_and_drop", "args": {` + at + `}}`:                                        `error in "drag_and_drop": destination_x is missing`,
		`{"name": "wait", "args": {"seconds": 101}}`:                                             `error in "wait": seconds is 101, and must be 0 to 100`,
		`{"name": "press_key", "args": {}}`:                                                      `error in "press_key": key is missing`,
		`{"name": "scroll_document", "args": {"direction": "in"}}`:                               `error in "scroll_document": direction must be…`,
		`{"name": "scroll", "args": {` + at + `, "direction": "up", "magnitude_in_pixels": -1}}`: `error in "scroll": magnitude_in_pixels cannot be negative`,
	})
}

func FuzzTranslate(f *testing.F) {
	f.Add(`{"type": "computer_call", "actions": [{"type": "drag", "path": [[1, 2], {"x": 3, "y": 4}], "keys": ["+"]}]}`)
	f.Add(`{"name": "scroll", "args": {"x": 1, "y": 1, "direction": "up", "safety_decision": {}}}`)
	f.Add(`{"name": "key", "input": {"text": "a"}}`)
	f.Fuzz(func(t *testing.T, action string) {
		for name, d := range dialects {
			if call, err := d.Translate(json.RawMessage(action), halved); err == nil && (len(call.Actions) == 0 || call.Count > client.MaxActions) {
				t.Errorf("%s made %d actions of it, and counted %d", name, len(call.Actions), call.Count)
			}
		}
	})
}
