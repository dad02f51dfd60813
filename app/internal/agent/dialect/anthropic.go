package dialect

import (
	"encoding/json"

	"github.com/screenrelay/screenrelay/client"
)

// anthropic reads the input of the tool "computer", which is an action of our own, or a whole tool_use block.
// The agent checks the action.
func anthropic(r *reader) {
	if !r.has("input") {
		r.do(anthropicInput(r))
		return
	}
	r.skip("type", "id", "caller", "cache_control")
	if optional(r, "toolset_name", "computer") != "computer" {
		r.fail(`toolset_name must be "computer"`)
	}
	name := needed[string](r, "name")
	r.within("input", r.raw("input"), func(r *reader) {
		action := anthropicInput(r)
		if name != "computer" { // each action is a tool of the toolset
			if action.Action != "" {
				r.fail(`input takes no action unless name is "computer"`)
			}
			action.Action = name
		}
		if (action.Action == "screenshot" || action.Action == "zoom") && action.Duration == nil {
			action.Duration = new(settlePatience)
		}
		r.do(action)
	})
}

func anthropicInput(r *reader) (action client.Action) {
	fields, _ := json.Marshal(r.unread) // they have just been decoded
	clear(r.unread)
	r.decode("", fields, &action)
	return action
}
