package agent

import (
	"context"
	"regexp"
	"strings"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay/activity"
)

// editingKey matches keys that end in one which only edits, or moves the caret, the focus or the view.
var editingKey = regexp.MustCompile(`(?i)(^|\s)((shift\+)?(\S|tab|back_?space|delete|escape|esc|home|end|prior|next|page_?(up|down)|(arrow)?(left|right|up|down))|(ctrl|control)\+[acvxz])\s*$`)

// watched tells analytics of an action as it is done, so that the next picture can wait for its result.
func (p *performer) watched(i int, do step) step {
	a := p.batch.Actions[i]
	if verbs[a.Action].effect != acting {
		return do
	}
	action := activity.Action{Follows: batch{Actions: p.batch.Actions[:i]}.count(acting) > 0}
	switch a.Action {
	case "mouse_move", "left_mouse_down", "key_down", "key_up":
		action.Direct, action.Optional = true, true
	case "scroll", "right_click", "triple_click":
		action.Direct = true
	case "type":
		action.Keys, action.Direct = true, !strings.HasSuffix(a.Text, "\n") && !strings.HasSuffix(a.Text, "\r")
	case "key", "hold_key":
		action.Keys, action.Direct = true, editingKey.MatchString(a.Text)
	}
	return func(ctx context.Context, result *client.Result) error {
		return p.agent.screen.Analytics().Act(ctx, action, func() error { return do(ctx, result) })
	}
}
