package mcpserver

import (
	"cmp"
	"context"
	"image"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay/activity"
)

type changesRequest struct {
	Since string `json:"since,omitempty" jsonschema:"the id of a capture; by default your last"`
}

func (s *server) addAnalyticsTools() {
	addTool(s, &mcp.Tool{
		Name: "wait_for_screen", Annotations: readOnly,
		Description: "Wait until the screen has settled or changed; use it in place of a fixed sleep. A caret, a clock or a spinner does not " +
			"count, and is listed under ignored. To wait until it differs from your last capture, pass until=changed and since=last. " +
			"Answers the outcome (settled, changed or timeout) and the regions that changed, in the coordinates of the whole capture.",
	}, waitForScreen)
	addTool(s, &mcp.Tool{
		Name: "changed_regions", Annotations: readOnly,
		Description: "The rectangles in which the screen now differs from an earlier capture, largest first, in the coordinates of the whole capture. " +
			"None means that nothing has happened, so a new screenshot would show nothing new.",
	}, changedRegions)
}

func waitForScreen(ctx context.Context, c caller, in activity.Wait) ([]mcp.Content, error) {
	in.Since = c.captureNamed(in.Since)
	outcome, err := c.Screen.Wait(ctx, client.Wait{Wait: in})
	if err == nil {
		outcome.Changes = c.inCapture(outcome.Changes)
	}
	return sayJSON(outcome, err)
}

func changedRegions(ctx context.Context, c caller, in changesRequest) ([]mcp.Content, error) {
	changes, err := c.Screen.Changes(ctx, c.captureNamed(cmp.Or(in.Since, activity.LastCapture)))
	if err == nil {
		changes = c.inCapture(changes)
	}
	return sayJSON(changes, err)
}

// inCapture converts to the coordinates that the model sees and clicks in.
func (c caller) inCapture(changes activity.Changes) activity.Changes {
	return changes.Scaled(c.Box.Fit(image.Pt(changes.Width, changes.Height)))
}
