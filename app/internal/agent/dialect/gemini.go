package dialect

import (
	"cmp"
	"encoding/json"
	"math"
	"strings"

	"github.com/screenrelay/screenrelay/client"
)

// grid is how many steps Gemini counts along each side of the screen.
const grid = 1000

var geminiActions = vocabulary{
	// Gemini 2.5
	"open_web_browser": always(client.Action{Action: "open_browser"}),
	"search":           always(client.Action{Action: "open_url", URL: "https://www.google.com/"}),
	"wait_5_seconds":   always(pause(5)),
	"click_at":         aimed("left_click"),
	"hover_at":         aimed("mouse_move"),
	"type_text_at":     func(r *reader) { geminiType(r, true) },
	"key_combination":  keyed("key", "keys"),
	"scroll_document":  scrollDocument,
	"scroll_at":        func(r *reader) { scrollOnGrid(r, cell(r, ""), optional(r, "magnitude", 800.0)) },

	// Both generations
	"navigate":      func(r *reader) { r.do(client.Action{Action: "open_url", URL: needed[string](r, "url")}) },
	"go_back":       always(press(back)),
	"go_forward":    always(press(forward)),
	"drag_and_drop": dragAndDrop,

	// Gemini 3
	"click":           aimed("left_click"),
	"double_click":    aimed("double_click"),
	"triple_click":    aimed("triple_click"),
	"middle_click":    aimed("middle_click"),
	"right_click":     aimed("right_click"),
	"mouse_down":      aimed("left_mouse_down"),
	"mouse_up":        aimed("left_mouse_up"),
	"move":            aimed("mouse_move"),
	"long_press":      longPress,
	"type":            func(r *reader) { geminiType(r, false) },
	"press_key":       keyed("key", "key"),
	"hotkey":          keyed("key", "keys"),
	"key_down":        keyed("key_down", "key"),
	"key_up":          keyed("key_up", "key"),
	"scroll":          geminiScroll,
	"wait":            func(r *reader) { r.do(seconds(r, 1)) },
	"take_screenshot": always(screenshot()),
}

// gemini reads a FunctionCall of generateContent, the Part that holds one, or a function_call of the Interactions API.
// Python's SDK spells fields with underscores.
func gemini(r *reader) {
	r.skip("id", "type", "signature", "thoughtSignature", "thought_signature")
	if call := r.raw("functionCall", "function_call"); call != nil {
		r.within("functionCall", call, functionCall)
	} else {
		functionCall(r)
	}
}

func functionCall(r *reader) {
	r.skip("id")
	if optional(r, "willContinue", false) || optional(r, "will_continue", false) || r.raw("partialArgs", "partial_args") != nil {
		r.fail("this is a piece of a streamed call; send the whole call, with its args")
	}
	name := needed[string](r, "name")
	r.within("args", r.raw("args", "arguments"), func(r *reader) {
		r.skip("intent")
		geminiActions.translate(r, name)
		if r.has("safety_decision") {
			r.within("safety_decision", r.raw("safety_decision"), safetyDecision)
		}
	})
}

// safetyDecision leaves a decision that it does not know to a person.
func safetyDecision(r *reader) {
	decision := optional(r, "decision", "")
	why := cmp.Or(optional(r, "explanation", ""), decision)
	clear(r.unread)
	switch strings.ToLower(decision) {
	case "regular", "allowed":
	case "block", "blocked":
		r.fail("safety_decision forbids it: %.500q", why)
	default:
		r.call.Concerns = append(r.call.Concerns, why)
	}
}

// cell reads an x and a y on the grid, whose fields begin with prefix, and finds the screen's pixel as Google's own loop does.
func cell(r *reader, prefix string) []float64 {
	along := func(field string, side int) float64 {
		return math.Floor(r.inRange(field, needed[float64](r, field), grid-1) * float64(side) / grid)
	}
	return []float64{along(prefix+"x", r.screen.Size.X), along(prefix+"y", r.screen.Size.Y)}
}

func aimed(verb string) func(*reader) {
	return func(r *reader) { r.do(client.Action{Action: verb, Coordinate: cell(r, "")}) }
}

// keyed reads a chord, written as one text or as a list.
func keyed(verb, field string) func(*reader) {
	return func(r *reader) {
		var names []string
		if json.Unmarshal(r.unread[field], &names) != nil {
			names = []string{needed[string](r, field)}
		}
		r.skip(field)
		r.do(client.Action{Action: verb, Text: r.chord(field, names...)})
	}
}

func seconds(r *reader, fallback float64) client.Action {
	return pause(r.inRange("seconds", optional(r, "seconds", fallback), r.screen.MaxSeconds))
}

// geminiType clicks, clears the field and presses Enter as the call says, or else as byDefault does.
func geminiType(r *reader, byDefault bool) {
	if byDefault || r.has("x") || r.has("y") {
		aimed("left_click")(r)
	}
	if optional(r, "clear_before_typing", byDefault) {
		r.do(press("ctrl+a Delete"))
	}
	r.do(client.Action{Action: "type", Text: needed[string](r, "text")})
	if optional(r, "press_enter", byDefault) {
		r.do(press("Return"))
	}
}

func longPress(r *reader) {
	aimed("left_mouse_down")(r)
	r.do(seconds(r, 2), client.Action{Action: "left_mouse_up"})
}

func dragAndDrop(r *reader) {
	from, to := "start_", "end_"
	if r.has("x") || r.has("destination_x") {
		from, to = "", "destination_"
	}
	r.do(client.Action{Action: "left_click_drag", StartCoordinate: cell(r, from), Coordinate: cell(r, to)})
}

// geminiScroll also takes the older magnitude, as Google's own loop does.
func geminiScroll(r *reader) {
	at := cell(r, "")
	if r.has("magnitude") {
		scrollOnGrid(r, at, needed[float64](r, "magnitude"))
		return
	}
	r.scroll("magnitude_in_pixels", optional(r, "magnitude_in_pixels", 300.0), client.Action{ScrollDirection: direction(r), Coordinate: at})
}

func scrollOnGrid(r *reader, at []float64, magnitude float64) {
	way, side := direction(r), r.screen.Picture.X
	if way == "up" || way == "down" {
		side = r.screen.Picture.Y
	}
	r.scroll("magnitude", magnitude*float64(side)/grid, client.Action{ScrollDirection: way, Coordinate: at})
}

// scrollDocument goes as far as Google's own loop: a page up or down, or half of one sideways.
func scrollDocument(r *reader) {
	switch way := direction(r); way {
	case "up":
		r.do(press("Page_Up"))
	case "down":
		r.do(press("Page_Down"))
	default:
		middle := []float64{float64(r.screen.Size.X / 2), float64(r.screen.Size.Y / 2)}
		r.scroll("direction", float64(r.screen.Picture.X)/2, client.Action{ScrollDirection: way, Coordinate: middle})
	}
}

func direction(r *reader) string {
	way := strings.ToLower(needed[string](r, "direction"))
	if way != "up" && way != "down" && way != "left" && way != "right" {
		r.fail("direction must be up, down, left or right")
	}
	return way
}
