package mcpserver

import (
	"context"
	"encoding/json"
	"image"
	"net/http"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/screenrelay/screenrelay/internal/activity"
)

type changesRequest struct {
	Since string `json:"since,omitempty" jsonschema:"the id of a capture; by default the newest"`
}

func (s *server) addAnalyticsTools() {
	addTool(s, &mcp.Tool{
		Name: "wait_for_screen", Annotations: readOnly,
		Description: "Wait until the screen has settled or changed; use it in place of a fixed sleep. A caret, a clock or a spinner does not " +
			"count, and is listed under ignored. To wait until it differs from your last capture, pass until=changed and since=last. " +
			"Answers the outcome (settled, changed or timeout) and the regions that changed, in the coordinates of the whole capture.",
	}, s.waitForScreen)
	addTool(s, &mcp.Tool{
		Name: "changed_regions", Annotations: readOnly,
		Description: "The rectangles in which the screen now differs from an earlier capture, largest first, in the coordinates of the whole capture. " +
			"None means that nothing has happened, so a new screenshot would show nothing new.",
	}, s.changedRegions)
}

func (s *server) waitForScreen(ctx context.Context, in activity.Wait) ([]mcp.Content, error) {
	var outcome activity.Outcome
	if err := s.Call(ctx, http.MethodPost, "/wait", in, &outcome); err != nil {
		return nil, err
	}
	outcome.Changes = s.inCapture(outcome.Changes)
	text, err := json.Marshal(outcome)
	return say("%s", text), err
}

func (s *server) changedRegions(ctx context.Context, in changesRequest) ([]mcp.Content, error) {
	var changes activity.Changes
	if err := s.Call(ctx, http.MethodGet, "/changes?since="+url.QueryEscape(in.Since), nil, &changes); err != nil {
		return nil, err
	}
	text, err := json.Marshal(s.inCapture(changes))
	return say("%s", text), err
}

// inCapture converts to the coordinates that the model sees and clicks in.
func (s *server) inCapture(changes activity.Changes) activity.Changes {
	return changes.Scaled(s.Box.Fit(image.Pt(changes.Width, changes.Height)))
}
