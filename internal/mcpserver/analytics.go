package mcpserver

import (
	"context"
	"encoding/json"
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
			"count, and is listed under ignored. To wait for the effect of an action already made, pass until=changed and since=last. " +
			"Answers the outcome (settled, changed or timeout) and the regions that changed, in screen pixels.",
	}, s.waitForScreen)
	addTool(s, &mcp.Tool{
		Name: "changed_regions", Annotations: readOnly,
		Description: "The rectangles in which the screen now differs from an earlier capture, largest first, in screen pixels. " +
			"None means that nothing has happened, so a new screenshot would show nothing new.",
	}, s.changedRegions)
}

func (s *server) waitForScreen(ctx context.Context, in activity.Wait) ([]mcp.Content, error) {
	var outcome json.RawMessage
	err := s.Call(ctx, http.MethodPost, "/wait", in, &outcome)
	return say("%s", outcome), err
}

func (s *server) changedRegions(ctx context.Context, in changesRequest) ([]mcp.Content, error) {
	var changes json.RawMessage
	err := s.Call(ctx, http.MethodGet, "/changes?since="+url.QueryEscape(in.Since), nil, &changes)
	return say("%s", changes), err
}
