package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/screenrelay/screenrelay/client"
)

func (s *server) addHelpTools() {
	addTool(s, &mcp.Tool{
		Name: "state", Annotations: readOnly,
		Description: "The screen's state as JSON: its size, whether it is live, how many people watch, any request for help, and who has " +
			"control (lease.holder is agent or human). The one tool that answers while a human has control.",
	}, state)
	addTool(s, &mcp.Tool{
		Name: "ask_for_help", Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true},
		Description: "Ask a person to take over the screen, for a login, a CAPTCHA or anything else that you should not do yourself. " +
			"Shows the reason to everyone who watches, and returns at once.",
	}, askForHelp)
}

func state(ctx context.Context, screen client.Screen, _ struct{}) ([]mcp.Content, error) {
	return sayJSON(screen.State(ctx))
}

func askForHelp(ctx context.Context, screen client.Screen, in client.HelpRequest) ([]mcp.Content, error) {
	state, err := screen.AskForHelp(ctx, in)
	return say("The request is shown to the screen's viewers, of whom there are %d now. Tell the user too; `screenrelay token --role control --link` "+
		"prints a link to the screen. The help is over when the state has no \"help\" field. Capture again then.", state.Viewers), err
}
