package dialect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/screenrelay/screenrelay/client"
)

const maxPath = 500 // points, within what the agent takes for a drag

var openAIActions = vocabulary{
	"click":        openAIClick,
	"double_click": func(r *reader) { r.do(client.Action{Action: "double_click", Coordinate: pixel(r), Text: heldKeys(r)}) },
	"drag":         openAIDrag,
	"keypress":     func(r *reader) { r.do(press(r.chord("keys", needed[[]string](r, "keys")...))) },
	"move":         openAIMove,
	"screenshot":   always(screenshot()),
	"scroll":       openAIScroll,
	"type":         func(r *reader) { r.do(client.Action{Action: "type", Text: needed[string](r, "text")}) },
	"wait":         always(pause(2)), // as in OpenAI's guide
}

// openAI reads one action, or a whole computer_call.
func openAI(r *reader) {
	if name := needed[string](r, "type"); name == "computer_call" {
		r.call.Name = name
		computerCall(r)
	} else {
		openAIActions.translate(r, name)
	}
}

// computerCall ends with the one screenshot that the model must get for an answer.
func computerCall(r *reader) {
	r.skip("id", "call_id", "status")
	for _, check := range optional[client.VendorActions](r, "pending_safety_checks", nil) {
		r.within("a safety check", check, func(r *reader) {
			id, code, message := optional(r, "id", ""), optional(r, "code", ""), optional(r, "message", "")
			r.call.Concerns = append(r.call.Concerns, cmp.Or(message, code, id))
		})
	}
	actions, only := optional[client.VendorActions](r, "actions", nil), r.raw("action")
	if len(actions) == 0 && only != nil { // from computer-use-preview
		actions = client.VendorActions{only}
	}
	for i, action := range actions {
		if r.err != nil {
			return
		}
		name := "action"
		r.within("it", action, func(r *reader) {
			kind := needed[string](r, "type")
			if openAIActions[kind] != nil {
				name = kind
			}
			openAIActions.translate(r, kind)
		})
		if r.err != nil {
			r.err = fmt.Errorf("%s at actions[%d]: %w", name, i, r.err)
		}
	}
	r.call.Count = max(1, len(actions))
	r.call.Actions = append(slices.DeleteFunc(r.call.Actions, func(a client.Action) bool { return a.Action == "screenshot" }), screenshot())
}

// pixel reads x and y in the picture.
func pixel(r *reader) []float64 {
	return inPicture(r, needed[float64](r, "x"), needed[float64](r, "y"))
}

func inPicture(r *reader, x, y float64) []float64 {
	if size := r.screen.Picture; min(x, y) < 0 || x >= float64(size.X) || y >= float64(size.Y) {
		r.fail("x %g, y %g is outside the picture of %dx%d", x, y, size.X, size.Y)
	}
	return []float64{x, y}
}

func heldKeys(r *reader) string {
	if names := optional[[]string](r, "keys", nil); len(names) > 0 {
		return r.chord("keys", names...)
	}
	return ""
}

var (
	openAIButtons = map[string]string{"left": "left_click", "right": "right_click", "wheel": "middle_click", "middle": "middle_click"}
	// VNC has no such buttons.
	historyButtons = map[string]string{"back": back, "forward": forward}
)

func openAIClick(r *reader) {
	button, at, held := optional(r, "button", "left"), pixel(r), heldKeys(r)
	switch {
	case openAIButtons[button] != "":
		r.do(client.Action{Action: openAIButtons[button], Coordinate: at, Text: held})
	case historyButtons[button] == "":
		r.fail("button must be left, right, wheel, back or forward")
	case held != "":
		r.fail("keys cannot be held with the button %s, which is sent as %s", button, historyButtons[button])
	default:
		r.do(client.Action{Action: "mouse_move", Coordinate: at}, press(historyButtons[button]))
	}
}

func openAIMove(r *reader) {
	move := client.Action{Action: "mouse_move", Coordinate: pixel(r)}
	if held := heldKeys(r); held != "" {
		r.do(client.Action{Action: "key_down", Text: held}, move, client.Action{Action: "key_up", Text: held})
	} else {
		r.do(move)
	}
}

func openAIDrag(r *reader) {
	points := needed[[]json.RawMessage](r, "path")
	if len(points) < 2 || len(points) > maxPath {
		r.fail("path must have 2 to %d points", maxPath)
		return
	}
	path := make([][]float64, len(points))
	for i, point := range points {
		if pair := []float64(nil); json.Unmarshal(point, &pair) == nil && len(pair) == 2 { // which OpenAI's guide also takes
			path[i] = inPicture(r, pair[0], pair[1])
		} else {
			r.within("a point", point, func(r *reader) { path[i] = pixel(r) })
		}
		if r.err != nil {
			r.err = fmt.Errorf("path[%d]: %w", i, r.err)
			return
		}
	}
	last := len(path) - 1
	r.do(client.Action{Action: "left_click_drag", StartCoordinate: path[0], Via: path[1:last], Coordinate: path[last], Text: heldKeys(r)})
}

func openAIScroll(r *reader) {
	if !r.has("scroll_x") && !r.has("scroll_y") {
		r.fail("scroll_x and scroll_y are missing")
	}
	at, held := pixel(r), heldKeys(r)
	r.do(client.Action{Action: "mouse_move", Coordinate: at})
	for _, axis := range []struct{ field, less, more string }{{"scroll_y", "up", "down"}, {"scroll_x", "left", "right"}} {
		pixels, direction := optional(r, axis.field, 0.0), axis.more
		if pixels < 0 {
			direction = axis.less
		}
		if pixels != 0 {
			r.scroll(axis.field, math.Abs(pixels), client.Action{ScrollDirection: direction, Coordinate: at, Text: held})
		}
	}
}
