package mcpserver

import (
	"context"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/screenrelay/screenrelay/app/internal/agent"
	"github.com/screenrelay/screenrelay/client"
)

// settlePatience is the most seconds that the picture after an action waits for the screen to come to rest.
const settlePatience = 2.0

// maxPerforming bounds the pictures in memory: a call counts until the client has read its answer.
const maxPerforming = 4

type captureRequest struct {
	Region []float64 `json:"region,omitempty" jsonschema:"[left, top, right, bottom] in the whole capture, to see that part enlarged"`
}

// action is embedded under this name because "Action" would hide its own field from the schema.
type action = client.Action

type computerRequest struct {
	action
	Screenshot *bool `json:"screenshot,omitempty" jsonschema:"false leaves out the picture that follows an action"`
}

func (s *server) addComputerTools() {
	addTool(s, &mcp.Tool{
		Name: "capture", Annotations: readOnly,
		Description: "A picture of the screen as it is now, or of a region of it. Coordinates are always those of the whole capture.",
	}, s.capture)
	addTool(s, &mcp.Tool{
		Name: "computer", InputSchema: computerSchema(),
		Description: "Use the pointer and the keyboard of a Linux desktop, whose dock has a terminal and a browser. Coordinates are those " +
			"of the whole capture. Answers with a new capture once the screen has settled.",
	}, s.computer)
}

func computerSchema() *jsonschema.Schema {
	schema, err := jsonschema.For[computerRequest](nil)
	if err != nil {
		panic(err) // a fault of the type, which any test finds
	}
	for _, verb := range agent.Verbs() {
		schema.Properties["action"].Enum = append(schema.Properties["action"].Enum, verb)
	}
	return schema
}

func (s *server) capture(ctx context.Context, screen client.Screen, in captureRequest) ([]mcp.Content, error) {
	if in.Region != nil {
		return s.perform(ctx, screen, nil, client.Action{Action: "zoom", Region: in.Region})
	}
	return s.perform(ctx, screen, nil, client.Action{Action: "screenshot"})
}

func (s *server) computer(ctx context.Context, screen client.Screen, in computerRequest) ([]mcp.Content, error) {
	switch verb := in.Action; {
	case verb == "screenshot" || verb == "zoom":
		return s.perform(ctx, screen, nil, in.action)
	case verb == "cursor_position" || in.Screenshot != nil && !*in.Screenshot:
		return s.perform(ctx, screen, s.seen.Load(), in.action)
	case verb == "wait":
		return s.perform(ctx, screen, nil, in.action, client.Action{Action: "screenshot"})
	}
	return s.perform(ctx, screen, s.seen.Load(), in.action, client.Action{Action: "screenshot", Duration: new(settlePatience)})
}

// perform is given the epoch of this client's last picture, so that another agent's capture does not stand in for one.
func (s *server) perform(ctx context.Context, screen client.Screen, epoch *uint64, actions ...client.Action) (content []mcp.Content, err error) {
	if err := s.performing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { s.performing.Release(1) }) // the SDK ends ctx once the answer is written
	outcome, err := screen.Act(ctx, client.Batch{Actions: actions, Epoch: epoch, Box: client.Box(s.Box)})
	if err != nil {
		return nil, err
	}
	for _, result := range outcome.Results {
		switch {
		case result.Picture != nil:
			s.seen.Store(&outcome.Epoch)
			content = slices.Concat(content, say("Capture %s, %dx%d.", result.ID, result.Width, result.Height))
			content = append(content, &mcp.ImageContent{MIMEType: "image/png", Data: result.PNG})
		case result.Coordinate != nil:
			content = slices.Concat(content, say("The pointer is at [%d, %d].", result.Coordinate[0], result.Coordinate[1]))
		default:
			content = slices.Concat(content, say("Done."))
		}
	}
	return content, nil
}
