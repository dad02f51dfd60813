package mcpserver

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type helpRequest struct {
	Reason string `json:"reason" jsonschema:"What the person should do, in a sentence or two"`
}

func (s *server) addHelpTools() {
	addTool(s, &mcp.Tool{
		Name: "state", Annotations: readOnly,
		Description: "The screen's state as JSON: its size, whether it is live, how many people watch, any request for help, and who has " +
			"control (lease.holder is agent or human). The one tool that answers while a human has control.",
	}, s.state)
	addTool(s, &mcp.Tool{
		Name: "ask_for_help", Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true},
		Description: "Ask a person to take over the screen, for a login, a CAPTCHA or anything else that you should not do yourself. " +
			"Shows the reason to everyone who watches, and returns at once.",
	}, s.askForHelp)
}

func (s *server) state(ctx context.Context, _ struct{}) ([]mcp.Content, error) {
	var state json.RawMessage
	err := s.Call(ctx, http.MethodGet, "", nil, &state)
	return say("%s", state), err
}

func (s *server) askForHelp(ctx context.Context, in helpRequest) ([]mcp.Content, error) {
	var state struct{ Viewers int }
	err := s.Call(ctx, http.MethodPost, "/help", in, &state)
	return say("The request is shown to the screen's viewers, of whom there are %d now. Tell the user too; `screenrelay token --role control --link` "+
		"prints a link to the screen. The help is over when the state has no \"help\" field. Capture again then.", state.Viewers), err
}
