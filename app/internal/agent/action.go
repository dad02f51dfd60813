package agent

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/wait"
)

const maxDuration = 100 // seconds

// effect is what an action means to the fence.
type effect uint8

const (
	passive effect = iota
	looking
	acting
)

// verb is a kind of action, with the fields that it needs and those that it may have.
type verb struct {
	effect       effect
	needs, takes string
	plan         func(*performer, client.Action) (step, error)
}

var verbs = map[string]verb{
	"screenshot":      {looking, "", "duration", planPicture},
	"zoom":            {looking, "region", "duration", planPicture},
	"cursor_position": {passive, "", "", planCursorPosition},
	"wait":            {passive, "duration", "", planWait},
	"mouse_move":      {acting, "coordinate", "", planButton(0, 0)},
	"left_mouse_down": {acting, "", "coordinate", planButton(leftButton, 0)},
	"left_mouse_up":   {acting, "", "coordinate", planButton(0, leftButton)},
	"left_click":      {acting, "", "coordinate text", planClicks(leftButton, 1)},
	"middle_click":    {acting, "", "coordinate text", planClicks(middleButton, 1)},
	"right_click":     {acting, "", "coordinate text", planClicks(rightButton, 1)},
	"double_click":    {acting, "", "coordinate text", planClicks(leftButton, 2)},
	"triple_click":    {acting, "", "coordinate text", planClicks(leftButton, 3)},
	"left_click_drag": {acting, "coordinate", "start_coordinate via text duration", planDrag},
	"scroll":          {acting, "scroll_direction", "scroll_amount coordinate text", planWheel},
	"key":             {acting, "text", "repeat", planKey},
	"hold_key":        {acting, "text duration", "", planHoldKey},
	"key_down":        {acting, "text", "", planStrokes(true)},
	"key_up":          {acting, "text", "", planStrokes(false)},
	"type":            {acting, "", "text", planType},
	"open_browser":    {acting, "", "", planOpenBrowser},
	"open_url":        {acting, "url", "", planOpenURL},
}

// Verbs lists the names of the actions.
func Verbs() []string { return slices.Sorted(maps.Keys(verbs)) }

// checkFields refuses a field that would be ignored: text typed "at" a coordinate would go somewhere else.
func checkFields(a client.Action) error {
	v, known := verbs[a.Action]
	if !known {
		return badInput("%.40q is not an action; the actions are %s", a.Action, strings.Join(Verbs(), ", "))
	}
	given := map[string]bool{}
	for field, value := range reflect.ValueOf(a).Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		given[name] = name != "action" && !value.IsZero()
	}
	for field := range strings.FieldsSeq(v.needs) {
		if !given[field] {
			return badInput("%s needs %s", a.Action, field)
		}
	}
	for _, field := range slices.Sorted(maps.Keys(given)) {
		if given[field] && !slices.Contains(strings.Fields(v.needs+" "+v.takes), field) {
			return badInput("%s takes no %s", a.Action, field)
		}
	}
	if a.Duration != nil && (*a.Duration < 0 || *a.Duration > maxDuration) {
		return badInput("duration must be 0 to %d seconds", maxDuration)
	}
	return nil
}

func durationOf(a client.Action) time.Duration {
	if a.Duration == nil {
		return 0
	}
	return time.Duration(*a.Duration * float64(time.Second))
}

func planWait(_ *performer, a client.Action) (step, error) {
	return func(ctx context.Context, _ *client.Result) error { return wait.For(ctx, durationOf(a)) }, nil
}
