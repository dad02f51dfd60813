package mcpserver

import (
	"context"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/screenrelay/screenrelay/app/internal/agent"
	"github.com/screenrelay/screenrelay/client"
)

// settlePatience is the most seconds that the picture after an action waits for the screen to come to rest.
const settlePatience = 2.0

type captureRequest struct {
	Region []float64 `json:"region,omitempty" jsonschema:"[left, top, right, bottom] in the whole capture, to see that part enlarged"`
}

// action is embedded under this name because "Action" would hide its own field from the schema.
type action = client.Action

type computerRequest struct {
	action
	Screenshot *bool `json:"screenshot,omitempty" jsonschema:"false leaves out the picture that follows an action"`
}

func (computerRequest) narrow(schema *jsonschema.Schema) {
	for _, verb := range agent.Verbs() {
		schema.Properties["action"].Enum = append(schema.Properties["action"].Enum, verb)
	}
}

func (s *server) addComputerTools() {
	addTool(s, &mcp.Tool{
		Name: "capture", Annotations: readOnly,
		Description: "A picture of the screen as it is now, or of a region of it. Coordinates are always those of the whole capture.",
	}, capture)
	addTool(s, &mcp.Tool{
		Name: "computer",
		Description: "Use the pointer and the keyboard of a Linux desktop. To go to a web page use open_url, which starts the browser if need " +
			"be; do not look for it in the dock, which also has a terminal. Coordinates are those of the whole capture. Answers with a new " +
			"capture once the screen has changed and settled, or says that it has not changed.",
	}, computer)
}

func capture(ctx context.Context, c caller, in captureRequest) ([]mcp.Content, error) {
	if len(in.Region) > 0 {
		return c.perform(ctx, nil, client.Action{Action: "zoom", Region: in.Region})
	}
	return c.perform(ctx, nil, client.Action{Action: "screenshot"})
}

func computer(ctx context.Context, c caller, in computerRequest) ([]mcp.Content, error) {
	switch verb := in.Action; {
	case verb == "screenshot" || verb == "zoom":
		return c.perform(ctx, nil, in.action)
	case verb == "cursor_position" || in.Screenshot != nil && !*in.Screenshot:
		return c.perform(ctx, c.epoch(), in.action)
	case verb == "wait":
		return c.perform(ctx, nil, in.action, client.Action{Action: "screenshot"})
	}
	return c.perform(ctx, c.epoch(), in.action, client.Action{Action: "screenshot", Duration: new(settlePatience)})
}

func (c caller) perform(ctx context.Context, epoch *uint64, actions ...client.Action) (content []mcp.Content, err error) {
	if err := c.carry(ctx); err != nil {
		return nil, err
	}
	outcome, err := c.Screen.Act(ctx, client.Batch{Actions: actions, Epoch: epoch, Box: client.Box(c.Box)})
	if err != nil {
		return nil, err
	}
	for i, result := range outcome.Results {
		if i == 0 || actions[0].Action == "wait" {
			result.Changed = nil // no action of this call can have missed
		}
		content = append(content, say("%s", describe(result))...)
		if result.Picture != nil {
			c.saw(&sight{outcome.Epoch, result.ID})
			content = append(content, &mcp.ImageContent{MIMEType: "image/png", Data: result.PNG})
		}
	}
	return content, nil
}

func describe(result client.Result) string {
	switch {
	case result.Picture != nil:
		text := fmt.Sprintf("Capture %s, %dx%d.", result.ID, result.Width, result.Height)
		if result.Changed != nil && !*result.Changed {
			text += " Nothing on the screen has changed since the last action. It may have missed, or its result may be slow: " +
				"look, or use wait_for_screen, before you do it again."
		}
		return text
	case result.Coordinate != nil:
		return fmt.Sprintf("The pointer is at [%d, %d].", result.Coordinate[0], result.Coordinate[1])
	case result.URL != "":
		return "The browser shows " + result.URL
	}
	return "Done."
}
